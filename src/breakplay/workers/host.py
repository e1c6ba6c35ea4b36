"""What a worker runs, and how one call to it becomes an answer."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from breakplay.core import Fault, GameFault
from breakplay.errors import BreakplayError
from breakplay.workers import heartbeat as beats
from breakplay.workers.heartbeat import Heartbeat

Guest = TypeVar("Guest")
"""What a worker holds and calls are made on: a game's player, or the ghost bench."""

Call = tuple[Callable[..., Any], tuple[Any, ...]]
"""A function that takes the guest, and its other arguments."""


class Answer(NamedTuple):
    value: Any
    """What the call returned, or the `BreakplayError` that it ended in."""
    steps: int
    """The game steps that it began."""


@dataclass(frozen=True)
class Limits:
    timeout: float
    """Seconds without a sign of life, after which it has hung."""
    start_timeout: float
    grace: float = 0.0
    """Seconds more for a guest that times an engine itself, and can say more about a hang."""
    megabytes: float = math.inf
    shows_output: bool = False
    """Whether what it prints goes to standard error. Otherwise it is kept for faults."""


class Host(ABC, Generic[Guest]):
    """How to open a guest in a worker. It is pickled to get there."""

    folder: Path
    """The user's project. Places in faults are relative to it."""
    limits: Limits

    def preload(self) -> None:
        """Import what each worker needs. On Linux, every restart then has it for nothing."""

    @abstractmethod
    def open(self, heartbeat: Heartbeat, scratch: Path | None) -> Guest:
        """`scratch` is a folder that is removed even if the worker is killed."""

    def close(self, guest: Guest) -> None:
        """Release what the guest holds."""

    @abstractmethod
    def explain(self, error: BaseException, starting: bool) -> BreakplayError:
        """An error of the guest's, as it may be shown and stored."""

    @abstractmethod
    def placed(self, fault: Fault, heartbeat: Heartbeat) -> Fault:
        """The fault of a worker that died or hung, with the moment at which it did."""

    def shareable(self, fault: Fault) -> Fault:
        return fault

    @abstractmethod
    def folders(self) -> list[Path]:
        """The folders that a worker on another machine needs."""

    @abstractmethod
    def portable(self, root: str) -> Callable[[Path], Host[Guest]]:
        """Makes this host on a machine where the folders under `root` lie somewhere else."""


def answer(host: Host[Guest], guest: Guest, call: Call, heartbeat: Heartbeat) -> Answer:
    heartbeat[beats.RUN_START] = heartbeat[beats.CALL_START] = heartbeat[beats.STEPS]
    heartbeat[beats.CALLS] += 1
    function, arguments = call
    try:
        value = function(guest, *arguments)
    except GameFault as error:
        value = error
    except (Exception, SystemExit) as error:
        value = host.explain(error, starting=False)
    return Answer(value, beats.steps_of_call(heartbeat))
