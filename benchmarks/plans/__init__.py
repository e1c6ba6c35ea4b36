"""Game steps to a confirmed plan, against rivals that also watch the game."""
