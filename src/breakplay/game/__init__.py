"""The `Game` protocol and action spaces."""

from breakplay.game.controls import Controls, Inputs
from breakplay.game.protocol import Game, State, Step

__all__ = ["Controls", "Game", "Inputs", "State", "Step"]
