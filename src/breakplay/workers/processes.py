"""A pool of supervised processes on this machine."""

from __future__ import annotations

import contextlib
import io
import multiprocessing
import os
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Iterator
from multiprocessing import resource_tracker
from multiprocessing.connection import wait
from typing import Any

import psutil  # type: ignore[import-untyped,unused-ignore]

from breakplay.core.fault import OUT_OF_MEMORY, GameFault
from breakplay.errors import BreakplayError, GameError
from breakplay.workers.host import Answer, Call, Guest, Host
from breakplay.workers.pool import MAX_WORKERS, Pool, Tick, in_new_process
from breakplay.workers.supervisor import Death, end_processes, send_pipe, supervise

HASH_SEED = 1
"""Every worker has it, so a game that loops over a set of text plays alike in all of them."""
_ENVIRONMENT = threading.RLock()  # A cluster's worker starts processes from several threads.
_POLL_SECONDS = 0.1
_MOST_FALSE_STARTS, _LARGEST_BATCH = 4, 32
_OUTSIDE_CAUSES = ("SIGKILL", "SIGTERM", "SIGHUP", OUT_OF_MEMORY)
"""Someone else may have killed the worker, or earlier calls may have leaked. A new one tells."""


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


@contextlib.contextmanager
def _seeded_hashes(seed: int) -> Iterator[None]:
    """For the processes started within, which can only get it from the environment."""
    with _ENVIRONMENT:
        before = os.environ.get("PYTHONHASHSEED")
        os.environ["PYTHONHASHSEED"] = str(seed)
        try:
            yield
        finally:
            del os.environ["PYTHONHASHSEED"]
            os.environ.update({} if before is None else {"PYTHONHASHSEED": before})


class _Worker:
    """A supervisor, and the worker process that it has now."""

    def __init__(self, host: Host[Any], hash_seed: int) -> None:
        context = multiprocessing.get_context("spawn")
        self.control, far_end = context.Pipe()
        self.supervisor = context.Process(target=supervise, args=(far_end, host), daemon=True)
        with _seeded_hashes(hash_seed), _ctrl_c_held():
            self.supervisor.start()
        far_end.close()
        self.up = False
        self.false_starts = 0
        """Processes in a row that ended with nothing answered."""
        self.process: psutil.Process | None = None
        self.restart()

    def restart(self) -> None:
        self.pipe, self.far_end = multiprocessing.Pipe()
        self.open, self.ready, self.answered = True, False, 0
        self.batches: deque[deque[tuple[int, Call]]] = deque()
        self.refusal: BreakplayError | None = None
        with contextlib.suppress(OSError):  # Its end shows when `control` is next read.
            send_pipe(self.control, self.far_end)

    def unanswered(self) -> list[tuple[int, Call]]:
        return [call for batch in self.batches for call in batch]

    def hang_up(self) -> None:
        self.far_end.close()
        self.pipe.close()

    def end(self, seconds: float) -> None:
        """Once `control` is closed, the supervisor clears up, unless it was killed."""
        self.supervisor.join(seconds)
        if self.supervisor.exitcode != 0 and (process := self.process) and process.is_running():
            with contextlib.suppress(psutil.Error):
                end_processes(process.pid, [process, *process.children(recursive=True)])
        self.supervisor.kill()
        self.supervisor.join()


class ProcessPool(Pool[Guest]):
    def __init__(
        self, host: Host[Guest], workers: int, tick: Tick = lambda: None, hash_seed: int = HASH_SEED
    ) -> None:
        self._host, self._tick, self._hash_seed = host, tick, hash_seed
        self._workers = [_Worker(host, hash_seed) for _ in range(workers)]
        self._waiting: deque[tuple[int, Call]] = deque()
        self._for_new_processes: deque[tuple[int, Call]] = deque()
        self._answers: dict[int, Answer] = {}
        self._suspects: set[int] = set()
        self._submitted = self._taken = self._given = 0
        self._has_started = False

    def close(self) -> None:
        for worker in self._workers:
            worker.up = worker.up or _has_news(worker.control)
            worker.hang_up()
            worker.control.close()
        deadline = time.monotonic() + 10
        for worker in self._workers:
            worker.end(max(0.0, deadline - time.monotonic()) if worker.up else 0)
        self._workers = []

    def __len__(self) -> int:
        return self._submitted - self._taken

    def submit(self, call: Call) -> None:
        queue = self._for_new_processes if call[0] is in_new_process else self._waiting
        queue.append((self._submitted, call))
        self._submitted += 1

    def drop_waiting(self) -> None:
        self._submitted = self._given
        for queue in (self._waiting, self._for_new_processes):
            while queue and queue[-1][0] >= self._given:
                queue.pop()

    def take(self) -> Answer:
        self._dispatch()
        while self._taken not in self._answers:
            self._receive()
            self._dispatch()
        self._suspects.discard(self._taken)
        self._taken += 1
        return self._answers.pop(self._taken - 1)

    def _dispatch(self) -> None:
        if self._for_new_processes:
            self._call_in_new_processes()
        if not self._waiting:
            return
        # A second batch waits at each worker, so that it is never idle while we think. The last
        # few calls are kept for whichever worker is free first, not queued behind a long run.
        for depth, kept in enumerate((0, 2 * (len(self._workers) - 1))):
            for worker in self._workers:
                if len(self._waiting) > kept and worker.ready and len(worker.batches) == depth:
                    share = 1 + len(self) // (4 * len(self._workers))
                    size = min(len(self._waiting), share, _LARGEST_BATCH)
                    self._send(worker, deque(self._waiting.popleft() for _ in range(size)))

    def _call_in_new_processes(self) -> None:
        """They start side by side, since that is most of their cost, and play one at a time."""
        calls = [(number, call[1]) for number, call in self._for_new_processes]
        with contextlib.ExitStack() as stack:
            pools = [
                stack.enter_context(ProcessPool(self._host, 1, self._tick, arguments[0]))
                for _, arguments in calls
            ]
            for pool, (number, (_, function, *arguments)) in zip(pools, calls, strict=True):
                pool.submit((function, tuple(arguments)))
                try:
                    self._answers[number] = pool.take()
                except GameError:
                    self._answers[number] = Answer(None, 0)
                self._for_new_processes.popleft()
                self._given = max(self._given, number + 1)

    def _send(self, worker: _Worker, batch: deque[tuple[int, Call]]) -> None:
        self._given = max(self._given, batch[-1][0] + 1)
        worker.batches.append(batch)
        try:
            worker.pipe.send([call for _, call in batch])
        except OSError:
            worker.ready = False

    def _receive(self) -> None:
        pipes = [worker.pipe for worker in self._workers if worker.open]
        ready = _readable([*pipes, *(worker.control for worker in self._workers)])
        self._tick()
        for index, worker in enumerate(self._workers):
            if worker.pipe in ready:
                self._read(worker)
            elif worker.control in ready:
                try:
                    death = worker.control.recv()
                except (EOFError, OSError):
                    self._workers[index] = self._successor(worker)
                    continue
                worker.up = True
                if death:
                    self._recover(worker, death)

    def _read(self, worker: _Worker) -> None:
        worker.far_end.close()  # It has arrived.
        try:
            message = worker.pipe.recv()
        except (EOFError, OSError):
            worker.open = worker.ready = False
            return
        if isinstance(message, int):
            worker.ready = self._has_started = True
            with contextlib.suppress(psutil.Error):
                worker.process = psutil.Process(message)
            if worker.batches:  # A suspect, which has waited for this process.
                self._send(worker, worker.batches.pop())
        elif isinstance(message, BreakplayError):
            worker.refusal = message
        else:
            self._take_answers(worker, message)

    def _take_answers(self, worker: _Worker, spool: bytes) -> None:
        file = io.BytesIO(spool)
        while file.tell() < len(spool):
            index, value, steps = pickle.load(file)
            if index == worker.answered:  # A worker may die just after it has sent its spool.
                self._answers[worker.batches[0].popleft()[0]] = Answer(value, steps)
                worker.answered, worker.false_starts = index + 1, -1
                if not worker.batches[0]:
                    worker.batches.popleft()

    def _recover(self, worker: _Worker, death: Death) -> None:
        """The call that was in progress gets the blame. Those that had not begun are put back."""
        while worker.open and _has_news(worker.pipe):
            self._read(worker)
        worker.hang_up()
        self._take_answers(worker, death.spool)
        calls, error = worker.unanswered(), GameFault(death.fault)
        culprit = calls.pop(0) if death.call == worker.answered else None
        self._put_back(calls)
        worker.false_starts = 0 if culprit else worker.false_starts + 1
        if not self._has_started or worker.false_starts >= _MOST_FALSE_STARTS:
            raise worker.refusal or self._host.explain(error, starting=True)
        worker.restart()
        if culprit and death.fault.cause in _OUTSIDE_CAUSES and culprit[0] not in self._suspects:
            self._suspects.add(culprit[0])
            worker.batches.append(deque([culprit]))
        elif culprit:
            self._answers[culprit[0]] = Answer(error, death.steps)

    def _successor(self, worker: _Worker) -> _Worker:
        """For a worker whose supervisor was killed."""
        worker.end(2)  # First: a worker that saw its pipe close would leave orphans.
        worker.hang_up()
        if not worker.up and (worker.supervisor.exitcode or 0) >= 0:
            raise GameError(
                "A worker process ended before it reached your code. In a script, call breakplay "
                'under if __name__ == "__main__":'
            )
        if worker.false_starts >= _MOST_FALSE_STARTS:
            raise GameError(
                "A worker process ended again and again. Is the memory full, or the disk that "
                "holds temporary files?"
            )
        worker.control.close()
        self._put_back(worker.unanswered())
        successor = _Worker(self._host, self._hash_seed)
        successor.false_starts = worker.false_starts + 1
        return successor

    def _put_back(self, calls: list[tuple[int, Call]]) -> None:
        self._waiting = deque(sorted([*calls, *self._waiting], key=lambda call: call[0]))


def _has_news(pipe: Any) -> bool:
    """Whether it has a message or has been closed. On Windows, `poll` raises for the second."""
    return bool(wait([pipe], 0))


def _readable(pipes: list[Any]) -> list[Any]:
    if os.name != "nt" or len(pipes) <= MAX_WORKERS:
        return wait(pipes, _POLL_SECONDS)
    # Windows can wait on 63 handles.
    return wait(pipes[:MAX_WORKERS], _POLL_SECONDS / 10) + wait(pipes[MAX_WORKERS:], 0)
