"""How one run went."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breakplay.core.controls import Inputs
from breakplay.core.fault import Fault

Ending = Literal["hit", "known", "abandoned", "done", "limit", "crash", "hang"]
"""Why a run ended: `unwanted` held; it held, but by an exploit that has its finding; `abandon`
held; the game ended; the sequence did; or the game crashed or hung."""


class Result(NamedTuple):
    """How one run went."""

    id: int
    ending: Ending
    near: NDArray[np.float64]
    """The spec's `near` after each step; NaN where there is none."""
    gap: NDArray[np.float64]
    """How far `unwanted` was from holding after each step."""
    values: NDArray[np.float32] | None = None
    """The numeric state after each step that was not skipped, if the strategy `observes`."""
    skipped: int = 0
    """Steps at the start that a saved state stood in for."""
    group: tuple[Any, ...] = ()
    """The `kinds` values at a hit."""
    final: Mapping[str, str | int] = {}
    """The state's text and whole numbers at a hit, wherever there are `values`."""
    fault: Fault | None = None
    """If the game crashed or hung. Then there are no `values`, and `near` and `gap` are NaN."""
    foreseen: bool = False
    """Whether the run was stopped just before a known `fault`, with all of its numbers."""
    played: Inputs | None = None
    """The rows really played, if they differ from those asked for, as in a game with masks."""
    rare: tuple[str, ...] = ()
    """Values that were reported only later in the run, if the spec has `sometimes`."""

    @property
    def hit(self) -> bool:
        return self.ending == "hit"

    @property
    def steps(self) -> int:
        return len(self.gap)
