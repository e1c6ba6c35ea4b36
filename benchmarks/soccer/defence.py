"""How often play without a plan scores."""

from __future__ import annotations

from benchmarks.soccer.tables import keep, show
from breakplay.bundled.soccer import Soccer
from breakplay.bundled.soccer.tactics import TACTICS
from tests.exploits.quality.soccer import random_play, straight_run


def main() -> None:
    games = {tactic: Soccer(tactic=tactic) for tactic in TACTICS}
    rows = keep(
        "defence",
        (
            {
                "tactic": tactic,
                "random": random_play(game, 2000, held=False),
                "random, held": random_play(game, 2000, held=True),
                "run and shoot": straight_run(game, 300),
            }
            for tactic, game in games.items()
        ),
    )
    cells = ([v if isinstance(v, str) else f"{v:.2%}" for v in row.values()] for row in rows)
    show(list(rows[0]), *cells)
