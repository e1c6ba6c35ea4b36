"""Proof that the small held-out tasks can be solved. Do not read this while tuning a strategy."""

from __future__ import annotations

from typing import Any

from benchmarks.search.tasks import TASKS
from breakplay.adapters import open_game
from breakplay.exploits.play.player import Player
from breakplay.exploits.play.trial import trial_of
from breakplay.recipes import Sequence

RUNS, LEAST_RATE = 500, 0.9

_HOP = [[0, 0, 1, 1]] + [[0, 0, 0, 1]] * 3 + [[0, 0, 0, 0]]
_RIGHT, _LEFT, _STRAIGHT = ([1], [1, 1]), ([-1], [1, 1]), ([0], [1, 0])
_SNAKE = [_LEFT] * 4 + [_STRAIGHT] + [_RIGHT] * 4 + [_STRAIGHT]

REFERENCES: dict[str, list[Any]] = {
    "tower": [[0, 1, 0, 1]] * 14 + [[1, 0, 0, 1]] * 18 + _HOP * 6,
    "lift": [
        *[[1, 0]] * 4,
        [0, 1],
        *[[2, 0]] * 4,
        *([2, 2], [2, 0], [2, 3], [0, 4], [1, 0], [1, 2], [0, 0], [0, 2], [2, 0], [2, 5]),
        *[[0, 0]] * 8,
    ],
    "rally": [_STRAIGHT] * 4 + [_RIGHT] * 2 + [_STRAIGHT] + _SNAKE * 4,
    "minigrid": [2, 2, 2, 1] * 7,
}


def reference_rate(name: str) -> float:
    spec = TASKS[name].spec()
    player = Player(open_game(spec), spec)
    recipe = Sequence.of(REFERENCES[name], player.controls)
    return sum(player.play(trial_of(recipe, seed)).hit for seed in range(RUNS)) / RUNS
