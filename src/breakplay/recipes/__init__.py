"""What a player does in a run. Only emitters may look inside a recipe."""

from __future__ import annotations

from typing import Any

import numpy as np

from breakplay.core import Recipe
from breakplay.recipes.sequence import Sequence

__all__ = ["Sequence", "recipe_from_data", "recipe_to_data"]


def recipe_to_data(value: object) -> dict[str, Any] | None:
    """A recipe as a JSON object whose one key names its kind; or None for anything else."""
    return {"array": value.rows.tolist()} if isinstance(value, Sequence) else None


def recipe_from_data(kind: str, content: Any) -> Recipe:
    if kind != "array":
        raise KeyError(kind)
    return Sequence(np.array(content, np.float64))
