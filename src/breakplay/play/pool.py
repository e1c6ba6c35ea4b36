"""Many runs, answered in the order of asking: the contract, and local worker processes."""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import signal
import tempfile
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from multiprocessing import resource_tracker
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any, Self

from breakplay.errors import BreakplayError, GameError
from breakplay.play.worker import Call, serve
from breakplay.spec import Spec

MAX_WORKERS = 60  # Windows can wait on 63 handles.
_START_SECONDS = 60.0
_POLL_SECONDS = 0.1


class Pool(ABC):
    """Somewhere to play. Which player took a call never shows in the answers."""

    @abstractmethod
    def __len__(self) -> int:
        """How many answers are yet to be taken."""

    @abstractmethod
    def submit(self, function: Callable[..., Any], *arguments: Any) -> None:
        """Queue `function(player, *arguments)`."""

    @abstractmethod
    def take(self) -> Any:
        """The oldest answer that has not been taken. Raises what the call raised."""

    @abstractmethod
    def drop_waiting(self) -> None:
        """Forget the calls that no player has been given."""

    @abstractmethod
    def close(self) -> None:
        """Release the games, without waiting for answers."""

    def map(self, function: Callable[..., Any], calls: Iterable[tuple[Any, ...]]) -> list[Any]:
        """The answers to several calls, on a pool that has none outstanding."""
        assert not len(self)
        for arguments in calls:
            self.submit(function, *arguments)
        return [self.take() for _ in range(len(self))]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def all_cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, MAX_WORKERS)


@contextlib.contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """A new worker inherits this, so Ctrl-C cannot reach it before it can ignore it."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # Starting it would lift the block.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class _Worker:
    def __init__(self, spec: Spec, log: Path) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        self.pulse = context.RawArray("Q", 1)
        self.log = log
        self.process = context.Process(target=serve, args=(far_end, spec, self.pulse, str(log)))
        with _ctrl_c_held():
            self.process.start()
        far_end.close()
        self.ready = False
        self.batches: deque[list[int]] = deque()
        self.last_pulse, self.heard = 0, time.monotonic()

    def failure(self, what: str) -> GameError:
        lines = []
        with contextlib.suppress(OSError), self.log.open("rb") as log:
            log.seek(max(0, self.log.stat().st_size - 1000))
            lines = log.read().decode(errors="replace").splitlines()[-5:]
        output = "".join(f"\n  {line}" for line in lines)
        return GameError(what + (f" Its last output:{output}" if lines else ""))

    def death(self) -> GameError:
        self.process.join(2)
        code = self.process.exitcode or 0
        if not self.log.exists():
            return GameError(
                "A worker process ended before it reached the game. In a script, call breakplay "
                'under if __name__ == "__main__":'
            )
        how = f"was killed by {signal.Signals(-code).name}" if code < 0 else f"exited ({code})"
        return self.failure(f"The game's process {how}.")

    def kill(self) -> None:
        if hasattr(os, "killpg") and self.process.pid:
            with contextlib.suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.join()


class ProcessPool(Pool):
    """Local worker processes with one game each.

    `tick` is called several times a second while waiting, and may raise to stop the wait.
    """

    def __init__(self, spec: Spec, workers: int, tick: Callable[[], None] = lambda: None) -> None:
        self._timeout = spec.game.timeout
        self._tick = tick
        self._logs = tempfile.TemporaryDirectory(prefix="breakplay-", ignore_cleanup_errors=True)
        self._workers = [_Worker(spec, Path(self._logs.name, f"{n}.log")) for n in range(workers)]
        self._waiting: deque[tuple[int, Call]] = deque()
        self._answers: dict[int, Any] = {}
        self._submitted = self._taken = 0

    def close(self) -> None:
        for worker in self._workers:
            worker.pipe.close()
        deadline = time.monotonic() + 1
        for worker in self._workers:
            if worker.ready and not worker.batches:  # Let it close its game.
                worker.process.join(max(0.0, deadline - time.monotonic()))
            worker.kill()
        self._logs.cleanup()

    def __len__(self) -> int:
        return self._submitted - self._taken

    def submit(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._waiting.append((self._submitted, (function, arguments)))
        self._submitted += 1

    def drop_waiting(self) -> None:
        self._submitted -= len(self._waiting)
        self._waiting.clear()

    def take(self) -> Any:
        self._dispatch()
        while self._taken not in self._answers:
            self._receive()
            self._dispatch()
        answer = self._answers.pop(self._taken)
        self._taken += 1
        if isinstance(answer, BreakplayError):
            raise answer
        return answer

    def _dispatch(self) -> None:
        # A second batch waits at each worker, so that it is never idle while we think. The last
        # few calls are kept for whichever worker is free first, not queued behind a long run.
        for depth, kept in enumerate((0, 2 * (len(self._workers) - 1))):
            for worker in self._workers:
                if len(self._waiting) > kept and worker.ready and len(worker.batches) == depth:
                    size = min(len(self._waiting), 1 + len(self) // (4 * len(self._workers)), 32)
                    batch = [self._waiting.popleft() for _ in range(size)]
                    if not depth:
                        worker.heard = time.monotonic()
                    worker.batches.append([number for number, _ in batch])
                    try:
                        worker.pipe.send([call for _, call in batch])
                    except OSError:
                        raise worker.death() from None

    def _receive(self) -> None:
        ready = wait([worker.pipe for worker in self._workers], _POLL_SECONDS)
        self._tick()
        now = time.monotonic()
        for worker in self._workers:
            if worker.pipe in ready:
                self._read(worker)
                worker.heard = now
            elif worker.pulse[0] != worker.last_pulse:
                worker.last_pulse, worker.heard = worker.pulse[0], now
            elif not ready and not worker.process.is_alive():  # Its child may hold the pipe open.
                raise worker.death()
            elif worker.batches or not worker.ready:
                limit = self._timeout if worker.ready else max(self._timeout, _START_SECONDS)
                if now - worker.heard > limit + _POLL_SECONDS and not worker.pipe.poll():
                    raise worker.failure(
                        f"The game hung: {'a step or reset' if worker.ready else 'starting it'} "
                        f"took over {limit:g} s. If it is only slow, raise [game] timeout."
                    )

    def _read(self, worker: _Worker) -> None:
        try:
            message = worker.pipe.recv()
        except (EOFError, OSError):
            raise worker.death() from None
        if worker.ready:
            self._answers.update(zip(worker.batches.popleft(), message, strict=True))
        elif message is None:
            worker.ready = True
        else:
            raise message
