"""What a round trip for each step costs: a plan's speed, beside that of its inputs as a list."""

from __future__ import annotations

import argparse
import contextlib
import time
from pathlib import Path

from breakplay import load_spec
from breakplay.adapters import open_game
from breakplay.exploits.play import Player, trial_of
from breakplay.recipes.plans import Plan, Rule, Stage

_EXAMPLES = Path(__file__).parents[2] / "examples"
_SPECS = [_EXAMPLES / "godot" / "high_wall.toml", _EXAMPLES / "browser" / "vault.toml"]


def speeds(player: Player, runs: int) -> tuple[float, float]:
    """Steps a second of sequences and of plans, with their resets."""
    low, high = (tuple(row.tolist()) for row in (player.controls.low, player.controls.high))
    plan = Plan((Stage((Rule("step % 16 < 8", low),), high),), player.spec.target.steps)
    steps, seconds = 0, [0.0, 0.0]
    player.play(trial_of(plan, 0))
    for seed in range(runs):
        began = time.perf_counter()
        watched = player.play(trial_of(plan, seed))
        middle = time.perf_counter()
        blind = player.play(trial_of(watched.played, seed))
        seconds = [seconds[0] + time.perf_counter() - middle, seconds[1] + middle - began]
        steps += blind.steps
    return steps / seconds[0], steps / seconds[1]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.plans.trips", description=__doc__)
    parser.add_argument("specs", nargs="*", type=Path, default=_SPECS)
    parser.add_argument("--runs", type=int, default=30)
    options = parser.parse_args()
    print("| steps a second | sequence | plan | added to a step |\n|---|--:|--:|--:|")
    for spec in map(load_spec, options.specs):
        with contextlib.closing(open_game(spec)) as game:
            blind, watched = speeds(Player(game, spec), options.runs)
        added = 1000 / watched - 1000 / blind
        print(f"| {spec.name} | {blind:,.0f} | {watched:,.0f} | {added:.2f} ms |")


if __name__ == "__main__":
    main()
