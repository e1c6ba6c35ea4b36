"""Calls that are answered in the order of asking: the contract, and a pool without processes."""

from __future__ import annotations

import contextlib
import os
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

from breakplay.core import GameFault
from breakplay.errors import BreakplayError
from breakplay.workers.heartbeat import new_heartbeat
from breakplay.workers.host import Answer, Call, Guest, Host, answer

MAX_WORKERS = 60

_Arguments = ParamSpec("_Arguments")
_Value = TypeVar("_Value")

Tick = Callable[[], None]
"""Is called several times a second while a pool waits, and may raise to stop the wait."""


class Pool(ABC, Generic[Guest]):
    """Which worker took a call never shows in the answers."""

    @abstractmethod
    def __len__(self) -> int:
        """How many answers are yet to be taken."""

    @abstractmethod
    def submit(self, call: Call) -> None: ...

    @abstractmethod
    def take(self) -> Answer:
        """The oldest answer that has not been taken. Raises if no worker can be started.

        After a crash or a hang, the value is a `GameFault`, and the pool has a new guest.
        """

    @abstractmethod
    def drop_waiting(self) -> None:
        """Forget the latest calls, as far as no worker has been given them."""

    @abstractmethod
    def close(self) -> None:
        """End the workers, without waiting for answers."""

    def call(
        self,
        function: Callable[Concatenate[Guest, _Arguments], _Value],
        *arguments: _Arguments.args,
        **keywords: _Arguments.kwargs,
    ) -> _Value:
        """One call, on a pool that has none outstanding. Raises what the call raised."""
        assert not len(self) and not keywords
        self.submit((function, arguments))
        value: _Value = self.take().value
        if isinstance(value, BreakplayError):
            raise value
        return value

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


OpenPool = Callable[[Host[Any], int, Tick], Pool[Any]]
"""Takes a host, the number of workers, and a tick."""


class InlinePool(Pool[Guest]):
    """Makes each call in this process, when it is taken. Of faults, it survives only exceptions."""

    def __init__(self, host: Host[Guest], workers: int = 1, tick: Tick = lambda: None) -> None:
        self._host, self._heartbeat, self._tick = host, new_heartbeat(), tick
        self._guest = host.open(self._heartbeat, None)
        self._waiting: deque[Call] = deque()

    def __len__(self) -> int:
        return len(self._waiting)

    def submit(self, call: Call) -> None:
        self._waiting.append(call)

    def take(self) -> Answer:
        self._tick()
        answered = answer(self._host, self._guest, self._waiting.popleft(), self._heartbeat)
        if isinstance(error := answered.value, GameFault):
            error.fault = self._host.shareable(error.fault)
            if not error.intact:
                self.close()
                self._guest = self._host.open(self._heartbeat, None)
        return answered

    def drop_waiting(self) -> None:
        self._waiting.clear()

    def close(self) -> None:
        with contextlib.suppress(Exception):
            self._host.close(self._guest)


def in_new_process(
    guest: Any, hash_seed: int, function: Callable[..., Any], *arguments: Any
) -> Any:
    """As a call: `function` gets a new guest, in a process with that hash seed.

    The value is None if that guest did not start. Only an `InlinePool` runs this body.
    """
    return function(guest, *arguments)


def ready(guest: Any) -> None:
    """As a call: its answer shows that the guest has started."""


def all_cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, MAX_WORKERS)
