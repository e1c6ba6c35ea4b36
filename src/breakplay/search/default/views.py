"""From rows of numbers to cells.

One grid over hundreds of values would make every state new. So there are many small grids, or
views, each over a few values, and a state lies in one cell of each.
"""

from __future__ import annotations

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

SLOTS = 512
"""Cells in a view. A view with more shares them by hash."""
MAX_VIEWS = 512
SKETCH = 16

_BINS = 16
_COARSER = 4  # The view over all values has this many times fewer bins for each.
_FEW = 10  # Up to this many values, every pair of them is a view.
_NEAR, _GAP = 0, 1  # The first columns of `Result.values`.
_LARGEST, _MISSING_BIN = 1e9, -777.0


class Views:
    """Learns which values vary and how widely. Bin widths are powers of two, so seldom change."""

    def __init__(self, width: int, rng: np.random.Generator) -> None:
        self._low = np.full(width, np.inf, dtype=np.float32)
        self._high = np.full(width, -np.inf, dtype=np.float32)
        self._span = np.zeros(width, dtype=np.float32)
        self._scale = np.zeros(width, dtype=np.float32)
        self._salt = rng.integers(1 << 20, size=width) * 2 + 1
        self._views: list[tuple[int, ...]] = []
        self._varying = 0
        self._index([])

    def cells(
        self, values: NDArray[np.float32]
    ) -> tuple[NDArray[np.int64], NDArray[np.uint8], list[int]]:
        """Each step's cell in each view; the sketch; and the views whose cells changed meaning."""
        known = np.abs(values) < _LARGEST
        np.minimum(self._low, values.min(0, where=known, initial=np.inf), out=self._low)
        np.maximum(self._high, values.max(0, where=known, initial=-np.inf), out=self._high)
        outgrown = self._high - self._low > self._span
        stale = self._rescale(outgrown) if outgrown.any() else []
        scaled = np.multiply(
            values, self._scale, where=known, out=np.full_like(values, _MISSING_BIN)
        )
        bins = np.floor(scaled).astype(np.int64)
        salted = bins * self._salt
        hashes = salted.take(self._first, axis=1) + salted.take(self._second, axis=1) * self._paired
        if self._joint is not None:
            columns = list(self._views[self._joint])
            hashes[:, self._joint] = (bins[:, columns] // _COARSER) @ self._salt[columns]
        keys = ((hashes * 0x9E3779B1) >> 23 & SLOTS - 1) + self._offsets
        return keys, bins.take(self._sketched, axis=1).astype(np.uint8), stale

    def _rescale(self, outgrown: NDArray[np.bool_]) -> list[int]:
        spread = (self._high[outgrown] - self._low[outgrown]).clip(min=1e-20)
        self._span[outgrown] = np.ldexp(1.0, np.frexp(spread)[1])
        self._scale[outgrown] = _BINS / self._span[outgrown]
        moved = set(np.flatnonzero(outgrown).tolist())
        stale = [i for i, view in enumerate(self._views) if not moved.isdisjoint(view)]
        varying = np.flatnonzero(self._span).tolist()
        if len(varying) > self._varying:
            self._varying = len(varying)
            stale += self._choose(varying)
        return stale

    def _choose(self, varying: list[int]) -> list[int]:
        """Update the views. One that is still wanted keeps its place, and so its cells."""
        lead = [column for column in (_GAP, _NEAR) if column in varying][:1]
        state = [column for column in varying if column > _GAP]
        wanted: list[tuple[int, ...]] = [(column,) for column in varying if column <= _GAP]
        if len(state) <= _FEW:
            wanted += [(column,) for column in state]
            wanted += combinations(lead + state, 2)
            wanted += [tuple(state)] if len(state) > 2 else []
        else:
            wanted += [(*lead, column) for column in state]
        had, kept = set(self._views), set(wanted)
        new = [view for view in wanted if view not in had]
        replaced = []
        for i, view in enumerate(self._views):
            if view not in kept and new:
                self._views[i] = new.pop()
                replaced.append(i)
        self._views += new[: MAX_VIEWS - len(self._views)]
        self._index(state)
        return replaced

    def _index(self, state: list[int]) -> None:
        views = self._views
        self._first = np.array([view[0] for view in views], dtype=np.intp)
        self._second = np.array([view[-1] for view in views], dtype=np.intp)
        self._paired = np.array([len(view) > 1 for view in views], dtype=np.int64)
        self._joint = next((i for i, view in enumerate(views) if len(view) > 2), None)
        self._offsets = np.arange(len(views)) * SLOTS
        self._sketched = np.array(state[:SKETCH], dtype=np.intp)
