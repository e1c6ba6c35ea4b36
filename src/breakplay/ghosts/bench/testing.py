"""Agents on spans of matches: the steps that testing and tuning share."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from breakplay.core.privacy import without_paths
from breakplay.ghosts.agents.choice import Choice, Declared
from breakplay.ghosts.bench.episodes import derive_seed
from breakplay.ghosts.bench.jobs import Job
from breakplay.ghosts.bench.repeating import check_repeats
from breakplay.ghosts.bench.results import Side, Span
from breakplay.ghosts.bench.stage import Stage
from breakplay.ghosts.bench.workers import Crew, Workers

OnProgress = Callable[[int, int], object]
"""Called with the runs done so far, and the runs that there are to do."""


@dataclass
class Tester:
    __test__ = False  # Or pytest would take it for a test.

    stages: Sequence[Stage]
    first: Workers
    second: Workers
    on_progress: OnProgress | None
    expected: int = 0
    done: int = 0

    def declared(self, choice: Choice) -> Declared:
        declared: Declared = self.first.map([Job(choice)])[0]
        return declared

    def sides(
        self,
        choices: Sequence[Choice],
        spans: Sequence[Span],
        seeds: Sequence[int],
        *,
        detailed: bool = False,
        twice: bool = True,
    ) -> list[Side]:
        """Every agent on the same spans and seeds. With `twice`, users' must repeat themselves."""
        jobs = [
            Job(choice, self.stages.index(stage), seed, ticks, detailed and seed == seeds[0])
            for choice in choices
            for stage, ticks in spans
            for seed in seeds
        ]
        runs = self.first.map(jobs, self._count)
        if twice:
            check_repeats(jobs, runs, self.stages, self.second)
        each = iter(runs)
        return [
            Side(
                without_paths(choice.name, Path.cwd()),
                choice.values,
                spans,
                [[next(each) for _ in seeds] for _ in spans],
            )
            for choice in choices
        ]

    def _count(self) -> None:
        self.done += 1
        if self.on_progress:
            self.on_progress(self.done, max(self.done, self.expected))


@contextlib.contextmanager
def open_tester(
    stages: Sequence[Stage],
    workers: int,
    timeout: float,
    on_progress: OnProgress | None,
    cluster: str | None = None,
    choices: Sequence[Choice] = (),
) -> Iterator[Tester]:
    """On a `cluster`, `choices` are the agents whose files are needed."""
    crew: Callable[..., Any] = partial(Crew, stages, workers, timeout)
    if cluster is not None:
        from breakplay.ghosts.bench.cluster import ClusterCrew

        crew = partial(ClusterCrew, cluster, choices, stages, timeout)
    with crew() as first, crew(second=True) as two:
        yield Tester(stages, first, two, on_progress)


def spawn_seeds(seed: int, purpose: str, runs: int) -> list[int]:
    return [derive_seed(purpose, seed, run) for run in range(runs)]
