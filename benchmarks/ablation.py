"""What each part of the default strategy is worth: game steps without it, over steps with it."""

from __future__ import annotations

import argparse
import math
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from dataclasses import fields
from functools import partial
from pathlib import Path
from statistics import fmean, variance

from benchmarks.search.tasks import SMALL_TUNING, TASKS
from breakplay.exploits.search.default import DefaultSearch
from breakplay.exploits.search.default.parts import Parts
from breakplay.spec import load_spec
from tests.exploits.quality.inline import hunt_inline

_PARTS = [part.name for part in fields(Parts)]
_FIRST_SEED = 200


def log_steps(task: str, without: str | None, budget: int, seed: int) -> float:
    spec = TASKS[task].spec() if task in TASKS else load_spec(task)
    parts = Parts(**{without: False}) if without else Parts()
    outcome = hunt_inline(spec, partial(DefaultSearch, parts=parts), seed, budget)
    return math.log(outcome.findings[0].found_at_step if outcome.findings else budget)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.ablation", description=__doc__)
    parser.add_argument("--tasks", nargs="+", default=SMALL_TUNING, help="task names or spec files")
    parser.add_argument("--parts", nargs="+", default=_PARTS, choices=_PARTS)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--budget", type=int, default=100_000)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    seeds = range(_FIRST_SEED, _FIRST_SEED + options.seeds)
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("spawn")) as pool:

        def measure(without: str | None) -> list[list[float]]:
            hunts = (partial(log_steps, task, without, options.budget) for task in options.tasks)
            return [list(logs) for logs in [pool.map(hunt, seeds) for hunt in hunts]]

        whole = measure(None)
        names = [Path(task).stem for task in options.tasks]
        print(f"| without | {' | '.join(names)} | all (95% interval) |")
        print("|---" * (len(names) + 2) + "|")
        print(f"| nothing: steps | {' | '.join(f'{math.exp(fmean(w)):,.0f}' for w in whole)} | |")
        for part in options.parts:
            pairs = list(zip(measure(part), whole, strict=True))
            gaps = [fmean(cut) - fmean(full) for cut, full in pairs]
            spread = sum(variance(cut) + variance(full) for cut, full in pairs) / len(seeds)
            mean, margin = fmean(gaps), 1.96 * math.sqrt(spread) / len(pairs)
            cells = " | ".join(f"{math.exp(gap):.2f}" for gap in gaps)
            interval = f"{math.exp(mean - margin):.2f} to {math.exp(mean + margin):.2f}"
            print(f"| `{part}` | {cells} | {math.exp(mean):.2f} ({interval}) |", flush=True)


if __name__ == "__main__":
    main()
