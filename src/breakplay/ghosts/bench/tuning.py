"""The search for an agent's best parameters."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from breakplay.ghosts.agents.choice import Choice, Range
from breakplay.ghosts.bench import searching
from breakplay.ghosts.bench.results import Candidate
from breakplay.ghosts.bench.runner import Runner
from breakplay.ghosts.bench.scenario import Span

_BATCH = 32
"""Points of a grid that are played at a time. Only their totals are kept."""


def search(
    runner: Runner,
    choice: Choice,
    ranges: Mapping[str, Range],
    spans: Sequence[Span],
    seeds: Sequence[int],
    objective: str,
    *,
    points: int,
    trials: int | None,
) -> list[Candidate]:
    """With `trials` Optuna proposes them, and without, a grid of `points` a side.

    Every trial gets the same spawn seeds, so that luck tells them apart as little as it can.
    """
    tried: list[Candidate] = []

    def evaluate(proposed: Sequence[searching.Values]) -> list[float]:
        choices = [replace(choice, values={**choice.values, **values}) for values in proposed]
        if not tried and not choice.bundled:  # Find out now, not after the whole search.
            runner.scorecards(choices[:1], spans[:1], seeds[:1])
        scorecards = runner.scorecards(choices, spans, seeds, twice=False)
        tried.extend(
            Candidate(values, card.rate(objective).value, card.kills, card.deaths)
            for values, card in zip(proposed, scorecards, strict=True)
        )
        return [trial.value for trial in tried[-len(proposed) :]]

    grid = [] if trials else searching.grid(ranges, points)
    runner.expected += (trials or len(grid)) * len(spans) * len(seeds)
    if trials:
        searching.optimise(ranges, trials, seeds[0], evaluate)
    for start in range(0, len(grid), _BATCH):
        evaluate(grid[start : start + _BATCH])
    return tried
