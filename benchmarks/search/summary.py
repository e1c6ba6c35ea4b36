"""From records to medians and ratios."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean, median

from benchmarks.search.records import Record
from benchmarks.search.strategies import RIVALS
from benchmarks.search.tasks import TASKS, Split, Task


@dataclass(frozen=True)
class Row:
    """A task's records by strategy. A strategy with no records is left out."""

    task: Task
    records: dict[str, list[Record]]

    def steps(self, strategy: str) -> float:
        """The median, with unsolved hunts counted as the budget."""
        return median(record.cost for record in self.records[strategy])

    def solved(self, strategy: str) -> int:
        return sum(record.found_at_step is not None for record in self.records[strategy])

    @property
    def floor(self) -> float | None:
        """The median cost of confirming the winner, over every solved hunt."""
        floors = [r.floor for records in self.records.values() for r in records if r.floor]
        return median(floors) if floors else None

    def ratio(self, rivals: Sequence[str] = RIVALS) -> float | None:
        """The default against the best of `rivals`. None if one is missing or nothing solves it."""
        if not {"default", *rivals} <= set(self.records):
            return None
        if not any(self.solved(strategy) for strategy in self.records):
            return None
        return self.steps("default") / min(self.steps(rival) for rival in rivals)


def rows(records: Iterable[Record]) -> list[Row]:
    by_task = {name: Row(task, {}) for name, task in TASKS.items()}
    for record in records:
        by_task[record.task].records.setdefault(record.strategy, []).append(record)
    return [row for row in by_task.values() if row.records]


def splits(every: Sequence[Row]) -> dict[str, list[Row]]:
    """The splits that have rows, by title."""
    by_title = {split.value: [row for row in every if row.task.split is split] for split in Split}
    return {title: split for title, split in by_title.items() if split}


def groups(every: Sequence[Row]) -> dict[str, Sequence[Row]]:
    """The rows of each geometric mean, by title."""
    theirs = [row for row in every if row.task.third_party]
    return {
        "Our games": [row for row in every if not row.task.third_party],
        "Third-party, tuned on": [row for row in theirs if row.task.split is not Split.UNSEEN],
        "Third-party, unseen": [row for row in theirs if row.task.split is Split.UNSEEN],
        "Third-party, all": theirs,
        "All tasks": every,
    }


def ratios(split: Sequence[Row], rivals: Sequence[str] = RIVALS) -> dict[str, float]:
    """`Row.ratio` by task, where there is one."""
    return {row.task.name: ratio for row in split if (ratio := row.ratio(rivals)) is not None}


def mean_ratio(split: Sequence[Row], rivals: Sequence[str] = RIVALS) -> float | None:
    found = ratios(split, rivals)
    return geometric_mean(found.values()) if found else None
