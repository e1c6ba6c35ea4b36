"""How often play without a plan scores."""

from __future__ import annotations

import numpy as np

from benchmarks.soccer.setting import goals, keep, scores, show
from breakplay.bundled.soccer import Soccer
from breakplay.bundled.soccer.control import ACTIONS
from breakplay.bundled.soccer.tactics import TACTICS
from breakplay.core import Controls
from breakplay.recipes.holds import held_inputs

STEPS = 120
_RIGHT, _SHOOT = ACTIONS.index("RIGHT"), ACTIONS.index("SHOOT")


def random_play(game: Soccer, runs: int, held: bool) -> float:
    controls, rng = Controls(game.action_space), np.random.default_rng(0)
    hits = 0
    for seed in range(runs):
        inputs = held_inputs(controls, rng, STEPS) if held else controls.sample(rng, STEPS)
        hits += scores(game, seed, controls.actions(inputs))
    return hits / runs


def straight_run(game: Soccer, runs: int) -> float:
    """The rate with the best moment to shoot, from out of range to the goal line."""
    plays = ([_RIGHT] * steps + [_SHOOT] * 30 for steps in range(18, 52))
    return max(goals(game, actions, runs) for actions in plays) / runs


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
