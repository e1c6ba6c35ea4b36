"""Rates a minute, with intervals that do not take the episodes of one match to be independent."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

ENOUGH_MATCHES = 5
"""With this many, a whole match is the unit. With fewer, a block of time is."""
_BLOCK_SECONDS = (60.0, 30.0, 20.0)
"""The least length of a block: the first of these that gives enough. A minute is several lives."""
_MOST_BLOCKS = 8
"""To a match. Longer blocks depend less on each other."""
_FEWEST_UNITS = 3
_POWER = 0.84  # The normal deviate for a chance of 80%.


class Series(NamedTuple):
    """What was gained in one span of one match."""

    match: int
    """The same for a match and its copies, which then count as one."""
    start: float
    end: float
    gains: Iterable[tuple[float, float]]
    """Each one's time and size."""


@dataclass(frozen=True)
class Estimate:
    """A rate a minute, with a 95% interval if there is enough play for one."""

    value: float
    low: float | None
    high: float | None
    by: Literal["match", "block"]
    """The unit. By match, the interval generalises to other matches; by block, it does not."""
    units: int


def estimate(series: Sequence[Series]) -> Estimate:
    lengths = {one.match: one.end - one.start for one in series}.values()
    whole = len(lengths) >= ENOUGH_MATCHES
    enough = (s for s in _BLOCK_SECONDS if sum(_blocks(n, s) for n in lengths) > _FEWEST_UNITS)
    least = next(enough, _BLOCK_SECONDS[-1])
    gained: dict[tuple[int, int], float] = defaultdict(float)
    minutes: dict[tuple[int, int], float] = defaultdict(float)
    for match, start, end, gains in series:
        blocks = 1 if whole else _blocks(end - start, least)
        for block in range(blocks):
            minutes[match, block] += (end - start) / blocks / 60
        for time, size in gains:
            gained[match, min(blocks - 1, int((time - start) / (end - start) * blocks))] += size
    total, length, count = math.fsum(gained.values()), math.fsum(minutes.values()), len(minutes)
    value = total / length
    by: Literal["match", "block"] = "match" if whole else "block"
    if count < _FEWEST_UNITS:
        return Estimate(value, None, None, by, count)
    # The jackknife, which keeps its coverage where units are few and of unequal length.
    without = [(total - gained[unit]) / (length - own) for unit, own in minutes.items()]
    variance = math.fsum((other - value) ** 2 for other in without) * (count - 1) / count
    margin = student(count - 1) * math.sqrt(variance)
    return Estimate(value, value - margin, value + margin, by, count)


def growth_needed(lead: Estimate) -> float | None:
    """How many times as much play would, four times in five, show a lead of this size."""
    if lead.high is None or not lead.value:
        return None
    error, growth = (lead.high - lead.value) / student(lead.units - 1), 1.0
    for _ in range(4):  # More units narrow Student's t as well.
        units = min(math.ceil(lead.units * max(growth, 1)), 200)
        growth = ((student(units - 1) + _POWER) * error / lead.value) ** 2
    return growth


def _blocks(seconds: float, least: float) -> int:
    return max(1, min(_MOST_BLOCKS, int(seconds / least)))


def student(freedom: int) -> float:
    """The t that 95% of Student's distribution lies within. SciPy takes a second to import."""
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        angle = (low + high) / 2
        low, high = (angle, high) if _within(angle, freedom) < 0.95 else (low, angle)
    return round(math.sqrt(freedom) * math.tan(low), 6)


def _within(angle: float, freedom: int) -> float:
    """The mass within sqrt(freedom) tan(angle), by the finite series for a whole `freedom`."""
    odd, cos = freedom % 2, math.cos(angle)
    total, term = 0.0, cos if odd else 1.0
    for power in range(odd, freedom - 1, 2):
        total += term
        term *= cos * cos * (power + 1) / (power + 2)
    total *= math.sin(angle)
    return (angle + total) * 2 / math.pi if odd else total
