"""What the default strategy remembers of a run."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from breakplay.game import Inputs


class Course(NamedTuple):
    """Where a run was after each step."""

    cells: NDArray[np.uint8]
    """A column for each view. Equal numbers in a column mean the same cell."""
    sketch: NDArray[np.uint8]
    """The first few values that vary, binned."""


@dataclass(slots=True, eq=False)
class Run:
    inputs: Inputs
    world: int
    distance: NDArray[np.float64]
    """From the target, after each step that was played. Infinite where it is unknown."""
    hit: bool = False
    lost: bool = False
    """Whether the game or the spec ended it as a miss."""
    course: Course | None = None
    known: bool = False
    """Whether it reached an exploit that has its finding already."""
    nearest: float = math.inf
    nearest_at: int = 0
    """The number of steps after which it was first at its nearest."""

    def __post_init__(self) -> None:
        if len(self.distance):
            self.nearest_at = int(self.distance.argmin()) + 1
            self.nearest = float(self.distance[self.nearest_at - 1])

    @property
    def steps(self) -> int:
        return len(self.distance)
