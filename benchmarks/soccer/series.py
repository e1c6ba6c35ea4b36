"""Ten series on the paper's spec: with targeted operators, without them, and by the default."""

from __future__ import annotations

import math
from collections.abc import Iterator
from statistics import median

from benchmarks.soccer.tables import RESULTS, Row, keep, kept, show
from breakplay.bundled.soccer import Soccer
from breakplay.exploits.search import STRATEGIES
from tests.exploits.quality.inline import hunt_inline
from tests.exploits.quality.soccer import example, goals

SERIES, BUDGET = 10, 1_000_000
ARMS = {
    "targeted": ("paper", {}),
    "untargeted": ("paper", {"targeted_ratio": 0}),
    "default": ("default", {}),
}


def measure(arm: str) -> Iterator[Row]:
    strategy, search = ARMS[arm]
    spec = example("soccer_paper", **search)
    game = Soccer(**spec.game.options)
    for seed in range(SERIES):
        outcome = hunt_inline(spec, STRATEGIES[strategy], seed, BUDGET)
        found = outcome.findings[0] if outcome.findings else None
        yield {
            "seed": seed,
            "found_at_step": found and found.found_at_step,
            "rejected": outcome.rejected,
            "runs": outcome.last.runs,
            "hits": outcome.last.hits,
            "nearest": outcome.last.nearest,
            "goals_in_1000": found and goals(game, found.actions, 1000),
            "actions": found and found.actions,
        }


def main(*arms: str) -> None:
    """Run these arms, or all. `table` runs none, and prints the stored results."""
    for arm in arms or ARMS:
        if arm != "table":
            keep(f"series-{arm}", measure(arm))
    head = ["arm", "scored once", "passed", "flagged", "rejected", "median steps", "steps to pass"]
    stored = [arm for arm in ARMS if (RESULTS / f"series-{arm}.jsonl").exists()]
    show(head, *(_summary(arm, kept(f"series-{arm}")) for arm in stored))


def _summary(arm: str, rows: list[Row]) -> list[object]:
    passed = sorted(row["found_at_step"] for row in rows if row["found_at_step"])
    rejected = sum(row["rejected"] for row in rows)
    middle = median(row["found_at_step"] or math.inf for row in rows)
    return [
        arm,
        f"{sum(row['hits'] > 0 for row in rows)} of {len(rows)}",
        f"{len(passed)} of {len(rows)}",
        len(passed) + rejected,
        rejected,
        f"{middle / 1000:,.0f}k" if middle < math.inf else f"over {BUDGET / 1000:,.0f}k",
        ", ".join(f"{steps / 1000:,.0f}k" for steps in passed),
    ]
