"""Ways to make a new sequence from an old one."""

from __future__ import annotations

import random
from collections.abc import Callable

import numpy as np

from breakplay.game import Controls, Inputs
from breakplay.search.default.courses import loop_length, span
from breakplay.search.default.run import Run, changes

Edit = Callable[[Inputs, int], Inputs]
_MOST_OPENINGS = 20


class Editor:
    """Each of `edits` takes a sequence of full length and a position, and gives another."""

    def __init__(
        self, controls: Controls, length: int, rng: np.random.Generator, dice: random.Random
    ) -> None:
        self._controls, self._length, self._rng, self._dice = controls, length, rng, dice
        self._analogue = ~controls.choice
        nudges: list[Edit] = [self._nudge] * 3 if self._analogue.any() else []
        timing: list[Edit] = [self._stretch, self._move, self._prolong, self._linger]
        others: list[Edit] = [self._insert, self._delete, self._merge, self._overwrite, self._swap]
        # A plan that often works mostly fails by timing.
        self.edits = [*timing, *timing, *others, self._smooth, *nudges]

    def openings(self) -> list[Inputs]:
        """What a tester tries first: each input, held from start to end."""
        rows = self._rng.permutation(np.unique(self._rows(200), axis=0))
        return [self.fill(row[None]) for row in (rows if len(rows) <= _MOST_OPENINGS else rows[:6])]

    def extend(self, prefix: Inputs, steps: int) -> Inputs:
        """`prefix`, then random inputs that are held for a while."""
        rng, dice = self._rng, self._dice
        usual = max(self._length * (0.2 if len(prefix) else 0.5), 2) ** dice.random()
        which = (rng.random(steps) * usual < 1).cumsum()
        rows = self._rows(int(which[-1]) + 1)
        if len(prefix) and dice.random() < 0.3:
            rows[0] = prefix[-1]
        if self._controls.width > 1 and dice.random() < 0.5:
            # Change some of the controls, and keep holding the others.
            source = np.arange(len(rows))[:, None] * (rng.random(rows.shape) < 0.5)
            rows = np.take_along_axis(rows, np.maximum.accumulate(source), axis=0)
        return np.concatenate((prefix, rows.take(which, axis=0)))

    def repeat(self, run: Run, end: int) -> Inputs:
        """The first `end` inputs, and then the last stretch of them over and over."""
        loop = run.inputs[end - loop_length(run, end, self._dice) : end]
        again = loop.take(np.arange(self._length - end), axis=0, mode="wrap")
        return np.concatenate((run.inputs[:end], again))

    def fill(self, inputs: Inputs) -> Inputs:
        """At full length: cut, or with the last input held."""
        return inputs.take(np.arange(self._length), axis=0, mode="clip")

    def _rows(self, count: int) -> Inputs:
        controls = self._controls
        rows = controls.sample(self._rng, count)
        if self._analogue.any():  # Players push sticks to their ends, and faults live there too.
            pushed = (self._rng.random(rows.shape) < 0.3) & self._analogue
            ends = np.where(rows * 2 > controls.low + controls.high, controls.high, controls.low)
            np.copyto(rows, ends, where=pushed)
        return rows

    def _other(self, inputs: Inputs, at: int, steps: int) -> Inputs:
        """Another input for position `at`, held for `steps`."""
        dice, width = self._dice, self._controls.width
        if dice.random() < 0.3:
            row = inputs[[dice.randrange(len(inputs))]]
        elif width > 1 and dice.random() < 0.6:
            row, slot = inputs[[at]], dice.randrange(width)
            row[0, slot] = self._rows(1)[0, slot]
        else:
            row = self._rows(1)
        return row.repeat(steps, axis=0)

    def _size(self, share: float) -> int:
        return span(self._dice, self._length * share)

    def _splice(self, inputs: Inputs, start: int, stop: int, rows: Inputs) -> Inputs:
        joined = np.concatenate((inputs[:start], rows, inputs[stop:]))
        return self.fill(joined) if len(joined) else inputs

    def _overwrite(self, inputs: Inputs, at: int) -> Inputs:
        size = self._size(0.2)
        return self._splice(inputs, at, at + size, self._other(inputs, at, size))

    def _insert(self, inputs: Inputs, at: int) -> Inputs:
        return self._splice(inputs, at, at, self._other(inputs, at, self._size(0.1)))

    def _delete(self, inputs: Inputs, at: int) -> Inputs:
        return self._splice(inputs, at, at + self._size(0.1), inputs[:0])

    def _stretch(self, inputs: Inputs, at: int) -> Inputs:
        return self._splice(inputs, at, at, inputs[[at]].repeat(self._size(0.1), axis=0))

    def _prolong(self, inputs: Inputs, at: int) -> Inputs:
        """Hold one input longer, and make up the time later."""
        size = span(self._dice, 3)
        longer = np.concatenate((inputs[:at], inputs[[at]].repeat(size, axis=0), inputs[at:]))
        cut = at + size + self._size(0.25)
        return self._splice(longer, cut, cut + size, inputs[:0])

    def _linger(self, inputs: Inputs, at: int) -> Inputs:
        """Hold each input a little longer: all of them, or those around `at`."""
        ends = np.roll(changes(inputs), -1)
        if self._dice.random() < 0.5:
            ends &= np.abs(np.arange(len(inputs)) - at) <= self._size(0.5)
        return self.fill(inputs.repeat(1 + ends * span(self._dice, 2.5), axis=0))

    def _merge(self, inputs: Inputs, at: int) -> Inputs:
        """Give a hold to one of its neighbours."""
        start, stop = _hold(inputs, at)
        side = max(start - 1, 0) if self._dice.random() < 0.5 else min(stop, len(inputs) - 1)
        return self._splice(inputs, start, stop, inputs[[side]].repeat(stop - start, axis=0))

    def _move(self, inputs: Inputs, at: int) -> Inputs:
        """Begin a hold sooner or end it later, at its neighbour's cost."""
        start, stop = _hold(inputs, at)
        size, edited = self._size(1 / 15), inputs.copy()
        if self._dice.random() < 0.5:
            edited[max(0, start - size) : start] = inputs[at]
        else:
            edited[stop : stop + size] = inputs[at]
        return edited

    def _swap(self, inputs: Inputs, at: int) -> Inputs:
        start, stop = _hold(inputs, at)
        return self._splice(inputs, start, stop, self._other(inputs, at, stop - start))

    def _smooth(self, inputs: Inputs, at: int) -> Inputs:
        size, edited = self._size(0.5), inputs.copy()
        start = max(0, at - self._dice.randrange(size))
        edited[start : start + size] = inputs[at]
        return edited

    def _nudge(self, inputs: Inputs, at: int) -> Inputs:
        controls, edited = self._controls, inputs.copy()
        start, stop = _hold(inputs, at) if self._dice.random() < 0.7 else (0, len(inputs))
        shift = self._rng.standard_normal(controls.width) * (controls.high - controls.low)
        edited[start:stop] += shift * self._analogue * 0.3 / span(self._dice, 30)
        edited[:, controls.whole] = edited[:, controls.whole].round()
        return np.clip(edited, controls.low, controls.high, out=edited)


def _hold(inputs: Inputs, at: int) -> tuple[int, int]:
    """The stretch around `at` in which the input stays the same."""
    bounds = np.concatenate(([0], np.flatnonzero(changes(inputs)), [len(inputs)]))
    index = int(bounds.searchsorted(at, side="right"))
    return int(bounds[index - 1]), int(bounds[index])
