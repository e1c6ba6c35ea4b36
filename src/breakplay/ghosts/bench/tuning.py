"""The search for an agent's best parameters."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from breakplay.ghosts.agents.choice import Choice, Range
from breakplay.ghosts.bench import searching
from breakplay.ghosts.bench.results import Span, Trial
from breakplay.ghosts.bench.testing import Tester

_BATCH = 32
"""Points of a grid that are played at a time. Only their totals are kept."""


def search(
    tester: Tester,
    choice: Choice,
    ranges: Mapping[str, Range],
    spans: Sequence[Span],
    seeds: Sequence[int],
    objective: str,
    *,
    points: int,
    trials: int | None,
) -> list[Trial]:
    """With `trials` Optuna proposes them, and without, a grid of `points` a side.

    Every trial gets the same spawn seeds, so that luck tells them apart as little as it can.
    """
    tried: list[Trial] = []

    def evaluate(proposed: Sequence[searching.Values]) -> list[float]:
        choices = [replace(choice, values={**choice.values, **values}) for values in proposed]
        if not tried and not choice.bundled:  # Find out now, not after the whole search.
            tester.sides(choices[:1], spans[:1], seeds[:1])
        sides = tester.sides(choices, spans, seeds, twice=False)
        tried.extend(
            Trial(values, side.rate(objective).value, side.kills, side.deaths)
            for values, side in zip(proposed, sides, strict=True)
        )
        return [trial.value for trial in tried[-len(proposed) :]]

    grid = [] if trials else searching.grid(ranges, points)
    tester.expected += (trials or len(grid)) * len(spans) * len(seeds)
    if trials:
        searching.optimise(ranges, trials, seeds[0], evaluate)
    for start in range(0, len(grid), _BATCH):
        evaluate(grid[start : start + _BATCH])
    return tried
