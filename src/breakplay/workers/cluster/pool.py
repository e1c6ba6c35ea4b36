"""The `Pool` on a cluster."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from breakplay.errors import BreakplayError
from breakplay.exploits.play.player import Player
from breakplay.spec import Spec
from breakplay.workers.cluster.bundle import bundle
from breakplay.workers.cluster.link import Link
from breakplay.workers.cluster.station import Dismissed, Setup
from breakplay.workers.pool import Pool, ProcessPool
from breakplay.workers.worker import Call

_TASK_SECONDS = 0.03  # Dask takes some milliseconds for a task, so quick calls share one.
_LARGEST_BATCH = 128


class ClusterPool(Pool):
    """One game for each thread of each worker. `workers` is the cluster's to decide."""

    def __init__(
        self, address: str, spec: Spec, workers: int, tick: Callable[[], None] = lambda: None
    ) -> None:
        self._link = Link(address, _setup(spec), tick)
        self._waiting: deque[Call] = deque()
        self._answers: dict[int, Any] = {}
        self._given = self._taken = 0
        self._known_hangs, self._call_seconds = frozenset[Any](), _TASK_SECONDS

    def __len__(self) -> int:
        return self._given + len(self._waiting) - self._taken

    def submit(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._waiting.append((function, arguments))

    def drop_waiting(self) -> None:
        self._waiting.clear()

    def expect_hangs(self, keys: frozenset[Any]) -> None:
        self._known_hangs = keys

    def close(self) -> None:
        self._link.close()

    def take(self) -> Any:
        self._dispatch()
        while self._taken not in self._answers:
            if received := self._link.receive():
                first, (answers, seconds) = received
                self._answers.update(enumerate(answers, first))
                self._call_seconds += (seconds / len(answers) - self._call_seconds) / 4
            self._dispatch()
        self._taken += 1
        if isinstance(answer := self._answers.pop(self._taken - 1), BreakplayError):
            raise answer
        return answer

    def _dispatch(self) -> None:
        tasks = 2 * max(1, self._link.threads)
        while self._waiting and len(self._link) < tasks:
            quick = math.ceil(_TASK_SECONDS / max(self._call_seconds, 1e-6))
            size = min(len(self._waiting), max(quick, len(self) // (2 * tasks)), _LARGEST_BATCH)
            calls = [self._waiting.popleft() for _ in range(size)]
            self._link.send(self._given, (calls, self._known_hangs))
            self._given += size


class _Station:
    def __init__(self, spec: Spec, root: Path, tick: Callable[[], None]) -> None:
        self._pool = ProcessPool(replace(spec, folder=root / spec.folder), 1, tick)
        try:
            self._pool.map(_ready, [()])
        except BaseException:
            self.close()
            raise

    def work(self, request: tuple[list[Call], frozenset[Any]]) -> tuple[list[Any], float]:
        (calls, known_hangs), began = request, time.monotonic()
        self._pool.expect_hangs(known_hangs)
        for function, arguments in calls:
            self._pool.submit(function, *arguments)
        return [self._take() for _ in calls], time.monotonic() - began

    def close(self) -> None:
        self._pool.close()

    def _take(self) -> Any:
        due = len(self._pool)
        try:
            return self._pool.take()
        except BreakplayError as error:
            if isinstance(error, Dismissed) or len(self._pool) == due:  # Not an answer.
                raise
            return error


def _ready(player: Player) -> None:
    """Its answer shows that the game has started."""


def _setup(spec: Spec) -> Setup:
    """The spec's folder goes along, and that of a game's file outside it."""
    folder = spec.folder.resolve()
    game, folders = spec.game.for_cluster(folder)
    files = bundle(folders)
    inside: Any = PurePosixPath(*folder.relative_to(files.root).parts if folders else ())
    return Setup(files, partial(_Station, replace(spec, folder=inside, game=game)))
