"""Run hunts, and count their steps."""

from __future__ import annotations

import multiprocessing
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from typing import Any, NamedTuple

from benchmarks.search.records import Record
from benchmarks.search.strategies import make_strategy
from benchmarks.search.tasks import TASKS
from breakplay.core import Inputs
from breakplay.core.result import Result
from breakplay.exploits.search import Problem
from tests.exploits.quality.inline import hunt_inline


class Entry(NamedTuple):
    """A hunt to run."""

    task: str
    strategy: str
    seed: int
    budget: int
    settings: Mapping[str, Any]


class _Metered:
    """Stands in for a strategy, and notes the cost of the confirmation that passed."""

    def __init__(self, entry: Entry) -> None:
        self._entry = entry
        self._strategy: Any = None
        self.floor: int | None = None

    def start(self, problem: Problem) -> Any:
        self._strategy = make_strategy(self._entry.strategy, problem, self._entry.settings)
        return self

    def __getattr__(self, name: str) -> Any:
        return getattr(self._strategy, name)

    def judged(self, inputs: Inputs, confirmed: bool, results: list[Result]) -> None:
        if confirmed:
            self.floor = sum(result.steps for result in results)
        if hasattr(self._strategy, "judged"):
            self._strategy.judged(inputs, confirmed, results)


def measure(entry: Entry) -> Record:
    spec, metered, started = TASKS[entry.task].spec(), _Metered(entry), time.monotonic()
    try:
        outcome = hunt_inline(spec, metered.start, entry.seed, entry.budget)
    finally:
        if hasattr(metered, "close"):
            metered.close()
    found = outcome.findings[0].found_at_step if outcome.findings else None
    return Record(*entry[:4], found, metered.floor, round(time.monotonic() - started, 1))


def measure_all(entries: Sequence[Entry], jobs: int) -> Iterator[tuple[Entry, Record]]:
    """Each entry with its record, as they finish."""
    if jobs == 1:
        yield from ((entry, measure(entry)) for entry in entries)
        return
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"))
    try:
        futures = {pool.submit(measure, entry): entry for entry in entries}
        for future in as_completed(futures):
            yield futures[future], future.result()
    finally:
        pool.shutdown(cancel_futures=True)
