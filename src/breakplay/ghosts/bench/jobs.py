"""What a worker can be asked to do, and the process that does it."""

from __future__ import annotations

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Mapping, MutableSequence
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from typing import Any

from breakplay.core.loading import load_callable
from breakplay.errors import BreakplayError, describe_exception
from breakplay.ghosts.agents.choice import Choice, Declared, maker
from breakplay.ghosts.agents.controller import OUTSIDE, STARTING, AgentError
from breakplay.ghosts.bench.episodes import Playthrough, play
from breakplay.ghosts.bench.scenario import Scenario


@dataclass(frozen=True)
class Job:
    choice: Choice
    stage: int | None = None
    """With none, the job is to load the agent and say what it declares."""
    seed: int = 0
    ticks: range | None = None
    detailed: bool = False


def do(
    job: Job, stages: Mapping[int, Scenario], pulse: MutableSequence[int]
) -> Playthrough | Declared:
    pulse[0] = STARTING
    make, declared = maker(job.choice, load_callable)
    pulse[0] = OUTSIDE
    if job.stage is None:
        return declared
    stage = stages[job.stage]
    try:
        run = play(stage, make, job.seed, job.ticks, detailed=job.detailed, heartbeat=pulse)
    except AgentError as error:
        raise AgentError(f"The agent {job.choice.name} failed in {stage.name} {error}") from None
    return replace(run, orders=[]) if job.choice.bundled else run


def serve(pipe: Connection, shared_pulse: Any, quiet: bool) -> None:
    """Answer each job, which comes with its stage the first time, with its value or its error."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
    if hasattr(os, "setsid"):
        os.setsid()  # Its own process group: whatever the agent starts can be ended with it.
    if quiet:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    os.dup2(2, 1)  # Standard output is for the result alone.
    sys.stdout = sys.stderr
    threading.Thread(target=_die_with_parent, daemon=True).start()
    pulse: Any = memoryview(shared_pulse).cast("B").cast("q")
    stages: dict[int, Scenario] = {}
    try:
        pipe.send(None)
        while True:
            pipe.send(_answer(pipe.recv_bytes(), stages, pulse))
    except (EOFError, OSError):
        pass


def _answer(message: bytes, stages: dict[int, Scenario], pulse: MutableSequence[int]) -> Any:
    try:
        job, stage = pickle.loads(message)
        if stage is not None:
            stages[job.stage] = stage
        return do(job, stages, pulse)
    except BreakplayError as error:
        return error
    except BaseException as error:
        return AgentError(f"The agent could not be run: {describe_exception(error)}")


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
    if hasattr(os, "killpg"):
        os.killpg(0, signal.SIGKILL)
    os._exit(1)
