"""What a player does in a run. Only emitters may look inside a recipe."""

from __future__ import annotations

from dataclasses import astuple
from typing import Any

import numpy as np

from breakplay.core import InputLimits, Recipe
from breakplay.recipes.plans import Plan, Rule, Stage
from breakplay.recipes.sequence import Sequence

__all__ = ["Plan", "Sequence", "recipe_from_data", "recipe_to_data"]


def recipe_to_data(value: object) -> dict[str, Any] | None:
    """A recipe as a JSON object whose one key names its kind; or None for anything else."""
    if isinstance(value, Plan):
        return {"plan": [value.stages, value.steps, astuple(value.limits), value.jitter_seed]}
    return {"array": value.rows.tolist()} if isinstance(value, Sequence) else None


def recipe_from_data(kind: str, content: Any) -> Recipe:
    if kind == "array":
        return Sequence(np.array(content, np.float64))
    if kind != "plan":
        raise KeyError(kind)
    listed, steps, limits, seed = content
    stages = tuple(
        Stage(tuple(Rule(test, tuple(move)) for test, move in rules), tuple(otherwise), *ends)
        for rules, otherwise, *ends in listed
    )
    return Plan(stages, steps, InputLimits(*limits), seed)
