"""The rules by which a candidate becomes a finding. They play nothing themselves."""

from __future__ import annotations

import math
from typing import Protocol

from breakplay.errors import SpecError
from breakplay.findings.stats import Rate, hits_needed
from breakplay.spec import Spec


class Test(Protocol):
    """A sequential test, fed one run at a time."""

    passed: bool | None
    """None while it is undecided."""

    def wanted(self) -> int:
        """How many more runs can be started now with little or no waste."""

    def add(self, hit: bool) -> None: ...


class Gate:
    """A fixed number of runs. It may fail early but never passes early: that would favour luck."""

    def __init__(self, runs: int, needed: int, parallel: int = 1) -> None:
        self._left, self._spare, self._parallel = runs, runs - needed, parallel
        self.passed: bool | None = None

    def wanted(self) -> int:
        return min(self._left, max(self._spare + 1, self._parallel))

    def add(self, hit: bool) -> None:
        self._left -= 1
        self._spare -= not hit
        if self._spare < 0 or not self._left:
            self.passed = self._spare >= 0


class Screen:
    """Wald's test of `rate` against the point halfway from it to 1.

    A sequence that is no better than `rate` passes with a chance of at most e ** -(1 + failures).
    Each candidate that fails the gate raises the bar, so even a very long hunt gives the gate few
    chances to be fooled.
    """

    _DROP = -1.2

    def __init__(self, rate: float, failures: int) -> None:
        self._hit, self._miss = math.log((1 + rate) / 2 / rate), math.log(0.5)
        self._bar = 1.0 + failures
        self._evidence = 0.0
        self.passed: bool | None = None

    def wanted(self) -> int:
        to_pass = (self._bar - self._evidence) / self._hit
        to_drop = (self._DROP - self._evidence) / self._miss
        return max(2, math.ceil(min(to_pass, to_drop)))

    def add(self, hit: bool) -> None:
        self._evidence += self._hit if hit else self._miss
        if not self._DROP < self._evidence < self._bar:
            self.passed = self._evidence > 0


class Standard:
    """The tests that a spec's candidates must pass, in order."""

    def __init__(self, spec: Spec) -> None:
        self._rate, self._parallel = spec.target.rate, spec.search.parallel or 1
        self.runs = spec.search.reruns
        self.needed = spec.search.keep_hits or hits_needed(self._rate, self.runs)
        # The paper's filter stands alone, as it does in the paper.
        self._screened = spec.search.keep_hits is None
        self.gate_failures = 0
        if self.needed > self.runs:
            raise SpecError(
                f"{spec.name}, [target] rate: {self.runs} runs can prove a rate of at most "
                f"{math.floor(Rate(self.runs, self.runs).lower * 1000) / 1000}. Lower the rate, or "
                f"set [search] reruns = {math.ceil(math.log(0.05) / math.log(self._rate))} or more."
            )

    def tests(self) -> list[Test]:
        gate = Gate(self.runs, self.needed, self._parallel)
        return [Screen(self._rate, self.gate_failures), gate] if self._screened else [gate]
