"""A pool on the machines of a Dask cluster."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from breakplay.workers.cluster.bundle import bundle
from breakplay.workers.cluster.scheduler import Scheduler
from breakplay.workers.cluster.station import Setup
from breakplay.workers.host import Answer, Call, Guest, Host
from breakplay.workers.pool import Pool, Tick
from breakplay.workers.processes import HASH_SEED, ProcessPool

_TASK_SECONDS = 0.03  # Dask takes some milliseconds for a task, so quick calls share one.
_LARGEST_BATCH = 128


class ClusterPool(Pool[Guest]):
    """One guest for each thread of each Dask worker. Their number is the cluster's to decide."""

    def __init__(
        self,
        address: str,
        host: Host[Guest],
        workers: int,
        tick: Tick = lambda: None,
        hash_seed: int = HASH_SEED,
    ) -> None:
        files = bundle(host.folders())
        opening = partial(_open, host.portable(files.root), hash_seed)
        self._scheduler = Scheduler(address, Setup(files, opening), tick)
        self._waiting: deque[Call] = deque()
        self._answers: dict[int, Answer] = {}
        self._given = self._taken = 0
        self._call_seconds = _TASK_SECONDS

    def __len__(self) -> int:
        return self._given + len(self._waiting) - self._taken

    def submit(self, call: Call) -> None:
        self._waiting.append(call)

    def drop_waiting(self) -> None:
        self._waiting.clear()

    def close(self) -> None:
        self._scheduler.close()

    def take(self) -> Answer:
        self._dispatch()
        while self._taken not in self._answers:
            if received := self._scheduler.receive():
                first, (answers, seconds) = received
                self._answers.update(enumerate(answers, first))
                self._call_seconds += (seconds / len(answers) - self._call_seconds) / 4
            self._dispatch()
        self._taken += 1
        return self._answers.pop(self._taken - 1)

    def _dispatch(self) -> None:
        tasks = 2 * max(1, self._scheduler.threads)
        while self._waiting and len(self._scheduler) < tasks:
            quick = math.ceil(_TASK_SECONDS / max(self._call_seconds, 1e-6))
            size = min(len(self._waiting), max(quick, len(self) // (2 * tasks)), _LARGEST_BATCH)
            self._scheduler.send(self._given, [self._waiting.popleft() for _ in range(size)])
            self._given += size


def _open(host: Callable[[Path], Host[Any]], hash_seed: int, root: Path, tick: Tick) -> Pool[Any]:
    return ProcessPool(host(root), 1, tick, hash_seed)
