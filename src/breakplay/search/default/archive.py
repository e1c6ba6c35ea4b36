"""The cheapest known way to each cell, and which of them to go on from."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from breakplay.game.holds import changes
from breakplay.search.default.run import Course, Run
from breakplay.search.default.views import MAX_VIEWS, SLOTS, Views

MAX_BYTES = 32 << 20

_CELLS = MAX_VIEWS * SLOTS
_CHANGE_COST = 1.0  # In steps. Each change of input is a chance for noise to matter.
_FAILURE_COST = 2.0
_KNOWN_FAILURES = 4  # What it counts for if a cell leads to a known exploit.
# Each draw takes one of each, so that no single taste, such as a misleading distance, rules.
_GREED = (0.0, 4.0, 12.0)
_DEPTH = (0.0, 2.0, 3.0)


class Visit(NamedTuple):
    """A cell to return to, by playing the first `steps` inputs of `run`."""

    cell: int
    run: Run
    steps: int

    @property
    def view(self) -> int:
        return self.cell // SLOTS


class Archive:
    """A table of fixed size, and at most `MAX_BYTES` of the runs that it points to."""

    def __init__(self, length: int, rng: np.random.Generator, frontier: bool) -> None:
        self._length, self._rng, self._frontier = length, rng, frontier
        self._views: Views | None = None
        self._runs: dict[int, Run] = {}
        self._added = self._seen = self._end = 0
        self.bytes = 0
        self._picks: list[int] = []
        # For each cell. An owner is a key of `_runs`, or 0.
        self._owner = np.zeros(_CELLS, dtype=np.int64)
        self._cost = np.full(_CELLS, np.inf, dtype=np.float32)
        self._steps = np.zeros(_CELLS, dtype=np.int32)
        self._distance = np.zeros(_CELLS)
        self._changes, self._visits, self._tries, self._failures = np.zeros((4, _CELLS), np.float32)
        # For each view: how often its cell changes in a step, and its tries since a new cell.
        self._moves, self._chances = np.ones(MAX_VIEWS), np.full(MAX_VIEWS, 20.0)
        self._dry = np.zeros(MAX_VIEWS)

    def add(
        self, run: Run, values: NDArray[np.float32], parent: Run | None, origin: Visit | None
    ) -> None:
        """Enter a run and give it its course. `values` may lack the steps shared with `parent`."""
        if not len(values):
            return
        self._views = self._views or Views(values.shape[1], self._rng)
        keys, sketch, stale = self._views.cells(values)
        for view in stale:
            self._forget(slice(view * SLOTS, (view + 1) * SLOTS))
        skipped, views = run.steps - len(keys), keys.shape[1]
        self._seen, self._end = self._seen + 1, views * SLOTS
        cells = keys.astype(np.uint8)
        run.course = _whole_course(Course(cells, sketch), skipped, parent)
        self._moves[:views] += (cells[1:] != cells[:-1]).sum(axis=0)
        self._chances[:views] += len(cells)
        self._visits[keys.ravel()] += 1
        if origin and origin.run.world != run.world and origin.steps > skipped:
            at = origin.steps - skipped
            owner = self._runs.get(self._owner[origin.cell])
            if (
                owner is origin.run
                and origin.cell not in keys[max(0, at - 3) : at + 2, origin.view]
            ):
                # The way there was luck. Let another run take the cell.
                self._failures[origin.cell] += 1
                self._cost[origin.cell] += _FAILURE_COST
        if origin and run.known:
            self._failures[origin.cell] += _KNOWN_FAILURES
        ended = run.hit or run.lost or run.steps == self._length
        self._claim(run, keys[: len(keys) - ended], skipped)

    def _claim(self, run: Run, keys: NDArray[np.int64], skipped: int) -> None:
        changed = changes(run.inputs[: skipped + len(keys)]).cumsum()[skipped:]
        cost = np.arange(skipped + 1, skipped + 1 + len(keys)) + _CHANGE_COST * changed
        rows, views = np.nonzero(cost[:, None] < self._cost[keys])
        if not len(rows):
            return
        cells, first = np.unique(keys[rows, views], return_index=True)
        rows = rows[first]
        self._dry[cells[self._owner[cells] == 0] // SLOTS] *= 0.3
        self._added += 1
        self._runs[self._added] = run
        self._owner[cells] = self._added
        self._cost[cells] = cost[rows]
        self._changes[cells] = changed[rows]
        self._steps[cells] = rows + skipped + 1
        self._distance[cells] = run.distance[rows + skipped]
        self._failures[cells] = 0
        self.bytes += _size(run)
        if self.bytes > MAX_BYTES or self._added % 128 == 0:
            self._collect()

    def choose(self) -> Visit | None:
        while True:
            # A draw looks at every cell, so later in a hunt it serves several choices.
            self._picks = self._picks or self._draw(min(1 + self._seen // 100, 32))
            if not self._picks:
                return None
            cell = self._picks.pop()
            if self._owner[cell]:
                self._tries[cell] += 1
                self._dry[cell // SLOTS] += 1
                return Visit(cell, self._runs[self._owner[cell]], int(self._steps[cell]))

    def _draw(self, count: int) -> list[int]:
        """Cells that are rare, little tried, reached early and reliably, and near the target."""
        cells = np.flatnonzero(self._owner[: self._end])
        if not len(cells):
            return []
        rng, views = self._rng, cells // SLOTS
        crowd = np.bincount(views, minlength=MAX_VIEWS) + 1e-9
        view_weight = crowd**-0.25 / np.sqrt(2 + self._dry)
        weight = self._visits[cells] ** -1.5 * (1 - self._steps[cells] / self._length) ** 0.6
        weight /= (1 + self._tries[cells]) * (1 + self._failures[cells])
        if self._frontier:
            view_weight /= self._moves / self._chances + 0.005
            weight *= (1 + self._changes[cells]) ** _DEPTH[rng.integers(len(_DEPTH))]
        weight *= view_weight[views]
        distance = self._distance[cells]
        known = distance[np.isfinite(distance)]
        if len(known) and known.min() < known.max():
            behind = np.minimum((distance - known.min()) / (known.max() - known.min()), 1.0)
            weight *= np.exp(-behind * _GREED[rng.integers(len(_GREED))])
        race = rng.standard_exponential(len(cells)) / weight
        return sorted(cells[np.argpartition(race, min(count, len(cells)) - 1)[:count]].tolist())

    def _forget(self, cells: slice) -> None:
        self._owner[cells] = self._visits[cells] = self._tries[cells] = 0
        self._cost[cells] = np.inf

    def _collect(self) -> None:
        """Drop the runs that own nothing and, when short of room, those with no rare cell."""
        cells = np.flatnonzero(self._owner[: self._end])
        rarest_first = self._owner[cells[np.argsort(self._visits[cells], kind="stable")]]
        kept: dict[int, Run] = {}
        self.bytes = 0
        for owner in dict.fromkeys(rarest_first.tolist()):
            if kept and self.bytes + _size(self._runs[owner]) > 0.75 * MAX_BYTES:
                lost = cells[~np.isin(self._owner[cells], list(kept))]
                self._owner[lost], self._cost[lost] = 0, np.inf
                break
            kept[owner] = self._runs[owner]
            self.bytes += _size(kept[owner])
        self._runs = kept


def _size(run: Run) -> int:
    return sum(array.nbytes + 200 for array in (run.inputs, run.distance, *(run.course or ())))


def _whole_course(played: Course, skipped: int, parent: Run | None) -> Course:
    """With the skipped steps taken from the parent, or else made to look all different."""
    if not skipped:
        return played
    parts = []
    for index, part in enumerate(played):
        before = parent.course[index][:skipped] if parent and parent.course else part[:0]
        if before.shape != (skipped, part.shape[1]):
            before = np.arange(skipped).astype(np.uint8)[:, None].repeat(part.shape[1], axis=1)
        parts.append(np.concatenate((before, part)))
    return Course(*parts)
