"""A pool that gives the journal's answers while there are any, and then writes down its own."""

from __future__ import annotations

import time
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from breakplay.hunt.journal import codec, log
from breakplay.hunt.ledger import Ledger
from breakplay.play.faults import GameFault
from breakplay.play.player import Job, Player
from breakplay.play.pool import Pool
from breakplay.play.worker import Call

_T = TypeVar("_T")

_BLOCK_BYTES, _BLOCK_SECONDS, _DURABLE_SECONDS = 1 << 20, 0.5, 3.0
_RUN_WEIGHT = 2000  # To go through a run again takes time, however few its bytes.
_SETTLED = 0
_FEW_RUNS, _SMALL_SHARE = 2000, 0.05


class Diverged(Exception):
    """The hunt no longer asks what the journal answers, and too much of the journal is left."""


class Journal(Pool):
    """Without a `path`, and after `close`, it only passes calls on.

    `at_stake` says whether the folder holds findings that the hunt has not come to yet.
    """

    def __init__(self, pool: Pool, ledger: Ledger, path: Path | None) -> None:
        self._pool, self._ledger, self._path = pool, ledger, path
        self._calls: deque[Call] = deque()
        self._blocks: Iterator[log.Block] = iter(())
        self._unread: deque[tuple[int, bytes]] = deque()
        self._block: log.Block | None = None
        self._appender: log.Appender | None = None
        self._written = self._synced = time.monotonic()
        self._holding = False
        self.at_stake: Callable[[], bool] = lambda: False
        self.weight = 0
        """Roughly the bytes of this epoch's runs, before compression."""
        self.size = 0
        """Roughly their bytes on disk. Like `weight`, it depends only on the results."""
        self.trials = 0
        """The search's runs that this process has played."""
        self.last_tally: dict[str, Any] = {}

    def reopen(self) -> dict[str, Any] | None:
        """The checkpoint that the journal begins with, if there is one. Its answers follow."""
        if not self._path or not self._path.exists():
            return None
        self._blocks = log.read_blocks(self._path)
        self._block = next(self._blocks, None)
        self._holding = self._block is not None
        return codec.unpack(self._block.tally) if self._block else None

    def begin(self, checkpoint: dict[str, Any]) -> dict[str, Any]:
        """Start afresh. Returns the checkpoint just as `reopen` would."""
        self._stop_writing()
        self._blocks, self._unread, self._holding, self.weight = iter(()), deque(), False, 0
        self._calls.clear()
        self.size = 0
        packed = codec.pack(checkpoint)
        if self._path:
            self._appender = log.Appender(self._path, log.begin(self._path, packed))
        return dict(codec.unpack(packed))

    @property
    def replaying(self) -> bool:
        """Whether answers are left. If so, an earlier process got further than this."""
        while self._holding and not self._unread and (block := next(self._blocks, None)):
            self._block, self._unread = block, deque(block.records())
            self._ledger.set_clock(codec.unpack(block.tally)["seconds"])
            self._ledger.tick()
        return bool(self._unread)

    def settle(self, value: _T) -> _T:
        """For what may differ from one process to the next: the first value stands."""
        if (data := self._recorded(_SETTLED)) is None:
            self._record(_SETTLED, data := codec.pack(value))
        settled: _T = codec.unpack(data)
        return settled

    def __len__(self) -> int:
        return len(self._calls)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._calls.append((function, arguments))
        if not self._holding:
            self._pool.submit(function, *arguments)

    def take(self) -> Any:
        function, arguments = call = self._calls[0]
        is_run, mark = function is Player.play, _mark(call) if self._path else 0
        data = self._recorded(mark)
        answer: Any
        if data is not None:
            answer = codec.unpack_run(data, arguments[0].id) if is_run else codec.unpack(data)
        else:
            try:
                answer = self._pool.take()
            except GameFault as error:
                answer = error
            self.trials += is_run and arguments[0].trial
            if self._appender:
                self._record(mark, codec.pack_run(answer) if is_run else codec.pack(answer))
        self._calls.popleft()  # Only now: a wait may be stopped, and taken up again.
        if isinstance(answer, GameFault):
            raise answer
        if is_run and self._path:
            values = answer.result.values
            self.weight += _RUN_WEIGHT + 16 * answer.result.steps
            if values is not None:
                self.weight += values.nbytes
                bits = values.view("u4")  # What stays the same from step to step compresses away.
                self.size += 4 * int(np.count_nonzero(bits[1:] != bits[:-1]))
        return answer

    def drop_waiting(self) -> None:
        self._pool.drop_waiting()
        while len(self._calls) > len(self._pool):
            self._calls.pop()

    def expect_hangs(self, keys: frozenset[Any]) -> None:
        self._pool.expect_hangs(keys)

    def tick(self) -> None:
        if self._appender and self._appender.waiting:
            now = time.monotonic()
            if now - self._written > _BLOCK_SECONDS or self._appender.waiting > _BLOCK_BYTES:
                self.flush(now - self._synced > _DURABLE_SECONDS)

    def flush(self, durably: bool = True) -> None:
        if self._appender:
            try:
                self._appender.write(codec.pack(self._ledger.tally()), durably)
            except OSError:
                self._stop_writing()  # Nothing after a torn block would be read.
                raise
            self._written = time.monotonic()
            self._synced = self._written if durably else self._synced

    def finish(self) -> None:
        """The hunt has ended by itself, and so should the journal."""
        if self.replaying:
            self._diverge()

    def close(self) -> None:
        """What is played from here on is no part of the hunt that a resume goes on with."""
        try:
            self.flush()
        finally:
            self._stop_writing()

    def _stop_writing(self) -> None:
        if self._appender:
            self._appender.close()
        self._appender = None

    def _record(self, mark: int, data: bytes) -> None:
        if self._appender:
            self._appender.add(mark, data)
            self.tick()

    def _recorded(self, mark: int) -> bytes | None:
        if not self._holding:
            return None
        assert self._block
        if not self.replaying:
            self._go_live(self._block.stop, [])
            self._ledger.tick()  # The time may have been up already.
        elif self._unread[0][0] == mark:
            return self._unread.popleft()[1]
        else:
            self._diverge()
        return None

    def _diverge(self) -> None:
        """A larger budget parts from the old hunt near its end, which is then simply dropped."""
        assert self._block
        tallies = deque((block.tally for block in self._blocks), maxlen=1)
        self.last_tally = codec.unpack(tallies[0] if tallies else self._block.tally)
        runs = self.last_tally["runs"]
        if self.at_stake() or runs - self._ledger.runs > max(_FEW_RUNS, _SMALL_SHARE * runs):
            raise Diverged
        self._go_live(self._block.start, self._block.records()[: -len(self._unread)])

    def _go_live(self, start: int, kept: list[tuple[int, bytes]]) -> None:
        assert self._path
        self._holding, self._unread = False, deque()
        self._appender = log.Appender(self._path, start)
        for record in kept:
            self._appender.add(*record)
        for function, arguments in self._calls:
            self._pool.submit(function, *arguments)
        self._ledger.catching_up = False


def _mark(call: Call) -> int:
    """Tells one question from another, so that no answer goes to the wrong one."""
    function, arguments = call
    if not arguments or not isinstance(job := arguments[0], Job):
        return zlib.crc32(function.__name__.encode()) | 1
    asked = function.__name__, job.seed, job.start and job.start.step, not job.layout
    return zlib.crc32(job.inputs.tobytes(), zlib.crc32(repr(asked).encode())) | 1
