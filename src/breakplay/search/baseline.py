"""The honest baseline: random held inputs, run again when they hit."""

from __future__ import annotations

from collections import deque
from itertools import count as counter

import numpy as np

from breakplay.game import Inputs
from breakplay.search.held import held_inputs
from breakplay.search.protocol import Problem, Result, Trial


class RandomSearch:
    """Every hit goes to confirmation, whose screen is the re-run."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._rng = np.random.default_rng(problem.seed)
        self._ids = counter()
        self._starts = deque(problem.starts)
        self._asked: dict[int, Inputs] = {}

    def ask(self, count: int) -> list[Trial]:
        trials = [Trial(next(self._ids), self._next()) for _ in range(count)]
        self._asked.update((trial.id, trial.inputs) for trial in trials)
        return trials

    def tell(self, result: Result) -> Inputs | None:
        inputs = self._asked.pop(result.id)
        return inputs if result.hit else None

    def _next(self) -> Inputs:
        if self._starts:
            return self._starts.popleft()
        return held_inputs(self._problem.controls, self._rng, self._problem.steps)
