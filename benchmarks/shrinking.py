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

from benchmarks.search.tasks import TASKS
from breakplay.adapters import open_game
from breakplay.exploits.findings.finding import Size
from breakplay.exploits.findings.recipes import size_of
from breakplay.exploits.hunt.hunt import Hunt
from breakplay.exploits.hunt.options import HuntOptions
from breakplay.exploits.play.player import Player
from breakplay.exploits.play.trial import trial_of
from breakplay.exploits.search import STRATEGIES
from breakplay.recipes import Sequence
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


def measure(name: str, seed: int) -> Cut | None:
    """None if the hunt finds nothing."""
    task, spec = TASKS[name], TASKS[name].spec()
    with tempfile.TemporaryDirectory() as folder:
        options = HuntOptions(spec, Path(folder), "", STRATEGIES["default"], seed, task.budget)
        findings = Hunt(options).run(InlinePool).findings
    if not findings:
        return None
    (finding,), player = findings, Player(open_game(spec), spec)
    recipe = Sequence.of(finding.actions, player.controls)
    hits = sum(player.play(trial_of(recipe, seed)).hit for seed in range(RUNS))
    return Cut(name, finding.shrunk_from or size_of(recipe), size_of(recipe), hits / RUNS)


def _medians(sizes: list[Size]) -> list[float]:
    return [median(column) for column in zip(*(size[:2] for size in sizes), strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.shrinking", description=__doc__)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--tasks", nargs="+", default=list(TASKS), choices=TASKS)
    parser.add_argument("--seeds", type=int, default=4, help="a slow task has one")
    options = parser.parse_args()
    hunts = [
        (name, seed)
        for name in options.tasks
        for seed in range(1 if TASKS[name].slow else options.seeds)
    ]
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("spawn")) as pool:
        cuts = [cut for cut in pool.map(measure, *zip(*hunts, strict=True)) if cut]
    if not cuts:
        raise SystemExit("No hunt confirmed a finding.")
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
