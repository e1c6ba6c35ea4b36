"""The search after a patch: it stays near a recipe that used to work."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from breakplay.game import Inputs
from breakplay.game.holds import filled, hold_bounds, splice
from breakplay.search.default.edits import Editor
from breakplay.search.default.strategy import DefaultSearch, Request
from breakplay.search.protocol import Problem

_MOST_CHANGES = 12
_MOST_WAITS = 6
_SYSTEMATIC_SHARE = 0.6


class NearbySearch(DefaultSearch):
    """Explores only edits of `problem.starts[0]`. Hits are made reliable as usual."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self._recipe = problem.starts[0]
        self._edits = list(Editor(self._draws).weights)
        self._shifts = self._shifted()

    def _explore(self) -> Request:
        dice, recipe = self._dice, self._recipe
        inputs = next(self._shifts, None) if dice.random() < _SYSTEMATIC_SHARE else None
        if inputs is None:
            inputs = recipe
            for _ in range(dice.choice((1, 1, 2, 3))):
                edited = dice.choice(self._edits)(inputs, dice.randrange(len(inputs)))
                inputs = edited if len(edited) else inputs
        # Time enough for a patch that slows things down.
        length = min(self._problem.steps, max(len(inputs), len(recipe)) * 3 // 2 + 10)
        if not self._told and not self._asked:
            inputs, length = recipe, self._problem.steps
        return Request(filled(inputs, length), next(self._new_worlds))

    def _shifted(self) -> Iterator[Inputs]:
        """Every change of timing, the smallest first. No distance need lead to the new one."""
        recipe, bounds = self._recipe, hold_bounds(self._recipe)
        count = len(bounds) - 1
        picks = np.linspace(0, count - 1, min(count, _MOST_CHANGES)).round().astype(int)
        rest = self._problem.controls.rest
        others = [inputs[0] for inputs in self._draws.openings()]
        waits = list({row.tobytes(): row for row in (rest, *others)}.values())[:_MOST_WAITS]
        for size in range(1, self._problem.steps):
            for start, stop in zip(bounds[picks], bounds[picks + 1], strict=True):
                yield splice(recipe, start, start, recipe[[start] * size])
                if size <= stop - start < len(recipe):
                    yield splice(recipe, start, start + size, recipe[:0])
                if start and size <= 4 * _MOST_CHANGES // len(picks):
                    yield splice(recipe, start, start, np.tile(rest, (size, 1)))
            for row in waits:
                yield splice(recipe, 0, 0, np.tile(row, (size, 1)))
            if size <= 4 and count > 1:
                rows, steps = recipe[bounds[:-1]], np.diff(bounds)
                yield rows.repeat(steps + size, axis=0)
                yield rows.repeat(np.maximum(steps - size, 1), axis=0)
                yield rows.repeat(steps + size * (steps > 1), axis=0)
