"""The strategies in the benchmark, by name."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from breakplay.exploits.search import STRATEGIES, Problem, Strategy

RIVALS = ("paper", "random", "hypothesis", "deap")
NAMES = ("default", *RIVALS)


def make_strategy(name: str, problem: Problem, settings: Mapping[str, Any]) -> Strategy:
    """Libraries are imported here, so that a strategy runs without those of the others."""
    if name == "paper":
        from benchmarks.search.rivals.paper import GuidedPaperSearch

        return GuidedPaperSearch(problem, **settings)
    if name == "hypothesis":
        from benchmarks.search.rivals.targeted import HypothesisSearch

        return HypothesisSearch(problem, **settings)
    if name == "deap":
        from benchmarks.search.rivals.genetic import DeapSearch

        return DeapSearch(problem, **settings)
    return STRATEGIES[name](problem, **settings)
