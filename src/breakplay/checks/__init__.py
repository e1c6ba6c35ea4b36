"""Whether a game and its spec are fit to be searched, and a first spec for a new game."""
