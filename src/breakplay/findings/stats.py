"""Exact binomial bounds, without SciPy, which takes over a second to import."""

from __future__ import annotations

import math
from bisect import bisect_left
from dataclasses import dataclass

ALPHA = 0.05


@dataclass(frozen=True)
class Rate:
    """`hits` of `runs`, with exact (Clopper-Pearson) one-sided 95% bounds."""

    hits: int
    runs: int

    @property
    def share(self) -> float:
        return self.hits / self.runs if self.runs else 0.0

    @property
    def lower(self) -> float:
        if self.hits == 0:
            return 0.0
        low, high = 0.0, 1.0
        for _ in range(50):
            middle = (low + high) / 2
            if _at_least(self.hits, self.runs, middle) <= ALPHA:
                low = middle
            else:
                high = middle
        return low

    @property
    def upper(self) -> float:
        return 1.0 - Rate(self.runs - self.hits, self.runs).lower

    def __str__(self) -> str:
        # Rounded down, so that the claim is never more than what was proved.
        return f"{self.hits} of {self.runs} runs (at least {math.floor(self.lower * 100)}%)"


def hits_needed(rate: float, runs: int) -> int:
    """The fewest hits in `runs` whose lower bound reaches `rate`; over `runs` if none does."""
    return bisect_left(range(runs + 1), True, key=lambda hits: _at_least(hits, runs, rate) <= ALPHA)


def _at_least(hits: int, runs: int, rate: float) -> float:
    """The chance of `hits` or more in `runs`."""
    hit, miss, orders = math.log(rate), math.log1p(-rate), math.lgamma(runs + 1)
    return math.fsum(
        math.exp(
            orders - math.lgamma(k + 1) - math.lgamma(runs - k + 1) + k * hit + (runs - k) * miss
        )
        for k in range(hits, runs + 1)
    )
