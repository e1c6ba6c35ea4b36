"""The default strategy against each tactic, and what each fix does to the recipes it finds."""

from __future__ import annotations

from collections.abc import Iterator

from benchmarks.soccer.tables import Row, keep, kept, show
from breakplay.bundled.soccer import Soccer
from breakplay.bundled.soccer.game import FIXES
from breakplay.bundled.soccer.tactics import TACTICS
from breakplay.exploits.search import STRATEGIES
from tests.exploits.quality.inline import hunt_inline
from tests.exploits.quality.soccer import example, goals, play

BUDGET, RUNS = 1_000_000, 500
HUNTS = [("soccer", tactic, seed) for tactic in TACTICS for seed in range(3)]
HUNTS += [("soccer_chase", "pressing", seed) for seed in range(2)]
WEAKNESSES = {"feint": "keeper_down", "eased": "defender_easing"}


def used(game: Soccer, actions: list[int]) -> list[str]:
    """The weaknesses that show in most of a recipe's runs."""
    runs = [[state for state, _ in play(game, seed, actions)] for seed in range(50)]
    return [
        name
        for name, value in WEAKNESSES.items()
        if 2 * sum(any(state[value] for state in run) for run in runs) > len(runs)
    ]


def measure() -> Iterator[Row]:
    for name, tactic, seed in HUNTS:
        outcome = hunt_inline(example(name, tactic), STRATEGIES["default"], seed, BUDGET)
        row: Row = {"spec": name, "tactic": tactic, "seed": seed, "found_at_step": None}
        for found in outcome.findings:
            game, actions = Soccer(tactic=tactic), found.actions
            rates = {"as is": goals(game, actions, RUNS) / RUNS}
            for fix in FIXES:
                rates[fix] = goals(Soccer(tactic=tactic, **{fix: True}), actions, RUNS) / RUNS
            row |= {
                "found_at_step": found.found_at_step,
                "used": used(game, actions),
                "rates": rates,
                "actions": actions,
            }
        yield row


def main(*only: str) -> None:
    """`table` prints the stored results."""
    rows = kept("recipes") if only == ("table",) else keep("recipes", measure())
    show(["spec", "tactic", "seed", "steps", "uses", "as is", *FIXES], *map(_cells, rows))


def _cells(row: Row) -> list[object]:
    cells = [row["spec"], row["tactic"], row["seed"]]
    if not row["found_at_step"]:
        return [*cells, "none found", *[""] * (2 + len(FIXES))]
    cells += [f"{row['found_at_step'] / 1000:,.0f}k", ", ".join(row["used"]) or "neither"]
    return cells + [f"{rate:.0%}" for rate in row["rates"].values()]
