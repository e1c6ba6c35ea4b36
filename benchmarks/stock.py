"""Hunt an Atari task, then play the finding in stock Gymnasium, with none of breakplay."""

from __future__ import annotations

import argparse
import tempfile

import gymnasium

from benchmarks.search.tasks import TASKS
from breakplay import run_hunt

_GOALS = {"ice_hockey_2": ("IceHockey", 2), "pong_2": ("Pong", 2), "boxing_10": ("Boxing", 10)}
_RUNS = 100


def stock_hits(task: str, actions: list[int]) -> int:
    name, goal = _GOALS[task]
    strict = TASKS[task].spec().target.abandon is not None
    env, hits = gymnasium.make(f"ale_py:ALE/{name}-v5"), 0
    for seed in range(_RUNS):
        env.reset(seed=seed)
        score = 0.0
        for action in actions:
            reward = float(env.step(action)[1])
            score += reward
            if score >= goal or (strict and reward < 0):
                break
        hits += score >= goal
    return hits


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.stock", description=__doc__)
    parser.add_argument("task", choices=_GOALS)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as out:
        outcome = run_hunt(TASKS[options.task].spec(), out=out, seed=options.seed, budget=10**6)
    if not outcome.findings:
        raise SystemExit("Unsolved in a million steps.")
    finding = outcome.findings[0]
    print(f"Confirmed after {finding.found_at_step:,} steps: {finding.rate}")
    print(f"Stock Gymnasium: {stock_hits(options.task, finding.actions)} of {_RUNS} runs")


if __name__ == "__main__":
    main()
