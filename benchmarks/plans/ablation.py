"""The steps to a plan without each part of the search, over the steps with it."""

from __future__ import annotations

import argparse
from dataclasses import fields
from functools import partial
from statistics import geometric_mean
from unittest import mock

from benchmarks.plans.measure import hunt
from benchmarks.plans.tasks import TASKS
from breakplay.exploits.hunt import epoch
from breakplay.exploits.search.plans import PlanEmitter
from breakplay.exploits.search.plans.parts import Parts

_BUDGETS = dict.fromkeys(("parry", "trade", "crossing", "fetch"), 30_000) | {"cartpole": 50_000}


def steps(task: str, parts: Parts, seeds: int, budget: int) -> float:
    """The geometric mean, without the final proof. An unsolved hunt counts as the budget."""
    with mock.patch.object(epoch, "PlanEmitter", partial(PlanEmitter, parts=parts)):
        hunts = [hunt(TASKS[task].spec(), 1000 + seed, budget) for seed in range(seeds)]
    return geometric_mean(found - proof if found else budget for found, proof in hunts)


def main() -> None:
    every = [part.name for part in fields(Parts)]
    parser = argparse.ArgumentParser("python -m benchmarks.plans.ablation", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TASKS, default=list(_BUDGETS))
    parser.add_argument("--parts", nargs="+", choices=every, default=every)
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()

    def row(parts: Parts) -> list[float]:
        return [steps(t, parts, options.seeds, _BUDGETS.get(t, 200_000)) for t in options.only]

    whole = row(Parts())
    print(f"| without | {' | '.join(options.only)} | all |\n|---|" + "--:|" * (len(whole) + 1))
    print(f"| nothing: steps | {' | '.join(f'{own:,.0f}' for own in whole)} | |", flush=True)
    for name in options.parts:
        ratios = [own / base for own, base in zip(row(Parts(**{name: False})), whole, strict=True)]
        cells = " | ".join(f"{ratio:.2f}" for ratio in (*ratios, geometric_mean(ratios)))
        print(f"| `{name}` | {cells} |", flush=True)


if __name__ == "__main__":
    main()
