"""The `Game` protocol and action spaces."""

from breakplay.core.controls import Controls, Inputs
from breakplay.core.game import Game, State, Step

__all__ = ["Controls", "Game", "Inputs", "State", "Step"]
