"""Many runs, answered in the order of asking: the contract, and local worker processes."""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import signal
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from multiprocessing import resource_tracker
from multiprocessing.connection import wait
from typing import Any, Self

import psutil  # type: ignore[import-untyped,unused-ignore]

from breakplay.core.fault import Fault, GameFault, last_words
from breakplay.errors import BreakplayError, GameError
from breakplay.exploits.play.player import Player
from breakplay.spec import Spec
from breakplay.workers.supervisor import OUT_OF_MEMORY, Death, end_processes, keep, send_pipe
from breakplay.workers.worker import Call, failed

MAX_WORKERS = 60
HASH_SEED = 1
"""Every worker has it, so a game that loops over a set of text plays alike in all of them."""
_ENVIRONMENT = threading.RLock()  # A cluster's worker starts processes from several threads.
_POLL_SECONDS = 0.1
_MOST_FALSE_STARTS = 4
_OUTSIDE_CAUSES = ("SIGKILL", "SIGTERM", "SIGHUP", OUT_OF_MEMORY)
"""Someone else may have killed the game, or earlier runs may have leaked. A fresh game tells."""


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
        """The oldest answer that has not been taken. Raises what the call raised.

        If the game crashes or hangs in `Player.play`, the answer is a `Played` with a fault. In
        any other call, this raises `GameFault`. Either way, the pool goes on with a new game.
        """

    @abstractmethod
    def drop_waiting(self) -> None:
        """Forget the calls that no player has been given."""

    @abstractmethod
    def close(self) -> None:
        """Release the games, without waiting for answers."""

    def expect_hangs(self, keys: frozenset[Any]) -> None:  # noqa: B027
        """A step that is slow, or grows, at one of these `Fault.key`s may be ended early."""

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


def in_new_process(
    player: Player, hash_seed: int, function: Callable[..., Any], *arguments: Any
) -> Any:
    """For `Pool.map`: the call is played by a new game, in a process with that hash seed.

    The answer is the call's value, the `Fault` that ended it, or None if the game did not start.
    This body runs only in a pool that has no processes.
    """
    return function(player, *arguments)


def all_cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, MAX_WORKERS)


@contextlib.contextmanager
def ctrl_c_held() -> Iterator[None]:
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
def seeded_hashes(seed: int) -> Iterator[None]:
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
    """A keeper, and the game that it holds now."""

    def __init__(self, spec: Spec, known_hangs: frozenset[Any], hash_seed: int) -> None:
        context = multiprocessing.get_context("spawn")
        self.control, far_end = context.Pipe()
        self.keeper = context.Process(target=keep, args=(far_end, spec), daemon=True)
        with seeded_hashes(hash_seed), ctrl_c_held():
            self.keeper.start()
        far_end.close()
        self.up = False
        self.false_starts = 0
        """Games in a row that ended with nothing played."""
        self.game: psutil.Process | None = None
        self.order(known_hangs)
        self.new_game()

    def new_game(self) -> None:
        self.pipe, self.far_end = multiprocessing.Pipe()
        self.open, self.ready, self.answered = True, False, 0
        self.batches: deque[list[tuple[int, Call]]] = deque()
        self.refusal: BreakplayError | None = None
        self.order(None)
        with contextlib.suppress(OSError):
            send_pipe(self.control, self.far_end)

    def hang_up(self) -> None:
        self.far_end.close()
        self.pipe.close()

    def order(self, message: Any) -> None:
        with contextlib.suppress(OSError):  # Its end shows when the pipe is next read.
            self.control.send(message)

    def end(self, seconds: float) -> None:
        """Once `control` is closed, the keeper clears up, unless it was killed."""
        self.keeper.join(seconds)
        if self.keeper.exitcode != 0 and self.game and self.game.is_running():
            with contextlib.suppress(psutil.Error):
                end_processes(self.game.pid, [self.game, *self.game.children(recursive=True)])
        self.keeper.kill()
        self.keeper.join()


class ProcessPool(Pool):
    """Local worker processes with one game each.

    `tick` is called several times a second while waiting, and may raise to stop the wait.
    """

    def __init__(
        self,
        spec: Spec,
        workers: int,
        tick: Callable[[], None] = lambda: None,
        hash_seed: int = HASH_SEED,
    ) -> None:
        self._spec, self._tick, self._known_hangs = spec, tick, frozenset[Any]()
        self._hash_seed = hash_seed
        self._workers = [_Worker(spec, self._known_hangs, hash_seed) for _ in range(workers)]
        self._waiting: deque[tuple[int, Call]] = deque()
        self._answers: dict[int, Any] = {}
        self._suspects: set[int] = set()
        self._submitted = self._taken = self._given = 0
        self._largest_batch, self._has_started = 32, False

    def close(self) -> None:
        for worker in self._workers:
            worker.up = worker.up or worker.control.poll()
            worker.hang_up()
            worker.control.close()
        deadline = time.monotonic() + 10
        for worker in self._workers:
            worker.end(max(0.0, deadline - time.monotonic()) if worker.up else 0)
        self._workers = []

    def __len__(self) -> int:
        return self._submitted - self._taken

    def submit(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._waiting.append((self._submitted, (function, arguments)))
        self._submitted += 1

    def drop_waiting(self) -> None:
        while self._submitted > self._given:
            self._waiting.pop()
            self._submitted -= 1

    def expect_hangs(self, keys: frozenset[Any]) -> None:
        if keys != self._known_hangs:
            self._known_hangs = keys
            for worker in self._workers:
                worker.order(keys)

    def take(self) -> Any:
        self._dispatch()
        while self._taken not in self._answers:
            self._receive()
            self._dispatch()
        answer = self._answers.pop(self._taken)
        self._suspects.discard(self._taken)
        self._taken += 1
        if isinstance(answer, BreakplayError):
            raise answer
        return answer

    def _dispatch(self) -> None:
        if self._waiting and self._waiting[0][1][0] is in_new_process:
            self._play_in_new_processes()
        # A second batch waits at each worker, so that it is never idle while we think. The last
        # few calls are kept for whichever worker is free first, not queued behind a long run.
        for depth, kept in enumerate((0, 2 * (len(self._workers) - 1))):
            for worker in self._workers:
                if len(self._waiting) > kept and worker.ready and len(worker.batches) == depth:
                    share = 1 + len(self) // (4 * len(self._workers))
                    size = min(len(self._waiting), share, self._largest_batch)
                    self._send(worker, [self._waiting.popleft() for _ in range(size)])

    def _play_in_new_processes(self) -> None:
        """They start side by side, since that is most of their cost, and play one at a time."""
        calls = [(number, call[1]) for number, call in self._waiting if call[0] is in_new_process]
        with contextlib.ExitStack() as stack:
            pools = [
                stack.enter_context(ProcessPool(self._spec, 1, self._tick, arguments[0]))
                for _, arguments in calls
            ]
            for pool, (number, (_, function, *arguments)) in zip(pools, calls, strict=True):
                try:
                    (answer,) = pool.map(function, [tuple(arguments)])
                except GameError as error:
                    answer = error.fault if isinstance(error, GameFault) else None
                self._waiting = deque(call for call in self._waiting if call[0] != number)
                self._answers[number], self._given = answer, max(self._given, number + 1)

    def _send(self, worker: _Worker, batch: list[tuple[int, Call]]) -> None:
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
                    self._bury(worker, death)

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
                worker.game = psutil.Process(message)
            if worker.batches:  # A suspect, which has waited for this game.
                self._send(worker, worker.batches.pop())
        elif isinstance(message, BreakplayError):
            worker.refusal = message
        else:
            batch = worker.batches.popleft()
            if isinstance(message[-1], GameFault):
                message[-1] = failed(batch[len(message) - 1][1], message[-1].fault)
                worker.batches.appendleft(batch[len(message) :])
                worker.ready = False
            self._answers.update(zip((number for number, _ in batch), message, strict=False))
            worker.answered += len(message)
            worker.false_starts = -1

    def _bury(self, worker: _Worker, death: Death) -> None:
        """One call gets the blame. The game's other calls are played again."""
        while worker.open and worker.pipe.poll():
            self._read(worker)
        worker.hang_up()
        calls, fault = [call for batch in worker.batches for call in batch], death.fault
        culprit = None
        if death.call is not None and death.call >= worker.answered:
            # A batch is answered as a whole, so each death would waste the runs before it.
            culprit, self._largest_batch = calls.pop(death.call - worker.answered), 1
        self._put_back(calls)
        worker.false_starts = 0 if culprit else worker.false_starts + 1
        if not self._has_started or worker.false_starts >= _MOST_FALSE_STARTS:
            raise worker.refusal or _false_start(fault)
        worker.new_game()
        is_doubtful = fault.cause in _OUTSIDE_CAUSES and fault.key not in self._known_hangs
        if culprit and is_doubtful and culprit[0] not in self._suspects:
            self._suspects.add(culprit[0])
            worker.batches.append([culprit])
        elif culprit:
            self._answers[culprit[0]] = failed(culprit[1], fault)

    def _successor(self, worker: _Worker) -> _Worker:
        """For a worker whose keeper was killed."""
        worker.end(2)  # First: a game that saw its pipe close would leave orphans.
        worker.hang_up()
        if not worker.up and (worker.keeper.exitcode or 0) >= 0:
            raise GameError(
                "A worker process ended before it reached the game. In a script, call breakplay "
                'under if __name__ == "__main__":'
            )
        if worker.false_starts >= _MOST_FALSE_STARTS:
            raise GameError(
                "A worker process ended again and again. Is the memory full, or the disk that "
                "holds temporary files?"
            )
        worker.control.close()
        self._put_back([call for batch in worker.batches for call in batch])
        successor = _Worker(self._spec, self._known_hangs, self._hash_seed)
        successor.false_starts = worker.false_starts + 1
        return successor

    def _put_back(self, calls: list[tuple[int, Call]]) -> None:
        self._waiting = deque(sorted([*calls, *self._waiting], key=lambda call: call[0]))


def _readable(pipes: list[Any]) -> list[Any]:
    if os.name != "nt" or len(pipes) <= MAX_WORKERS:
        return wait(pipes, _POLL_SECONDS)
    # Windows can wait on 63 handles.
    return wait(pipes[:MAX_WORKERS], _POLL_SECONDS / 10) + wait(pipes[MAX_WORKERS:], 0)


def _false_start(fault: Fault) -> GameError:
    key = {"timeout": "timeout", OUT_OF_MEMORY: "memory"}.get(fault.cause)
    hint = f" If it needs more, raise [game] {key}." if key else ""
    return GameError(f"The game did not start: {fault}{hint}{last_words(fault.output)}")
