"""How much shrinking cuts from the search benchmark's findings, and whether they still work."""

from __future__ import annotations

import argparse
import multiprocessing
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.search import records
from benchmarks.search.tasks import TASKS
from breakplay.exploits.findings.finding import Size
from breakplay.exploits.findings.replay import inputs_of
from breakplay.exploits.hunt.hunt import Hunt
from breakplay.exploits.hunt.options import HuntOptions
from breakplay.exploits.play.player import Job, Player
from breakplay.exploits.play.probe import profile
from breakplay.exploits.search import STRATEGIES
from breakplay.recipes.holds import changes
from breakplay.workers.pool import InlinePool

RUNS = 300


class Cut(NamedTuple):
    task: str
    before: Size
    after: Size
    replayed: float
    """The rate on seeds 0 to `RUNS`, which no hunt uses to choose a sequence."""

    @property
    def ratio(self) -> float:
        """In holds, which is the changes and one: a recipe may have no change."""
        return (self.before.changes + 1) / (self.after.changes + 1)


def measure(name: str, seed: int) -> Cut:
    task, spec = TASKS[name], TASKS[name].spec()
    with tempfile.TemporaryDirectory() as folder:
        plan = HuntOptions(
            spec, Path(folder), "", STRATEGIES["default"], seed, task.budget, None, 1, 1
        )
        (finding,) = Hunt(plan).run(InlinePool).findings
    with InlinePool(spec) as pool:
        inputs = inputs_of(finding, pool.map(profile, [(1000,)])[0].controls)
        played = pool.map(Player.play, ((Job(0, seed, inputs),) for seed in range(RUNS)))
    after = Size(len(inputs), int(changes(inputs).sum()))
    return Cut(name, finding.shrunk_from or after, after, sum(p.result.hit for p in played) / RUNS)


def _medians(sizes: list[Size]) -> list[float]:
    return [median(column) for column in zip(*sizes, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.shrinking", description=__doc__)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    solved = [record for record in records.load("default") if record.found_at_step]
    hunts = []
    for task in TASKS.values():
        seeds = sorted(record.seed for record in solved if record.task == task.name)
        hunts += [(task.name, seed) for seed in seeds[: 1 if task.slow else 4]]
    with ProcessPoolExecutor(
        parser.parse_args().jobs, multiprocessing.get_context("spawn")
    ) as pool:
        cuts = list(pool.map(measure, *zip(*hunts, strict=True)))
    print("| task | findings | steps | changes | cut in holds | worst replay |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in [*dict.fromkeys(cut.task for cut in cuts), "all"]:
        own = [cut for cut in cuts if name in (cut.task, "all")]
        before, after = _medians([c.before for c in own]), _medians([c.after for c in own])
        steps, changed = (f"{was:g} to {now:g}" for was, now in zip(before, after, strict=True))
        ratio, worst = median(cut.ratio for cut in own), min(cut.replayed for cut in own)
        print(f"| {name} | {len(own)} | {steps} | {changed} | {ratio:.1f} | {worst:.0%} |")


if __name__ == "__main__":
    main()
