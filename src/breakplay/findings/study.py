"""Experiments on a recipe: how exact its timing must be, and which of its inputs matter."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from breakplay.findings.finding import Jittered, Knockout
from breakplay.findings.runner import Runner
from breakplay.findings.stats import Rate
from breakplay.game import Inputs
from breakplay.game.holds import filled, hold_bounds, splice
from breakplay.play.hands import Hands
from breakplay.play.player import Job
from breakplay.play.probe import Profile
from breakplay.play.seeds import Seeds
from breakplay.search.held import held_inputs

MOST_RUNS = 700

_JITTER_SECONDS = (0.015, 0.03, 0.06, 0.12, 0.24)
_JITTER_STEPS = (0.25, 0.5, 1.0, 2.0, 4.0)
_JITTER_RUNS, _KNOCKOUT_RUNS, _TAIL_RUNS = 40, 12, 30
_FEWEST_PARTS, _MOST_PARTS = 6, 16
_MOST_HALVINGS = 8


class Study:
    def __init__(
        self,
        runner: Runner,
        game: Profile,
        recipe: Inputs,
        seeds: Seeds,
    ) -> None:
        self._runner, self._game = runner, game
        self._seeds, self._inputs = seeds, recipe
        self._rng = np.random.default_rng(seeds.fresh())

    def jitter(self, rate: Rate, longest: int) -> list[Jittered]:
        """The rate as each change of input comes early or late. `rate` is that without jitter."""
        speed, curve = self._game.steps_per_second, []
        for level in [s * speed for s in _JITTER_SECONDS] if speed else _JITTER_STEPS:
            hands = Hands(jitter=level)
            if len(hold_bounds(self._inputs)) > 2:
                inputs = filled(self._inputs, min(longest, len(self._inputs) + hands.reach))
                seeds = [self._seeds.fresh() for _ in range(_JITTER_RUNS)]
                rate = self._rate(Job(0, s, hands.shake(inputs, s), exact=True) for s in seeds)
            curve.append(Jittered(round(level, 4), rate.hits, rate.runs))
        return curve

    def knockouts(self) -> list[Knockout]:
        """The rate with each part replaced by other inputs."""
        bounds = hold_bounds(self._inputs)
        if len(bounds) > _MOST_PARTS + 1:
            bounds = bounds[np.linspace(0, len(bounds) - 1, _MOST_PARTS + 1).round().astype(int)]
        while len(bounds) <= _FEWEST_PARTS and np.diff(bounds).max() > 1:
            widest = int(np.diff(bounds).argmax())
            bounds = np.insert(bounds, widest + 1, bounds[widest : widest + 2].sum() // 2)
        return [self._without(start, stop, _KNOCKOUT_RUNS) for start, stop in pairwise(bounds)]

    def decided(self, rate: Rate) -> Knockout | None:
        """The longest ending that other inputs can replace, at hardly any loss of rate."""
        low, end, found = 0, len(self._inputs), None
        high = end - end // 10 - 1  # A shorter ending is only slack.
        for _ in range(_MOST_HALVINGS):
            if low >= high:
                break
            middle = (low + high) // 2
            if self._without(middle, end, 4).hits >= 3 * rate.share and (
                (tail := self._without(middle, end, _TAIL_RUNS)).rate.share >= 0.93 * rate.share
            ):
                high, found = middle, tail
            else:
                low = middle + 1
        return found

    def _without(self, start: int, stop: int, runs: int) -> Knockout:
        sequences = (
            splice(self._inputs, start, stop, self._others(start, stop)) for _ in range(runs)
        )
        rate = self._rate(Job(0, self._seeds.fresh(), inputs) for inputs in sequences)
        return Knockout(int(start), int(stop), rate.hits, rate.runs)

    def _others(self, start: int, stop: int) -> Inputs:
        """Random held inputs that differ from the recipe's at every step, if any can."""
        rows = self._inputs[start:stop].copy()
        for _ in range(20):
            if not (same := (rows == self._inputs[start:stop]).all(axis=1)).any():
                break
            rows[same] = held_inputs(self._game.controls, self._rng, stop - start)[same]
        return rows

    def _rate(self, jobs: Iterable[Job]) -> Rate:
        results = self._runner.play(jobs)
        return Rate(sum(result.hit for result in results), len(results))
