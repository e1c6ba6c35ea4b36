"""The formulas and operators of Chan et al. 2004, section III. Positions count from 1."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from breakplay.game import Controls, Inputs
from breakplay.search.protocol import Result


class Fit(NamedTuple):
    """Lower is better.

    The paper's sum ranks hits first only if `near_goal` is much larger than the length. Counting
    misses first gives the same order where it is, and keeps hits first where it is not.
    """

    misses: int
    total: float


def near_goal(result: Result, steps: int, max_penalty: float | None) -> NDArray[np.float64]:
    """`near_goal` at each of the paper's m steps, also for a run that ended early.

    Unplayed steps and steps without a value cost `max_penalty`, or else the run's worst value,
    so that ending early is never a gain. With no value at all, every step costs 1.
    """
    known = np.isfinite(result.near)
    if max_penalty is None:
        max_penalty = float(result.near[known].max()) if known.any() else 1.0
    values = np.full(steps, float(max_penalty))
    np.copyto(values[: result.steps], result.near, where=known)
    return values


def single_fit(result: Result, steps: int, max_penalty: float | None = None) -> float:
    """The first step at which the run is unwanted, or else the sum of `near_goal`."""
    return result.steps if result.hit else float(near_goal(result, steps, max_penalty).sum())


def fit(results: Sequence[Result], steps: int, max_penalty: float | None = None) -> Fit:
    """The sum of `single_fit` over the k runs, behind the number of misses."""
    total = sum(single_fit(result, steps, max_penalty) for result in results)
    return Fit(sum(not result.hit for result in results), total)


def upset(result: Result, lose_goal: float | None, from_zero: bool = False) -> int | None:
    """The first position j at which `near_goal` rose by `lose_goal` or more.

    `from_zero` ignores the value before, as the paper's case study does. Without `lose_goal`,
    it is the step at which the run was lost: abandoned, or ended by the game.
    """
    if lose_goal is None:
        return result.steps if result.ending in ("abandoned", "done") else None
    before = 0.0 if from_zero else np.concatenate(([np.nan], result.near[:-1]))
    found = (result.near >= before + lose_goal).nonzero()[0]
    return int(found[0]) + 1 if len(found) else None


def targeted_position(j: int, reach: int, rng: np.random.Generator) -> int:
    """A position from j - reach to j - 1, and at least 1."""
    return int(rng.integers(max(1, j - reach), max(1, j - 1) + 1))


def crossover(a: Inputs, b: Inputs, i: int) -> Inputs:
    """(a_1 .. a_i, b_i+1 .. b_m)"""
    return np.concatenate((a[:i], b[i:]))


def mutation(a: Inputs, i: int, controls: Controls, rng: np.random.Generator) -> Inputs:
    """`a` with another action at position i. An action's parameters are drawn with it."""
    child = a.copy()
    while np.array_equal(child[i - 1], a[i - 1]) and np.any(controls.low < controls.high):
        child[i - 1] = controls.sample(rng, 1)[0]
    return child
