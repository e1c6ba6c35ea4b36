"""The results of hunts, in a CSV file for each strategy."""

from __future__ import annotations

import csv
import os
from pathlib import Path
from typing import NamedTuple

from benchmarks.search.tasks import TASKS

RESULTS = Path(__file__).parent.parent / "results"


class Record(NamedTuple):
    """One hunt."""

    task: str
    strategy: str
    seed: int
    budget: int
    found_at_step: int | None
    """None if it is unsolved."""
    floor: int | None
    """The steps that confirming the winning candidate took."""
    seconds: float

    @property
    def cost(self) -> int:
        return self.budget if self.found_at_step is None else self.found_at_step


def load(strategy: str) -> list[Record]:
    """The records that tell how a hunt goes with today's budget for its task.

    A hunt's course does not depend on its budget, so a longer hunt stands for a shorter one.
    """
    records = []
    for record in _read(strategy):
        task = TASKS.get(record.task)
        if task is None or record.seed >= task.seeds:
            continue
        if record.found_at_step is not None and record.found_at_step <= task.budget:
            records.append(record._replace(budget=task.budget))
        elif record.budget >= task.budget:
            records.append(record._replace(budget=task.budget, found_at_step=None, floor=None))
    return records


def save(record: Record) -> None:
    """Replaces any record of the same task, strategy and seed. Readers never see half a file."""
    kept = [old for old in _read(record.strategy) if old[:3] != record[:3]]
    path = _path(record.strategy)
    draft = path.with_suffix(f".{os.getpid()}.tmp")
    with draft.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([Record._fields, *sorted([*kept, record])])
    draft.replace(path)


def _read(strategy: str) -> list[Record]:
    if not _path(strategy).exists():
        return []
    with _path(strategy).open(newline="") as file:
        return [_parse(*row) for row in list(csv.reader(file))[1:]]


def _path(strategy: str) -> Path:
    return RESULTS / f"search-{strategy}.csv"


def _parse(
    task: str, strategy: str, seed: str, budget: str, found: str, floor: str, seconds: str
) -> Record:
    solved = (int(found), int(floor)) if found else (None, None)
    return Record(task, strategy, int(seed), int(budget), *solved, float(seconds))
