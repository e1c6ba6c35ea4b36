"""Exact binomial bounds, without SciPy, which takes over a second to import."""

from __future__ import annotations

import math
from dataclasses import dataclass

ALPHA = 0.05


@dataclass(frozen=True)
class Rate:
    """`hits` of `runs`, with exact (Clopper-Pearson) one-sided 95% bounds."""

    hits: int
    runs: int
    proved: float | None = None
    """The lower bound, if a sequential test chose the number of runs. The others need it fixed."""

    def __add__(self, other: Rate) -> Rate:
        return Rate(self.hits + other.hits, self.runs + other.runs)

    @property
    def share(self) -> float:
        return self.hits / self.runs if self.runs else 0.0

    @property
    def lower(self) -> float:
        if self.proved is not None:
            return self.proved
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
        return f"{self.hits} of {self.runs} runs (at least {math.floor(self.lower * 100 + 1e-9)}%)"


def chance_of_lead(first: Rate, second: Rate) -> float:
    """Fisher's exact test: the chance that `first` would be this far ahead at equal rates."""
    hits = first.hits + second.hits
    ways = sum(
        math.comb(first.runs, own) * math.comb(second.runs, hits - own)
        for own in range(first.hits, min(first.runs, hits) + 1)
    )
    return ways / math.comb(first.runs + second.runs, hits)


def _at_least(hits: int, runs: int, rate: float) -> float:
    """The chance of `hits` or more in `runs`."""
    hit, miss, orders = math.log(rate), math.log1p(-rate), math.lgamma(runs + 1)
    return math.fsum(
        math.exp(
            orders - math.lgamma(k + 1) - math.lgamma(runs - k + 1) + k * hit + (runs - k) * miss
        )
        for k in range(hits, runs + 1)
    )
