"""Hunt a task in full, and play the shrunk finding in the stock environment through `player()`."""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

import gymnasium

from benchmarks.plans.tasks import TASKS
from breakplay import load_finding, run_hunt
from breakplay.report.terminal import hunt_text

_RUNS = 100
_STOCK = {
    "flappy_bird": ("flappy_bird_gymnasium:FlappyBird-v0", {"use_lidar": False}, 5),
    "pong": ("ale_py:ALE/Pong-v5", {"obs_type": "ram"}, 2),
    "boxing": ("ale_py:ALE/Boxing-v5", {"obs_type": "ram"}, 10),
    "breakout": ("ale_py:ALE/Breakout-v5", {"obs_type": "ram"}, 5),
}


def stock_hits(task: str, file: Path) -> int:
    name, options, goal = _STOCK[task]
    env, finding, hits = gymnasium.make(name, **options), load_finding(file), 0
    for seed in range(_RUNS):
        act, (obs, info), reward, score = finding.player(), env.reset(seed=seed), 0.0, 0.0
        lives = info.get("lives")
        while (action := act({**info, "obs": obs, "ram": obs}, reward)) is not None:
            obs, reward, done, _, info = env.step(action)
            score = info.get("score", score + reward)
            if (
                score >= goal
                or done
                or info.get("lives") != lives
                or (task == "pong" and reward < 0)
            ):
                break
        hits += score >= goal
    return hits


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.plans.stock", description=__doc__)
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", help="a folder in which to keep the hunt")
    options = parser.parse_args()
    task = TASKS[options.task]
    with tempfile.TemporaryDirectory() as folder:
        outcome = run_hunt(
            task.spec(), out=options.out or folder, seed=options.seed, budget=task.budget, workers=1
        )
        print(hunt_text(outcome))
        for finding in outcome.findings:
            print(f"Confirmed after {finding.found_at_step:,} steps.")
            if task.name in _STOCK:
                print(f"Stock Gymnasium: {stock_hits(task.name, finding.file)} of {_RUNS} runs")


if __name__ == "__main__":
    main()
