"""One run in full, for people to look at."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from breakplay.search.protocol import Fault


@dataclass(frozen=True)
class Recording:
    """A run with its values at each step and, if asked for, its pictures."""

    seed: int
    hit: bool
    steps: int
    actions: list[Any]
    """What was played at each step, as JSON holds it."""
    labels: list[str]
    """The same in words."""
    series: dict[str, list[float]]
    """Values by name, from step 0 to `steps`. They can be NaN (missing) or infinite."""
    frames: list[tuple[int, bytes]]
    """(step, PNG) pairs in order. A long run skips steps. Empty if there are no pictures."""
    render_problem: str | None = None
    """Why there are no pictures, if the game offered them and then failed."""
    fault: Fault | None = None
    """How the game crashed or hung in the step after the last, which `actions` still has."""
