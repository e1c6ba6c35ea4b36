"""Hypothesis with `target()`, on lists of (action, hold) segments."""

from __future__ import annotations

import random
from itertools import count as counter
from typing import Any

import numpy as np
from hypothesis import HealthCheck, Phase, given, seed, settings, strategies as st, target

from benchmarks.search.rivals.driven import Driven
from benchmarks.search.rivals.tally import Tally
from breakplay.core import Controls
from breakplay.exploits.search import Problem

_ANALOGUE_LEVELS = 20
_HIT_BONUS = 1e6


class HypothesisSearch(Driven):
    """One test after another, each with a new seed and a new longest hold.

    A test has `examples` examples, scored on the same `runs` worlds, since the hill climber needs
    a repeatable score. A list is repeated to fill the sequence; `cover` is about the least share
    that it fills without repeating.
    """

    def __init__(
        self, problem: Problem, examples: int = 1000, runs: int = 1, cover: float = 0.0
    ) -> None:
        self._examples, self._runs, self._cover = examples, runs, cover
        super().__init__(problem)

    def search(self) -> None:
        rng = random.Random(self.problem.seed)
        for first in counter(0, self._runs):
            longest = round(max(self.problem.steps / 3, 2) ** rng.random())
            self._test(rng.getrandbits(63), longest, range(first, first + self._runs))

    def _test(self, test_seed: int, longest: int, worlds: range) -> None:
        controls, steps = self.problem.controls, self.problem.steps
        levels = _levels(controls)
        stride = (controls.high - controls.low) / np.maximum(levels, 1)
        segment = st.tuples(*(st.integers(0, top) for top in levels), st.integers(1, longest))
        fewest = max(1, round(self._cover * steps * 2 / (1 + longest)))

        @seed(test_seed)
        @settings(
            max_examples=self._examples,
            database=None,
            deadline=None,
            phases=[Phase.generate, Phase.target],
            suppress_health_check=list(HealthCheck),
        )
        @given(st.lists(segment, min_size=fewest, max_size=steps))
        def play(segments: list[Any]) -> None:
            table = np.array(segments)
            rows = np.minimum(controls.low + table[:, :-1] * stride, controls.high)
            inputs = np.resize(rows.repeat(table[:, -1], axis=0), (steps, controls.width))
            tally = Tally()
            for world in worlds:
                tally.play(self, inputs, world)
            target(_HIT_BONUS * tally.reliability - tally.distance)

        play()


def _levels(controls: Controls) -> list[int]:
    """The highest level of each slot.

    Analogue slots get whole levels too: the climber moves a number by 1 or more, and `floats()`
    favours extreme values.
    """
    spans = np.where(controls.whole, controls.high - controls.low, _ANALOGUE_LEVELS)
    return [int(span) for span in spans]
