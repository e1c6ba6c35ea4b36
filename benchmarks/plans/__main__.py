"""Game steps to a confirmed finding: a hunt that sees, against CMA-ES, PPO and a blind hunt.

It plays whatever benchmarks/results/plans.jsonl lacks, and prints the table.
"""

from __future__ import annotations

import argparse
import sys
from statistics import geometric_mean, median

from benchmarks.plans.measure import Record, load, measure, save
from benchmarks.plans.stock import RUNS
from benchmarks.plans.tasks import TASKS, Task
from breakplay.recipes.plans.document import plan_of

RIVALS = ("cma", "blind", "ppo")
_LONGEST_PROOF = 40  # Runs.


def records_of(task: Task, search: str) -> list[Record]:
    return [record for record in load() if record[:2] == (task.name, search)]


def steps(task: Task, search: str, with_proof: bool) -> float | None:
    """The median, with an unsolved search counted as its budget."""
    records = records_of(task, search)
    return median(record.cost(with_proof) for record in records) if records else None


def best_rival(task: Task, with_proof: bool, but: str = "") -> float:
    medians = (steps(task, name, with_proof) for name in RIVALS if name != but)
    return min((found for found in medians if found is not None), default=task.budget)


def budget_for(task: Task, search: str) -> int:
    """PPO is slow, so it is stopped once it has taken twice the steps of another rival."""
    enough = 2 * best_rival(task, True, but=search) + _LONGEST_PROOF * task.spec(True).target.steps
    return int(min(task.budget, enough)) if search == "ppo" else task.budget


def run(tasks: list[Task], searches: list[str], seeds: int) -> None:
    for seed in range(seeds):
        for search in searches:
            for task in tasks:
                done = records_of(task, search)
                is_decided = search in RIVALS and 2 * sum(not r.steps for r in done) > seeds
                if not is_decided and all(record.seed != seed for record in done):
                    save(record := measure(task.name, search, seed, budget_for(task, search)))
                    print(record, file=sys.stderr, flush=True)


def cell(task: Task, search: str) -> str:
    if not (records := records_of(task, search)):
        return "-"
    solved = sum(record.steps is not None for record in records)
    bound = "≥" * (2 * solved <= len(records))
    return f"{bound}{steps(task, search, False) / 1000:.1f}k ({solved}/{len(records)})"


def table(tasks: list[Task]) -> str:
    lines = [
        "| task | plans | CMA-ES | blind | PPO | ratio | with the proof |",
        "|---|" + "--:|" * 6,
    ]
    ratios: dict[Task, list[float]] = {}
    for task in tasks:
        cells = [cell(task, search) for search in ("plans", *RIVALS)]
        is_solved = any(record.steps for record in load() if record.task == task.name)
        if is_solved and records_of(task, "plans"):
            ratios[task] = [steps(task, "plans", p) / best_rival(task, p) for p in (False, True)]
        cells += [f"{ratio:.2f}" for ratio in ratios.get(task, ())] or ["-", "-"]
        lines.append(f"| {task.name}{' *' * task.held_out} | {' | '.join(cells)} |")
    for title, held_out in (("tuning", [False]), ("held out", [True]), ("all", [False, True])):
        if rows := [pair for task, pair in ratios.items() if task.held_out in held_out]:
            means = (f"{geometric_mean(column):.2f}" for column in zip(*rows, strict=True))
            lines.append(f"| geometric mean, {title} | | | | | {' | '.join(means)} |")
    found = [record for task in tasks for record in records_of(task, "plans") if record.plan]
    if rules := [plan_of(record.plan, None).rules for record in found]:
        lines += [
            "",
            f"Rules after shrinking: a median of {median(rules):g}, at most {max(rules)}.",
        ]
    for task in dict.fromkeys(record.task for record in found if record.stock is not None):
        hits = ", ".join(str(record.stock) for record in found if record.task == task)
        lines.append(f"{task} in the stock environment: {hits} of {RUNS} runs.")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.plans", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TASKS, default=list(TASKS))
    every = ["plans", *RIVALS]
    parser.add_argument("--searches", nargs="*", choices=every, default=every)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    tasks = [TASKS[name] for name in options.only]
    run(tasks, options.searches, options.seeds)
    print(table(tasks))


if __name__ == "__main__":
    main()
