"""The tests by which a candidate becomes a finding. They play nothing themselves."""

from __future__ import annotations

import math
from bisect import bisect_left
from typing import Protocol

from breakplay.errors import SpecError
from breakplay.findings.stats import ALPHA
from breakplay.spec import Spec

MOST_RUNS = 10_000
_FEWEST_RUNS = 20  # Fewer can prove a low rate, but say too little about how the hits went.
_PATIENCE = 80  # An undecided candidate gets this many times the runs that a sure one needs.
_GIVE_UP = math.log(0.2)
_ALTERNATIVES = {math.inf: 0.25, 12.0: 0.25, 4.0: 0.2, 2.25: 0.15, 1.42: 0.15}
"""How many times better than the required odds a candidate may be, with a weight for each."""


class Test(Protocol):
    """A test of one candidate, fed one run at a time."""

    passed: bool | None
    """None while it is undecided."""

    def wanted(self) -> int:
        """How many more runs can be started now with little or no waste."""

    def add(self, hit: bool) -> None: ...


class SequentialTest:
    """A mixture sequential probability ratio test that the rate is above `rate`.

    At or below `rate` the likelihood ratio is a supermartingale. By Ville's inequality it then
    reaches 1 / `error` with a chance of at most `error`, however often it is looked at.
    """

    def __init__(self, rate: float, error: float, fewest: int = 1, parallel: int = 1) -> None:
        self._rate, self._bar = rate, -math.log(error)
        self._fewest, self._parallel = fewest, parallel
        self._hits = self._misses = 0
        self.passed: bool | None = None
        self.sure_runs = self._hits_to_pass(MOST_RUNS + 1)
        """The runs that a candidate needs if it never misses."""
        self._most = min(MOST_RUNS, max(fewest, _PATIENCE * self.sure_runs))

    def wanted(self) -> int:
        to_drop = 1
        while to_drop < 32 and self._evidence(self._hits, self._misses + to_drop) > _GIVE_UP:
            to_drop += 1
        return self._hits_to_pass(max(to_drop, 2, self._parallel))

    def add(self, hit: bool) -> None:
        self._hits += hit
        self._misses += not hit
        if self._passes(self._hits):
            self.passed = True
        elif (
            self._evidence(self._hits, self._misses) <= _GIVE_UP
            or self._hits + self._misses >= self._most
        ):
            self.passed = False

    def _passes(self, hits: int) -> bool:
        enough = hits + self._misses >= self._fewest
        return enough and self._evidence(hits, self._misses) >= self._bar

    def _hits_to_pass(self, most: int) -> int:
        return 1 + bisect_left(range(1, most), True, key=lambda n: self._passes(self._hits + n))

    def _evidence(self, hits: int, misses: int) -> float:
        """The logarithm of the likelihood ratio."""
        rate, terms = self._rate, []
        for odds, weight in _ALTERNATIVES.items():
            missing = (1 - rate) / (1 - rate + rate * odds)
            if missing or not misses:
                against = misses and misses * math.log(missing / (1 - rate))
                terms.append(math.log(weight) + hits * math.log((1 - missing) / rate) + against)
        largest = max(terms)
        return largest + math.log(sum(math.exp(term - largest) for term in terms))


class PaperFilter:
    """The filter of Chan et al.: `needed` hits in a fixed number of runs. It may fail early."""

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


def error_share(failures: int) -> float:
    """The chance of error that a candidate may take, after so many have failed in the hunt.

    The shares sum to `ALPHA`. A candidate that passes hands its share on to the next: either it
    is true and used none of it, or the hunt has made its error already.
    """
    return ALPHA * (1 / math.sqrt(failures + 1) - 1 / math.sqrt(failures + 2))


def new_test(spec: Spec, failures: int) -> Test:
    """Raises `SpecError` for a rate that no number of runs within the limit can prove."""
    search, rate = spec.search, spec.target.rate
    parallel = search.parallel or 1
    if search.keep_hits:
        return PaperFilter(search.reruns, search.keep_hits, parallel)
    fewest = search.reruns if "reruns" in search.model_fields_set else _FEWEST_RUNS
    test = SequentialTest(rate, error_share(failures), fewest, parallel)
    if not failures and test.sure_runs > MOST_RUNS:
        raise SpecError(
            f"{spec.name}, [target] rate: proving {rate:g} takes over {MOST_RUNS:,} runs, which "
            "is the limit. Use 0.999 or less."
        )
    return test
