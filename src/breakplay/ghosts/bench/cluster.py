"""A crew on the machines of a Dask cluster."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, Self

from breakplay.errors import BreakplayError
from breakplay.ghosts.agents.choice import Choice
from breakplay.ghosts.bench.jobs import Job
from breakplay.ghosts.bench.scenario import Scenario
from breakplay.ghosts.bench.workers import Crew
from breakplay.workers.cluster.bundle import bundle
from breakplay.workers.cluster.link import Link
from breakplay.workers.cluster.station import Setup


class ClusterCrew:
    """Answers as a `Crew` does. The files of `choices` go along, and it connects when needed."""

    def __init__(
        self,
        address: str,
        choices: Sequence[Choice],
        stages: Sequence[Scenario],
        timeout: float,
        *,
        second: bool = False,
    ) -> None:
        self._address, self._open = address, partial(_Station, stages, timeout, second)
        self._folders = [folder for choice in choices for folder in _folders_of(choice)]
        self._root = ""
        self._link: Link | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._link is not None:
            self._link.close()

    def map(self, jobs: Sequence[Job], on_done: Callable[[], None] = lambda: None) -> list[Any]:
        """The answers in order. Raises the error of the first job that fails."""
        if not jobs:
            return []
        if self._link is None:
            files = bundle(self._folders)
            self._root, self._link = files.root, Link(self._address, Setup(files, self._open))
        link, answers, sent = self._link, dict[int, Any](), 0
        for number in range(len(jobs)):
            while number not in answers:
                while sent < len(jobs) and len(link) < 2 * max(1, link.threads):
                    link.send(sent, self._portable(jobs[sent]))
                    sent += 1
                if received := link.receive():
                    answers[received[0]] = received[1][0]
                    on_done()
            if isinstance(answers[number], BreakplayError):
                raise answers[number]
        return [answers[number] for number in range(len(jobs))]

    def _portable(self, job: Job) -> Job:
        """With its folder as seen from the root of the files."""
        choice = job.choice
        inside: Any = PurePosixPath()
        if folders := _folders_of(choice):
            inside = PurePosixPath(*folders[0].relative_to(self._root).parts)
            source, _, name = str(choice.agent).rpartition(":")
            if Path(source).is_absolute():
                source = Path(os.path.relpath(Path(source).resolve(), folders[0])).as_posix()
                choice = replace(choice, agent=f"{source}:{name}")
        return replace(job, choice=replace(choice, folder=inside))


class _Station:
    def __init__(
        self, stages: Sequence[Scenario], timeout: float, second: bool, root: Path, tick: object
    ) -> None:
        self._root, self._exit = root, contextlib.ExitStack()
        self._crew = self._exit.enter_context(Crew(stages, 1, timeout, second=second))

    def work(self, job: Job) -> list[Any]:
        choice = replace(job.choice, folder=self._root / job.choice.folder)
        try:
            return self._crew.map([replace(job, choice=choice)])
        except BreakplayError as error:
            if job.stage is None:  # It did not load, which may be this machine's doing.
                raise
            return [error]

    def close(self) -> None:
        self._exit.close()


def _folders_of(choice: Choice) -> list[Path]:
    if not isinstance(choice.agent, str):
        raise BreakplayError(
            f'To send the agent {choice.name} to a cluster, name it as "file.py:name".'
        )
    if choice.bundled:
        return []
    folder, source = choice.folder.resolve(), choice.agent.rpartition(":")[0]
    return [folder, *([(folder / source).resolve().parent] if source.endswith(".py") else [])]
