"""The search after a patch: it stays near a recipe that used to work."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from itertools import chain, combinations, islice, permutations

import numpy as np

from breakplay.game import Controls, Inputs
from breakplay.game.holds import filled, hold_bounds, holds, splice
from breakplay.search.default.courses import looped, span
from breakplay.search.default.edits import Editor
from breakplay.search.default.strategy import DefaultSearch, Request
from breakplay.search.protocol import Problem

_MOST_CHANGES = 12
_MOST_WAITS = 6
_LONGEST_LOOP, _SHORT_LOOP = 64, 8
_LARGEST_LOOP_EDIT = 8
_MOST_RELABELLINGS = 400


class NearbySearch(DefaultSearch):
    """Explores only edits of `problem.starts`. Hits are made reliable as usual.

    Sweeps take turns with random edits: one change of timing; the same change in every round of a
    loop; both at once; and, with `relabel`, other controls in place of the recipe's own.
    """

    def __init__(self, problem: Problem, relabel: bool = False) -> None:
        super().__init__(problem)
        recipe, controls = problem.starts[0], problem.controls
        self._edits = list(Editor(self._draws).weights)
        rows = (controls.rest, *(inputs[0] for inputs in self._draws.openings()))
        self._waits = list({row.tobytes(): row for row in rows}.values())[:_MOST_WAITS]
        self._unplayed = list(reversed(problem.starts))
        self._swept: set[int] = set()
        sizes = range(1, problem.steps)
        self._sweeps = [
            chain.from_iterable(self._shifted(recipe, size) for size in sizes),
            chain.from_iterable(
                _in_every_round(recipe, size, waits)
                for waits in (self._waits[:1], self._waits[1:])
                for size in sizes[:_LARGEST_LOOP_EDIT]
            ),
            chain.from_iterable(
                _in_every_round(slower, size, self._waits[:1])
                for size in sizes[:_LARGEST_LOOP_EDIT]
                for slower in _with_slack(recipe, controls.rest)
            ),
            islice(_relabelled(controls, recipe), _MOST_RELABELLINGS * relabel),
        ]

    def _explore(self) -> Request:
        dice, steps = self._dice, self._problem.steps
        if self._unplayed:
            return Request(filled(self._unplayed.pop(), steps), next(self._new_worlds))
        recipe = dice.choice(self._problem.starts)
        inputs = None
        while inputs is None and self._sweeps and dice.random() < 0.7:
            sweep = dice.choice(self._sweeps)
            if (inputs := next((rows for rows in sweep if self._is_new(rows)), None)) is None:
                self._sweeps.remove(sweep)
        if inputs is None:
            inputs = recipe
            for _ in range(dice.choice((1, 2, 2, 3))):
                edited = self._random_edit(inputs)
                inputs = edited[:steps] if len(edited) else inputs
        # Time enough for a patch that slows things down.
        length = min(steps, max(len(inputs), len(recipe)) * 3 // 2 + 10)
        return Request(filled(inputs, length), next(self._new_worlds))

    def _is_new(self, inputs: Inputs) -> bool:
        before = len(self._swept)
        self._swept.add(zlib.crc32(inputs[: self._problem.steps].tobytes()))
        return len(self._swept) > before

    def _random_edit(self, inputs: Inputs) -> Inputs:
        dice = self._dice
        if dice.random() < 0.2:
            return dice.choice([inputs, *_in_every_round(inputs, span(dice, 3), self._waits[:1])])
        if dice.random() < 0.5:
            return dice.choice(self._edits)(inputs, dice.randrange(len(inputs)))
        return dice.choice(list(self._shifted(inputs, span(dice, _MOST_CHANGES))))

    def _shifted(self, recipe: Inputs, size: int) -> Iterator[Inputs]:
        """Every change of timing by `size` steps. No distance need lead to the new one."""
        bounds = hold_bounds(recipe)
        count = len(bounds) - 1
        picks = np.linspace(0, count - 1, min(count, _MOST_CHANGES)).round().astype(int)
        for start, stop in zip(bounds[picks], bounds[picks + 1], strict=True):
            yield splice(recipe, start, start, recipe[[start] * size])
            if size <= stop - start < len(recipe):
                yield splice(recipe, start, start + size, recipe[:0])
            if start and size <= 4 * _MOST_CHANGES // len(picks):
                yield splice(recipe, start, start, np.tile(self._waits[0], (size, 1)))
        for row in self._waits:
            yield splice(recipe, 0, 0, np.tile(row, (size, 1)))
        if size <= 4 and count > 1:
            rows, steps = holds(recipe)
            yield rows.repeat(steps + size, axis=0)
            yield rows.repeat(np.maximum(steps - size, 1), axis=0)
            yield rows.repeat(steps + size * (steps > 1), axis=0)


def _in_every_round(recipe: Inputs, size: int, waits: list[Inputs]) -> Iterator[Inputs]:
    """A pause, or a longer or shorter hold, wherever the recipe repeats itself."""
    rows, steps = holds(recipe)
    bounds, pauses = hold_bounds(recipe), [np.tile(row, (size, 1)) for row in waits]
    start, period, stop = _main_loop(recipe)
    # A pause may be due only every few rounds, as when a held attack gets a cooldown.
    for length in range(period, max(2 * period, _SHORT_LOOP) + 1, period) if period else ():
        once = looped(recipe[:0], recipe[start : start + period], length)
        rounds = -(-(stop - start) // length)
        for at in range(1, period + 1):
            at += length - period
            for pause in (*pauses, once[[at - 1] * size]):
                edited = np.tile(splice(once, at, at, pause), (rounds + (stop == len(recipe)), 1))
                yield splice(recipe, start, stop, edited)
    # Rounds that are not quite alike still share their changes of input.
    pairs = np.hstack((rows[:-1], rows[1:]))
    distinct, uses = np.unique(pairs, axis=0, return_counts=True)
    for pair in distinct[uses > 1][:_MOST_CHANGES]:
        places = np.flatnonzero((pairs == pair).all(axis=1))
        for pause in pauses:
            yield np.insert(recipe, bounds[places + 1].repeat(size), pause[0], axis=0)
        for change in (size, -size):
            changed = steps + change * np.isin(np.arange(len(steps)), places)
            yield rows.repeat(np.maximum(changed, 1), axis=0)
    for pause in pauses if len(rows) > 2 else ():
        yield np.insert(recipe, bounds[1:-1].repeat(size), pause[0], axis=0)


def _with_slack(recipe: Inputs, rest: Inputs) -> Iterator[Inputs]:
    """The recipe with more time to get into place, and then with a later start."""
    rows, steps = holds(recipe)
    before_loop = hold_bounds(recipe)[:-1] < _main_loop(recipe)[0]
    for share in (0.25, 0.5, 1.0):
        yield rows.repeat(steps + np.ceil(share * steps * before_loop).astype(int), axis=0)
    for pause in (2, 6):
        yield splice(recipe, 0, 0, np.tile(rest, (pause, 1)))


def _main_loop(recipe: Inputs) -> tuple[int, int, int]:
    """The start, period and end of the longest stretch of two rounds or more; or zeros."""
    best = 0, 0, 0
    for period in range(1, min(len(recipe) // 2, _LONGEST_LOOP) + 1):
        differs = (recipe[period:] != recipe[:-period]).any(axis=1)
        breaks = np.concatenate(([-1], np.flatnonzero(differs), [len(differs)]))
        widest = int(np.diff(breaks).argmax())
        start, stop = int(breaks[widest]) + 1, int(breaks[widest + 1]) + period
        if stop - start >= 2 * period and stop - start > best[2] - best[0]:
            best = start, period, stop
    return best


def _relabelled(controls: Controls, recipe: Inputs) -> Iterator[Inputs]:
    """The recipe as it would be if controls without names had been reordered."""
    for shift in range(1, controls.width):
        yield _fitted(controls, np.roll(recipe, shift, axis=1))
    for pair in combinations(range(controls.width), 2):
        swapped = recipe.copy()
        swapped[:, pair] = recipe[:, pair[::-1]]
        yield _fitted(controls, swapped)
    for slot in np.flatnonzero(controls.choice):
        low, count = controls.low[slot], int(controls.high[slot] - controls.low[slot]) + 1
        used, which = np.unique(recipe[:, slot] - low, return_inverse=True)
        values = range(min(count, _MOST_RELABELLINGS))
        shifts = ((used + shift) % count for shift in values[1:])
        swaps = (np.where(used == a, b, np.where(used == b, a, used)) for a in used for b in values)
        orders = map(np.array, permutations(values, len(used)))
        for mapping in chain(shifts, [count - 1 - used], swaps, orders):
            relabelled = recipe.copy()
            relabelled[:, slot] = mapping[which] + low
            yield relabelled


def _fitted(controls: Controls, rows: Inputs) -> Inputs:
    return np.where(controls.whole, rows.round(), rows).clip(controls.low, controls.high)
