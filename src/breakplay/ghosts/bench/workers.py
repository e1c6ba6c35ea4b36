"""Runs jobs in worker processes, where an agent that hangs or dies can be caught."""

from __future__ import annotations

import contextlib
import multiprocessing
import pickle
import signal
import time
from collections import deque
from collections.abc import Callable, Sequence
from multiprocessing.connection import wait
from typing import Any, Protocol, Self

import psutil  # type: ignore[import-untyped,unused-ignore]

from breakplay.errors import BreakplayError
from breakplay.ghosts.agents.controller import OUTSIDE, STARTING, AgentError
from breakplay.ghosts.bench.jobs import Job, do, serve
from breakplay.ghosts.bench.scenario import Scenario
from breakplay.workers.pool import ctrl_c_held, seeded_hashes
from breakplay.workers.supervisor import end_processes

_POLL_SECONDS = 0.1
_START_FACTOR = 6
"""Loading an agent, or making one, may take this many times as long as a tick."""


class Workers(Protocol):
    def map(self, jobs: Sequence[Job], on_done: Callable[[], None] = ...) -> list[Any]:
        """The answers in order. Raises the error of the first job that fails."""


class Crew:
    """Workers start when they are first needed. One worker for bundled agents is this process.

    A `second` crew is for playing runs again. Its workers hash text differently, so an agent that
    depends on the order of a set is caught, and what they print is dropped.
    """

    def __init__(
        self, stages: Sequence[Scenario], workers: int, timeout: float, *, second: bool = False
    ) -> None:
        self._stages, self._most, self._timeout = dict(enumerate(stages)), workers, timeout
        self._second = second
        self._workers: list[_Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.kill()

    def map(self, jobs: Sequence[Job], on_done: Callable[[], None] = lambda: None) -> list[Any]:
        """The answers in order. Raises the error of the first job that fails."""
        alone = min(self._most, len(jobs)) == 1
        if alone and all(job.choice.bundled for job in jobs):
            done = []
            for job in jobs:
                done.append(do(job, self._stages, [OUTSIDE]))
                on_done()
            return done
        while len(self._workers) < min(self._most, len(jobs)):
            self._workers.append(_Worker(self._second))
        waiting, answers = deque(enumerate(jobs)), {}
        for number in range(len(jobs)):
            while number not in answers:
                for worker in self._workers:
                    if waiting and worker.ready and worker.job is None:
                        worker.give(*waiting.popleft(), self._stages)
                wait([worker.pipe for worker in self._workers], _POLL_SECONDS)
                for worker in self._workers[:]:
                    if (answer := self._hear(worker)) is not None:
                        answers[worker.number] = answer
                        on_done()
                        if isinstance(answer, BreakplayError):
                            waiting.clear()  # Earlier jobs go on: one of them may fail too.
            if isinstance(answers[number], BreakplayError):
                raise answers[number]
        return [answers[number] for number in range(len(jobs))]

    def _hear(self, worker: _Worker) -> Any:
        """The answer to the worker's job, or the error that ended it. None if there is no news."""
        try:
            if worker.pipe.poll():
                answer, worker.job, worker.ready = worker.pipe.recv(), None, True
                return answer
            dead = not worker.process.is_alive()  # A child of the agent may hold the pipe open.
        except (EOFError, OSError):
            dead = True
        tick, now = worker.pulse[0], time.monotonic()
        if tick != worker.last_tick:
            worker.last_tick, worker.since = tick, now
        limit = self._timeout * (_START_FACTOR if tick == STARTING else 1)
        if dead:
            what = worker.ending()
        elif worker.job and tick != OUTSIDE and now - worker.since > limit:
            what = f"it hung for over {limit:g} s. If it is only slow, raise --timeout."
        else:
            return None
        worker.kill()
        self._workers.remove(worker)
        if worker.job is None:
            hint = 'In a script, call breakplay under if __name__ == "__main__":'
            raise BreakplayError(f"A worker ended early: {what} {'' if worker.ready else hint}")
        stage = None if worker.job.stage is None else self._stages[worker.job.stage]
        where = f"in {stage.name}" if stage else "to load"
        if stage and tick >= 0:
            where += f" at tick {tick} ({tick / stage.tracks.rate:.2f} s)"
        elif stage and tick == STARTING:
            where += " before its first tick"
        return AgentError(f"The agent {worker.job.choice.name} failed {where}: {what}")


class _Worker:
    def __init__(self, second: bool) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        self.pulse = context.RawArray("q", [OUTSIDE])
        self.process = context.Process(target=serve, args=(far_end, self.pulse, second))
        with seeded_hashes(2 if second else 1), ctrl_c_held():
            self.process.start()
        far_end.close()
        self.ready = False
        self.job: Job | None = None
        self.number = 0
        self.last_tick, self.since = OUTSIDE, 0.0
        self._holds: set[int] = set()

    def give(self, number: int, job: Job, stages: dict[int, Scenario]) -> None:
        stage = None
        if job.stage is not None and job.stage not in self._holds:
            stage = stages[job.stage]
            self._holds.add(job.stage)
        try:
            message = pickle.dumps((job, stage))
        except (pickle.PicklingError, AttributeError, TypeError):
            raise BreakplayError(
                f"The agent {job.choice.name} cannot be sent to a worker. Define it at the top "
                'level of a module, or name it as "file.py:name".'
            ) from None
        self.number, self.job, self.last_tick = number, job, OUTSIDE
        with contextlib.suppress(OSError):  # If it has died, the next look at it will say so.
            self.pipe.send_bytes(message)

    def ending(self) -> str:
        self.process.join(2)
        code = self.process.exitcode or 0
        how = f"was killed by {signal.Signals(-code).name}" if code < 0 else f"exited ({code})"
        return f"its process {how}."

    def kill(self) -> None:
        assert self.process.pid
        children = []
        if self.process.is_alive():
            with contextlib.suppress(psutil.Error):  # Windows has no process group to end.
                children = psutil.Process(self.process.pid).children(recursive=True)
        end_processes(self.process.pid, children)
        self.process.kill()
        self.process.join()
        self.pipe.close()
