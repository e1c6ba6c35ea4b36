"""How good a sequence is, for the rivals that need a fitness."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from benchmarks.search.rivals.driven import Driven
from breakplay.core import Inputs
from breakplay.core.result import Result

_RUNS_BEFORE_CONFIRMING = 4


@dataclass
class Tally:
    """The runs of one sequence."""

    runs: int = 0
    hits: int = 0
    total_distance: float = 0.0

    @property
    def reliability(self) -> float:
        """The hit rate, shrunk so that one lucky run does not outrank a long record."""
        return self.hits / (self.runs + 2)

    @property
    def distance(self) -> float:
        return self.total_distance / self.runs

    def play(self, rival: Driven, inputs: Inputs, world: int | None = None) -> None:
        """Add a run. While it looks reliable, add more on fresh seeds and then try to confirm."""
        result = rival.play(inputs, world)
        self._add(rival, result)
        while result.hit and self.hits >= rival.problem.rate * self.runs:
            if self.runs >= _RUNS_BEFORE_CONFIRMING:
                for result in rival.confirm(inputs):
                    self._add(rival, result)
                return
            result = rival.play(inputs)
            self._add(rival, result)

    def _add(self, rival: Driven, result: Result) -> None:
        self.runs += 1
        self.hits += result.hit
        self.total_distance += _distance(result, rival.problem.has_near, rival.problem.steps)


def _distance(result: Result, has_near: bool, steps: int) -> float:
    """The nearest that the run came. Ties go to the run that was not lost, or was lost later."""
    nearest = float(np.min(result.near if has_near else result.gap))
    lost = result.ending in ("abandoned", "done")
    return nearest + 0.01 * lost * (1 - result.steps / (steps + 1))
