"""A tank, and whoever drives it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol


class Command(NamedTuple):
    keys: int = 0
    """Bits: `rules.SHOT`, `LEFT`, `RIGHT`, `UP` and `DOWN`."""
    aim: float | None = None
    """Where the turret should point, in degrees. None keeps the last aim."""


@dataclass(slots=True)
class Tank:
    name: str
    x: float = 0.0
    y: float = 0.0
    rotation: float = 0.0
    turret: float = 0.0
    alive: bool = False
    keys: int = 0
    aim: float = 0.0
    on_target: bool = True
    reload: int = 0
    """Ticks until it can fire."""
    respawn: int = 0
    """Ticks until it is back, while it is destroyed."""
    kills: int = 0
    deaths: int = 0


def apart(a: Tank, b: Tank) -> float:
    return math.sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y))


class Driver(Protocol):
    """Whatever plays a seat in place of a person. It must change no tank.

    If it has a method `notice(event)`, it also hears the battle's events. For a game to be saved,
    it must survive pickling.
    """

    def drive(self, me: Tank, enemies: Sequence[Tank]) -> Command:
        """Called in each tick that `me` is alive, with all living enemies, in sight or not."""
