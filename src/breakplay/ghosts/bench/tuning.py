"""The search for an agent's best parameters."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from breakplay.errors import BreakplayError, missing_extra
from breakplay.ghosts.agents.choice import Choice, Range, Value
from breakplay.ghosts.bench.results import Candidate
from breakplay.ghosts.bench.runner import Runner
from breakplay.ghosts.bench.scenario import Span

Values = dict[str, Value]
Evaluate = Callable[[Sequence[Values]], Sequence[float]]

MOST_TRIALS = 10_000
_OPTUNA_BATCH = 4
"""Trials asked for at once. It is fixed, so that the number of workers changes nothing."""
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

    def evaluate(proposed: Sequence[Values]) -> list[float]:
        choices = [replace(choice, values={**choice.values, **values}) for values in proposed]
        if not tried and not choice.bundled:  # Find out now, not after the whole search.
            runner.scorecards(choices[:1], spans[:1], seeds[:1])
        scorecards = runner.scorecards(choices, spans, seeds, twice=False)
        tried.extend(
            Candidate(values, card.rate(objective).value, card.kills, card.deaths)
            for values, card in zip(proposed, scorecards, strict=True)
        )
        return [trial.value for trial in tried[-len(proposed) :]]

    grid = [] if trials else grid_points(ranges, points)
    runner.expected += (trials or len(grid)) * len(spans) * len(seeds)
    if trials:
        _optimise(ranges, trials, seeds[0], evaluate)
    for start in range(0, len(grid), _BATCH):
        evaluate(grid[start : start + _BATCH])
    return tried


def grid_points(ranges: Mapping[str, Range], points: int) -> list[Values]:
    axes = [_axis(span, points) for span in ranges.values()]
    if (size := math.prod(map(len, axes))) > MOST_TRIALS:
        raise BreakplayError(
            f"That grid has {size:,} points, and the limit is {MOST_TRIALS:,}. Use a smaller "
            "--grid, fix a parameter with --set, or search with --trials."
        )
    return [dict(zip(ranges, values, strict=True)) for values in product(*axes)]


def _axis(span: Range, points: int) -> list[Value]:
    if isinstance(span, list):
        return span
    low, high = span
    values = [_rounded(low + (high - low) * n / (points - 1), span) for n in range(1, points - 1)]
    values = [float(low), *values, float(high)]
    return list(dict.fromkeys(map(round, values) if _whole(span) else values))


def _whole(span: tuple[float, float]) -> bool:
    return all(type(end) is int for end in span)


def need_optuna() -> Any:
    try:
        import optuna
    except ImportError:
        raise missing_extra("A search with --trials, unlike one with --grid,", "tune") from None
    return optuna


def _optimise(ranges: Mapping[str, Range], trials: int, seed: int, evaluate: Evaluate) -> None:
    optuna = need_optuna()
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        sampler = optuna.samplers.TPESampler(seed=seed % 2**32)
        study = optuna.create_study(direction="maximize", sampler=sampler)
        for done in range(0, trials, _OPTUNA_BATCH):
            asked = [study.ask() for _ in range(min(_OPTUNA_BATCH, trials - done))]
            proposed = [{n: _suggest(trial, n, s) for n, s in ranges.items()} for trial in asked]
            for trial, value in zip(asked, evaluate(proposed), strict=True):
                study.tell(trial, value)
    finally:
        optuna.logging.set_verbosity(verbosity)


def _suggest(trial: Any, name: str, span: Range) -> Value:
    if isinstance(span, list):
        return span[int(trial.suggest_categorical(name, range(len(span))))]
    if _whole(span):
        return int(trial.suggest_int(name, *span))
    return _rounded(trial.suggest_float(name, *span), span)


def _rounded(value: float, span: tuple[float, float]) -> float:
    """To a thousandth of the range or finer: a value that can be typed again."""
    digits = 3 - math.floor(math.log10(span[1] - span[0]))
    return float(min(max(round(value, digits), span[0]), span[1]))
