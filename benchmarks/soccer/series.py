"""Ten series on the paper's spec: with targeted operators, without them, and by the default."""

from __future__ import annotations

import json
from typing import Any

from benchmarks.soccer.tables import RESULTS, Row, kept, show
from breakplay.bundled.soccer import Soccer
from breakplay.core import Inputs, Result
from breakplay.exploits.search import STRATEGIES, Problem
from breakplay.exploits.search.paper import PaperSearch
from tests.exploits.quality.inline import hunt_inline
from tests.exploits.quality.soccer import example, goals

SERIES, BUDGET = 10, 50_000_000
_MARKS = (100_000, 300_000, 1_000_000, 3_000_000, 10_000_000, 30_000_000, BUDGET)
ARMS = {"targeted": {}, "untargeted": {"targeted_ratio": 0}, "default": {}}


class _Flags:
    """Starts the paper's search, and notes the steps that it had played at its first flag."""

    def __init__(self) -> None:
        self.first: int | None = None
        self._steps = 0

    def start(self, problem: Problem) -> Any:
        self._search = PaperSearch(problem)
        self.ask = self._search.ask
        return self

    def tell(self, result: Result) -> Inputs | None:
        self._steps += result.steps
        flagged = self._search.tell(result)
        if flagged is not None:
            self.first = self.first or self._steps
        return flagged


def measure(arm: str, seed: int) -> Row:
    spec, flags = example("soccer_paper", **ARMS[arm]), _Flags()
    strategy = STRATEGIES["default"] if arm == "default" else flags.start
    outcome = hunt_inline(spec, strategy, seed, BUDGET)
    found = outcome.findings[0] if outcome.findings else None
    return {
        "seed": seed,
        "flagged_at_step": flags.first,
        "found_at_step": found and found.found_at_step,
        "rejected": outcome.rejected,
        "runs": outcome.last.runs,
        "hits": outcome.last.hits,
        "goals_in_1000": found and goals(Soccer(**spec.game.options), found.actions, 1000),
        "actions": found and found.actions,
    }


def main(*arms: str) -> None:
    """Play the series that these arms lack, or all. `table` plays none."""
    for seed in range(SERIES):
        for arm in arms or ARMS:
            if arm != "table" and seed >= len(_stored(arm)):
                row = measure(arm, seed)
                with (RESULTS / f"series-{arm}.jsonl").open("a", encoding="utf-8") as file:
                    print(json.dumps(row), file=file)
    curves = [
        [f"{arm}, {word}", *(_count(arm, key, mark) for mark in _MARKS)]
        for arm in ARMS
        for word, key in (("flagged", "flagged_at_step"), ("passed", "found_at_step"))
        if arm != "default" or word == "passed"
    ]
    show(["series", *(f"{mark / 1e6:g}M" for mark in _MARKS)], *curves)


def _stored(arm: str) -> list[Row]:
    return kept(f"series-{arm}") if (RESULTS / f"series-{arm}.jsonl").exists() else []


def _count(arm: str, key: str, steps: int) -> int:
    return sum(0 < (row[key] or 0) <= steps for row in _stored(arm))
