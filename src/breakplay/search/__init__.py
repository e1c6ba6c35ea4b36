"""Strategies that propose sequences and are told results by id."""

from collections.abc import Callable

from breakplay.search.baseline import RandomSearch
from breakplay.search.default import DefaultSearch
from breakplay.search.paper import PaperSearch
from breakplay.search.protocol import Problem, Result, Strategy, Trial

STRATEGIES: dict[str, Callable[[Problem], Strategy]] = {
    "default": DefaultSearch,
    "paper": PaperSearch,
    "random": RandomSearch,
}

__all__ = ["STRATEGIES", "DefaultSearch", "Problem", "Result", "Strategy", "Trial"]
