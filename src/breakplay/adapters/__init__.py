"""Other people's games as a `Game`."""

from breakplay.adapters.opening import open_game

__all__ = ["open_game"]
