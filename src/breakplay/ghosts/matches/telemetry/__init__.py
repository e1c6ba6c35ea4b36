"""Matches of any game, as CSV."""
