"""How often the bench's 95% interval holds the true difference, in simulated matches."""

from __future__ import annotations

import numpy as np

from breakplay.ghosts.bench.intervals import ENOUGH_MATCHES, Series, estimate

_EPISODES = 10
"""A minute."""
_LEAD = 0.1
"""The true mean of an episode's gain."""
_SPELL = 20
"""Seconds for which a spell of good or bad luck lasts."""


def coverage(matches: int, minutes: float, trials: int) -> tuple[float, float]:
    """That of the bench's interval, and of one that takes episodes to be independent.

    Matches last `minutes`, give or take half, and luck comes in spells. Where the interval is by
    match, each also has a lead of its own; by block, it makes no claim about other matches.
    """
    dice, ours, naive = np.random.default_rng(matches), 0, 0
    for _ in range(trials):
        series, every = [], []
        for match in range(matches):
            seconds = max(60, dice.uniform(30, 90) * minutes)
            times = dice.uniform(0, seconds, 1 + dice.poisson(seconds / 60 * _EPISODES - 1))
            spells = dice.uniform(-0.9, 0.9, 40)[
                ((times + dice.uniform(0, _SPELL)) // _SPELL).astype(int)
            ]
            own = dice.normal(0, 0.2) if matches >= ENOUGH_MATCHES else 0
            gains = _LEAD + own + spells + dice.choice([-0.5, 0.5], len(times))
            series.append(Series(match, 0, seconds, list(zip(times, gains, strict=True))))
            every += gains.tolist()
        found = estimate(series)
        ours += found.low <= _LEAD * _EPISODES <= found.high
        naive += abs(np.mean(every) - _LEAD) <= 1.96 * np.std(every) / np.sqrt(len(every))
    return ours / trials, naive / trials
