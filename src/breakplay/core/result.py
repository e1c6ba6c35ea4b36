"""How one run went."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breakplay.core.fault import Fault
from breakplay.core.recipe import Recipe

Ending = Literal["hit", "known", "abandoned", "done", "limit", "crash", "hang"]
"""Why a run ended: `unwanted` held; it held, but by an exploit that has its finding; `abandon`
held; the game ended; the recipe did; or the game crashed or hung."""


class Save(NamedTuple):
    """A run in the middle, in a form from which any worker can go on."""

    step: int
    state: bytes
    """Empty if it is lost, as after a resume. The steps before it are then played again."""
    size: int
    """Of `state`, lost or not."""


class Result(NamedTuple):
    """How one run went."""

    id: int
    ending: Ending
    near: NDArray[np.float64]
    """The spec's `near` after each step; NaN where there is none."""
    gap: NDArray[np.float64]
    """How far `unwanted` was from holding after each step."""
    values: NDArray[np.float32] | None = None
    """The numeric state after each step that was not skipped, if it was asked for."""
    skipped: int = 0
    """Steps at the start that a saved state stood in for."""
    saves: tuple[Save, ...] = ()
    group: tuple[Any, ...] = ()
    """The `kinds` values at a hit."""
    final: Mapping[str, str | int] = {}
    """The state's text and whole numbers at a hit, wherever there are `values`. In an
    exploration, the words for the codes of its stages."""
    fault: Fault | None = None
    """How the game crashed or hung. If its process died, the run has no numbers but NaN."""
    played: Recipe | None = None
    """The actions really played, after masks and jitter, as a sequence."""
    rare: tuple[str, ...] = ()
    """Values that were reported only later in the run, if the spec has `sometimes`."""
    opening: bytes = b""
    """The row of `values` before the first step, if the player sees."""
    words: tuple[tuple[str, str], ...] = ()
    """If the player sees: each text behind a code in `values`, after the name of its column."""

    @property
    def hit(self) -> bool:
        return self.ending == "hit"

    @property
    def steps(self) -> int:
        """A step that crashed or hung counts."""
        return len(self.gap)

    def __reduce__(self) -> tuple[Any, ...]:
        values = None if self.values is None else packed(self.values)
        numbers = self.near.tobytes(), self.gap.tobytes(), values
        return _result, (self.id, self.ending, *numbers, *self[5:])


# Results and sequences cross a pipe for each run, where NumPy's own pickling of their small arrays
# would cost as much as several steps of a fast game.
Packed = tuple[tuple[int, ...], str, bytes]


def packed(numbers: NDArray[Any]) -> Packed:
    return numbers.shape, numbers.dtype.char, numbers.tobytes()


def unpacked(shape: tuple[int, ...], dtype: str, data: bytes) -> NDArray[Any]:
    return np.ndarray(shape, dtype, bytearray(data))


def _result(
    id_: int, ending: Ending, near: bytes, gap: bytes, values: Packed | None, *rest: Any
) -> Result:
    arrays = np.frombuffer(bytearray(near)), np.frombuffer(bytearray(gap))
    return Result(id_, ending, *arrays, unpacked(*values) if values else None, *rest)
