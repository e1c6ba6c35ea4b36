"""Ways to make a new sequence from an old one."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from breakplay.game import Inputs
from breakplay.game.holds import hold_bounds, holds, splice
from breakplay.search.default.courses import final_loop, looped, span
from breakplay.search.default.draws import Draws

Edit = Callable[[Inputs, int], Inputs]


class Editor:
    """Each edit takes a sequence of full length and a position, and gives one of any length."""

    def __init__(self, draws: Draws) -> None:
        self._draws, self._dice = draws, draws.dice
        # A plan that often works mostly fails for want of slack, so most edits add some.
        self.weights: dict[Edit, float] = {
            self._twice: 3,
            self._grow: 2,
            self._grow_long_holds: 2,
            self._merge: 2,
            self._edit_loop: 2,
            self._delete: 1.3,
            self._sharpen: 1,
            self._scale: 1,
            self._prolong: 1,
            self._insert: 1,
            self._drop: 1,
            self._stretch: 0.7,
            self._grow_all_holds: 0.7,
            self._swap: 0.7,
            self._everywhere: 0.7,
            self._move: 0.7,
            self._overwrite: 0.4,
        }
        if draws.analogue.any():
            self.weights[self._nudge] = 3

    def _size(self, share: float) -> int:
        return span(self._dice, self._draws.length * share)

    def _other(self, inputs: Inputs, at: int, steps: int) -> Inputs:
        return self._draws.other(inputs, at).repeat(steps, axis=0)

    # Edits at one place.

    def _twice(self, inputs: Inputs, at: int) -> Inputs:
        """Try the last stretch again, in case it failed."""
        return splice(inputs, at + 1, at + 1, inputs[max(0, at - self._size(0.25)) : at + 1])

    def _overwrite(self, inputs: Inputs, at: int) -> Inputs:
        size = self._size(0.2)
        return splice(inputs, at, at + size, self._other(inputs, at, size))

    def _insert(self, inputs: Inputs, at: int) -> Inputs:
        return splice(inputs, at, at, self._other(inputs, at, self._size(0.1)))

    def _delete(self, inputs: Inputs, at: int) -> Inputs:
        return splice(inputs, at, at + self._size(0.1), inputs[:0])

    def _drop(self, inputs: Inputs, at: int) -> Inputs:
        return splice(inputs, *_hold(inputs, at), inputs[:0])

    def _grow(self, inputs: Inputs, at: int) -> Inputs:
        return splice(inputs, at, at, inputs[[at]].repeat(span(self._dice, 3), axis=0))

    def _stretch(self, inputs: Inputs, at: int) -> Inputs:
        return splice(inputs, at, at, inputs[[at]].repeat(self._size(0.1), axis=0))

    def _prolong(self, inputs: Inputs, at: int) -> Inputs:
        """Hold one input longer, and make up the time later."""
        longer = self._grow(inputs, at)
        size = len(longer) - len(inputs)
        cut = at + size + self._size(0.25)
        return splice(longer, cut, cut + size, inputs[:0])

    def _merge(self, inputs: Inputs, at: int) -> Inputs:
        """Give a hold to one of its neighbours."""
        start, stop = _hold(inputs, at)
        side = max(start - 1, 0) if self._dice.random() < 0.5 else min(stop, len(inputs) - 1)
        return splice(inputs, start, stop, inputs[[side]].repeat(stop - start, axis=0))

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
        return splice(inputs, start, stop, self._other(inputs, at, stop - start))

    def _nudge(self, inputs: Inputs, at: int) -> Inputs:
        draws, controls, edited = self._draws, self._draws.controls, inputs.copy()
        start, stop = _hold(inputs, at) if self._dice.random() < 0.7 else (0, len(inputs))
        shift = draws.rng.standard_normal(controls.width) * (controls.high - controls.low)
        edited[start:stop] += shift * draws.analogue * 0.3 / span(self._dice, 30)
        edited[:, controls.whole] = edited[:, controls.whole].round()
        return np.clip(edited, controls.low, controls.high, out=edited)

    # Edits all along the sequence. The same fault often recurs, and one fix would not show.

    def _grow_all_holds(self, inputs: Inputs, _: int) -> Inputs:
        rows, steps = holds(inputs)
        return rows.repeat(steps + span(self._dice, 2), axis=0)

    def _grow_long_holds(self, inputs: Inputs, _: int) -> Inputs:
        rows, steps = holds(inputs)
        long = steps >= self._dice.choice((2, 3))
        return rows.repeat(steps + long * span(self._dice, 2), axis=0)

    def _sharpen(self, inputs: Inputs, _: int) -> Inputs:
        """Long holds are mostly the plan, and short ones mostly chance."""
        rows, steps = holds(inputs)
        kept = self._draws.rng.random(len(steps)) < 0.5
        long = steps >= self._dice.choice((2, 3))
        return rows.repeat(np.where(long, steps + 1, steps * kept), axis=0)

    def _scale(self, inputs: Inputs, _: int) -> Inputs:
        """Play it all a little slower, or faster."""
        factor = 1 + self._dice.uniform(0.03, 0.25) * self._dice.choice((1, 1, -1))
        source = (np.arange(len(inputs)) + self._dice.random()) / factor
        return inputs.take(source.astype(int), axis=0, mode="clip")

    def _everywhere(self, inputs: Inputs, at: int) -> Inputs:
        """Lengthen, shorten or replace every hold of one input."""
        rows, steps = holds(inputs)
        same = (rows == inputs[at]).all(axis=1)
        if change := self._dice.choice((1, 1, 2, -1, 0)):
            steps = steps + change * same
        else:
            rows[same] = self._draws.other(inputs, at)
        return rows.repeat(steps, axis=0)

    def _edit_loop(self, inputs: Inputs, _: int) -> Inputs:
        """If the sequence ends in a loop, make the same edit in every round."""
        start, period = final_loop(inputs)
        if not period:
            return inputs
        edit = self._dice.choice((self._grow, self._delete, self._insert, self._overwrite))
        loop = edit(inputs[start : start + period], self._dice.randrange(period))
        return looped(inputs[:start], loop, len(inputs)) if len(loop) else inputs


def _hold(inputs: Inputs, at: int) -> tuple[int, int]:
    """The stretch around `at` in which the input stays the same."""
    bounds = hold_bounds(inputs)
    index = int(bounds.searchsorted(at, side="right"))
    return int(bounds[index - 1]), int(bounds[index])
