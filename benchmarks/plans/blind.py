"""What `sees = "all"` costs on the blind benchmark, whose tasks a sequence can solve."""

from __future__ import annotations

import argparse
from dataclasses import replace
from statistics import geometric_mean, median

from benchmarks.plans.measure import hunt
from benchmarks.search.tasks import TASKS
from breakplay.spec.model import PlayerTable


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.plans.blind", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    seeds, ratios = range(options.seeds), []
    print("| task | blind | seeing | ratio |\n|---|--:|--:|--:|")
    for task in (TASKS[name] for name in options.only):
        specs = task.spec(), replace(task.spec(), player=PlayerTable(sees="all"))
        blind, seeing = (
            median(hunt(spec, seed, task.budget)[0] or task.budget for seed in seeds)
            for spec in specs
        )
        if min(blind, seeing) < task.budget:
            ratios.append(seeing / blind)
        print(f"| {task.name} | {blind:,.0f} | {seeing:,.0f} | {seeing / blind:.2f} |", flush=True)
    print(f"Geometric mean, over the tasks that either solves: {geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
