"""Game steps to a confirmed finding: the default strategy against its rivals.

run         hunt and save each result in benchmarks/results; a whole run also renders
render      write the table in docs/benchmarks.md and the plot docs/img/solved.png
tune        search each rival's grid of settings; later runs use the best
references  check that the small held-out tasks can be solved
"""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Collection
from pathlib import Path

from benchmarks.search import records, references, summary, table, tuning
from benchmarks.search.measure import Entry, measure_all
from benchmarks.search.strategies import NAMES
from benchmarks.search.tasks import TASKS, Split

_DOCS = Path(__file__).parents[2] / "docs"
_QUICK_DIVISOR = 3


def run(options: argparse.Namespace) -> None:
    tasks = [TASKS[name] for name in options.only]
    if options.quick:
        tasks = [task for task in tasks if task.split is Split.TUNING]
    saved = [record for name in options.strategies for record in records.load(name)]
    done = {record[:3] for record in saved} if options.resume else set()
    # Slow tasks come first, so that no core is left alone with one at the end.
    entries = [
        Entry(task.name, name, seed, task.budget, tuning.tuned(name))
        for task in sorted(tasks, key=lambda task: not task.slow)
        for name in options.strategies
        for seed in range(task.seeds // _QUICK_DIVISOR if options.quick else task.seeds)
        if (task.name, name, seed) not in done
    ]
    for count, (entry, record) in enumerate(measure_all(entries, options.jobs), 1):
        records.save(record)
        print(
            f"{count}/{len(entries)} {entry.task}, {entry.strategy}, seed {entry.seed}: "
            f"{record.found_at_step or 'unsolved'} ({record.seconds} s)",
            file=sys.stderr,
        )
    if len(tasks) == len(TASKS) and options.strategies == list(NAMES):
        render(options)
    else:
        print(table.markdown([row for row in _rows() if row.task in tasks]))


def render(_: argparse.Namespace) -> None:
    from benchmarks.search import plot

    rows, page = _rows(), _DOCS / "benchmarks.md"
    if not rows:
        sys.exit("There are no results yet. Run: python -m benchmarks.search")
    text = table.markdown(rows)
    print(text)
    plot.draw(rows, _DOCS / "img" / "solved.png")
    if not table.insert(text, page):
        sys.exit(f"{page} needs the lines {table.BEGIN} and {table.END}.")


def tune(options: argparse.Namespace) -> None:
    for name in options.strategies:
        if name in tuning.GRIDS:
            for score in tuning.tune(name, options.jobs):
                print(name, score, flush=True)


def check_references(_: argparse.Namespace) -> None:
    rates = {name: references.reference_rate(name) for name in references.REFERENCES}
    for name, rate in rates.items():
        print(f"{name}: {rate:.1%} of {references.RUNS} runs")
    if min(rates.values()) < references.LEAST_RATE:
        sys.exit(f"Every reference must hit in {references.LEAST_RATE:.0%} of runs.")


def _rows() -> list[summary.Row]:
    return summary.rows(record for name in NAMES for record in records.load(name))


def _among(known: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = text.split(",")
        if unknown := [name for name in names if name not in known]:
            raise argparse.ArgumentTypeError(f'"{unknown[0]}" is not one of {", ".join(known)}')
        return [name for name in known if name in names]

    return parse


def main() -> None:
    commands = {"run": run, "render": render, "tune": tune, "references": check_references}
    parser = argparse.ArgumentParser(
        "python -m benchmarks.search",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("command", nargs="?", default="run", choices=commands)
    add("--jobs", type=int, default=os.cpu_count() or 1, help="processes (default: all cores)")
    add("--quick", action="store_true", help="tuning tasks only, on a third of the seeds")
    add("--only", type=_among(TASKS), default=list(TASKS), metavar="TASK,...")
    add("--strategies", type=_among(NAMES), default=list(NAMES), metavar="NAME,...")
    add("--resume", action="store_true", help="skip the hunts that have a saved result")
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs must be 1 or more")
    commands[options.command](options)


if __name__ == "__main__":
    main()
