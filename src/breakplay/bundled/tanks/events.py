"""Everything that happens in a battle, as one stream."""

from __future__ import annotations

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    """The first eleven are Stawarz's table of in-game events, in its order."""

    JOIN = "join"
    LEAVE = "leave"
    DESTROYED = "destroyed"
    SCORE = "score"
    SPAWN = "spawn"
    WON = "won"
    AIM = "aim"
    """The player wants the turret at a new angle."""
    ACQUIRED = "acquired"
    """The turret has reached that angle."""
    LOST = "lost"
    """It had, and now lags behind."""
    SHOT = "shot"
    CHAT = "chat"
    IMPACT = "impact"
    """A shell is gone."""
    TICK = "tick"
    """The tick is over, and every tank is where it is recorded."""


class BattleEvent(NamedTuple):
    tick: int
    kind: Kind
    player: str = ""
    x: float = 0.0
    """Where the player's tank is, with `y`; for IMPACT, where the shell ended."""
    y: float = 0.0
    other: str = ""
    """The victim of a SCORE, or who scored for DESTROYED."""
    angle: float = 0.0
    """The new aim for AIM, and otherwise the turret's."""
    shell: int = 0
    text: str = ""


Listener = Callable[[BattleEvent], None]
