"""Runs the bench's jobs on workers, where an agent that hangs or dies can be caught."""

from __future__ import annotations

import copy
import os
import pickle
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from breakplay.core import Fault, GameFault
from breakplay.errors import BreakplayError, describe_exception
from breakplay.ghosts.agents.choice import Choice
from breakplay.ghosts.agents.controller import AgentError
from breakplay.ghosts.bench.jobs import Job, do
from breakplay.ghosts.bench.scenario import Scenario
from breakplay.workers.heartbeat import LOADING, TICK, UNTIMED, Heartbeat
from breakplay.workers.host import Host, Limits
from breakplay.workers.pool import Pool
from breakplay.workers.processes import ProcessPool

_START_FACTOR = 6
"""Loading an agent, or making one, may take this many times as long as a tick."""


class Workers:
    """They start when they are first needed. One worker for bundled agents is this process.

    A `second` set is for playing runs again. Its workers hash text differently, so an agent that
    depends on the order of a set is caught, and what they print is dropped. On a `cluster`,
    `choices` are the agents whose files are needed.
    """

    def __init__(
        self,
        scenarios: Sequence[Scenario],
        workers: int,
        timeout: float,
        cluster: str | None = None,
        choices: Sequence[Choice] = (),
        second: bool = False,
    ) -> None:
        self._host = _BenchHost(scenarios, timeout, second, choices if cluster else ())
        self._most, self._cluster, self._hash_seed = workers, cluster, 1 + second
        self._pool: Pool[Any] | None = None
        self._size = 0

    def map(self, jobs: Sequence[Job], on_done: Callable[[], None] = lambda: None) -> list[Any]:
        """The answers in order. Raises the error of the first job that fails."""
        size = min(self._most, len(jobs))
        here = not self._cluster and size <= 1 and all(job.choice.bundled for job in jobs)
        answers, pool = [], None if here or not jobs else self._open(size)
        if pool is not None:
            for job in jobs:
                pool.submit((_do, (self._packed(job),)))
        for job in jobs:
            answer = do(job, self._host.scenarios, [UNTIMED]) if pool is None else pool.take().value
            if isinstance(answer, BreakplayError):
                raise self._failure(job, answer.fault) if isinstance(answer, GameFault) else answer
            answers.append(answer)
            on_done()
        return answers

    def close(self) -> None:
        if self._pool is not None:
            self._pool.close()

    def _open(self, size: int) -> Pool[Any]:
        if self._pool is None or (size > self._size and not self._cluster):
            self.close()
            opening: Any = ProcessPool
            if self._cluster is not None:
                from breakplay.workers.cluster.pool import ClusterPool

                opening = partial(ClusterPool, self._cluster)
            self._pool, self._size = opening(self._host, size, hash_seed=self._hash_seed), size
        assert self._pool is not None
        return self._pool

    def _packed(self, job: Job) -> bytes:
        if self._cluster and (folders := _folders_of(choice := job.choice)):
            root = os.path.commonpath(self._host.folders())
            inside: Any = PurePosixPath(*folders[0].relative_to(root).parts)
            source, colon, name = _parts(choice)
            if Path(source).is_absolute():
                source = Path(os.path.relpath(Path(source).resolve(), folders[0])).as_posix()
            job = replace(
                job, choice=replace(choice, agent=f"{source}{colon}{name}", folder=inside)
            )
        try:
            return pickle.dumps(job)
        except (pickle.PicklingError, AttributeError, TypeError):
            raise BreakplayError(
                f"{job.choice.title} cannot be sent to a worker. Define it at the top "
                'level of a module, or name it as "file.py:name".'
            ) from None

    def _failure(self, job: Job, fault: Fault) -> AgentError:
        scenario, tick = (
            None if job.scenario is None else self._host.scenarios[job.scenario],
            fault.step,
        )
        where = f"in {scenario.name}" if scenario else "to load"
        if scenario and tick >= 0:
            when = f"{tick / scenario.tracks.rate:.2f} s"
            where += f" at {when}" if job.choice.is_world else f" at tick {tick} ({when})"
        elif scenario and tick == LOADING:
            where += " before its first tick"
        what = f"its process ended with {fault}"
        if fault.kind == "hang":
            what = (
                f"{fault.message.replace('took', 'hung for')}. If it is only slow, raise --timeout."
            )
        return AgentError(f"{job.choice.title} failed {where}: {what}")


class _BenchHost(Host["_BenchHost"]):
    heartbeat: Heartbeat

    def __init__(
        self, scenarios: Sequence[Scenario], timeout: float, quiet: bool, choices: Sequence[Choice]
    ) -> None:
        self.scenarios, self.folder = dict(enumerate(scenarios)), Path.cwd()
        self._folders = [folder for choice in choices for folder in _folders_of(choice)]
        self.limits = Limits(timeout, _START_FACTOR * timeout, shows_output=not quiet)

    def open(self, heartbeat: Heartbeat, scratch: Path | None) -> _BenchHost:
        self.heartbeat, heartbeat[TICK] = heartbeat, UNTIMED
        return self

    def explain(self, error: BaseException, starting: bool) -> BreakplayError:
        if isinstance(error, GameFault):
            return BreakplayError(f"A worker ended early, with {error.fault}")
        if isinstance(error, BreakplayError):
            return error
        return AgentError(f"The agent could not be run: {describe_exception(error)}")

    def placed(self, fault: Fault, heartbeat: Heartbeat) -> Fault:
        return fault._replace(step=heartbeat[TICK])

    def folders(self) -> list[Path]:
        return self._folders

    def portable(self, root: str) -> Callable[[Path], _BenchHost]:
        return self._under

    def _under(self, root: Path) -> _BenchHost:
        moved = copy.copy(self)
        moved.folder = root
        return moved


def _do(host: _BenchHost, packed: bytes) -> Any:
    job = pickle.loads(packed)
    choice = replace(job.choice, folder=host.folder / job.choice.folder)
    return do(replace(job, choice=choice), host.scenarios, host.heartbeat)


def _folders_of(choice: Choice) -> list[Path]:
    if not isinstance(choice.agent, str):
        raise BreakplayError(
            f'To send the agent {choice.name} to a cluster, name it as "file.py:name".'
        )
    if choice.bundled:
        return []
    folder, source = choice.folder.resolve(), _parts(choice)[0]
    is_file = source.endswith(".py") or choice.spec
    return [folder, *([(folder / source).resolve().parent] if is_file else [])]


def _parts(choice: Choice) -> tuple[str, str, str]:
    return (str(choice.agent), "", "") if choice.spec else str(choice.agent).rpartition(":")
