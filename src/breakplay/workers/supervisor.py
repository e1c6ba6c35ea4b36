"""The process that starts a game's process, watches its time and memory, and clears up after it.

It runs none of the game's code, so it outlives anything that the game does, and it still clears
up when the hunt itself is killed. On Linux a new game is a fork of it, which takes milliseconds
where a fresh interpreter takes most of a second.
"""

from __future__ import annotations

import contextlib
import ctypes
import math
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
import time
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, NamedTuple

import psutil  # type: ignore[import-untyped,unused-ignore]

from breakplay.core.fault import Fault
from breakplay.spec import Spec
from breakplay.workers import faults, worker
from breakplay.workers.heartbeat import (
    BEATS,
    CALLS,
    IDLE,
    OUTPUT,
    SEED,
    SIZE,
    STARTING,
    STATE,
    step_of,
)

OUT_OF_MEMORY = "out of memory"
_START_SECONDS = 60.0
_ENGINE_SECONDS = 5.0  # An adapter times its own engine, and knows more about why it hung.
_LOOK_SECONDS, _CENSUS_SECONDS = 0.04, 1.0
_LEAST_PATIENCE, _PATIENCE_SHARE = 0.1, 1 / 20
_SUSPECT_GROWTH = 128 << 20
_MAX_LOG_BYTES = 1 << 20
_PR_SET_CHILD_SUBREAPER = 36
_LINUX, _WINDOWS = sys.platform == "linux", sys.platform == "win32"


class Death(NamedTuple):
    """A game's process has ended, and so has all that it started."""

    fault: Fault
    call: int | None
    """Which of its calls it was in, counting from 0."""


def keep(control: Connection, spec: Spec) -> None:
    """Take orders: None, and then a pipe, for a new game; or the keys of the known hangs.

    Sends None once it is up, and a `Death` for each game.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    multiprocessing.current_process().daemon = False  # Or it could have no children.
    if hasattr(os, "setsid"):
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
        os.setsid()
        os.register_at_fork(after_in_child=control.close)
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A night of them would fill the disk.
    if _LINUX:
        # Orphans then come to this process, even those that left the game's process group.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    import gymnasium  # noqa: F401  Every game needs it, and a fork has it for nothing.

    # Either error means that the hunt is over or was killed, or that there is no room to go on.
    with contextlib.suppress(EOFError, OSError):
        control.send(None)
        with tempfile.TemporaryDirectory(prefix="breakplay-", ignore_cleanup_errors=True) as folder:
            _serve(control, spec, Path(folder))


def _serve(control: Connection, spec: Spec, folder: Path) -> None:
    game, known, slowest = None, frozenset[Any](), 0.0
    try:
        while True:
            waited: list[Any] = [control, game.process.sentinel] if game else [control]
            if control in wait(waited, _LOOK_SECONDS if game else None):
                if (order := control.recv()) is None:
                    game = _Game(_receive_pipe(control), spec, folder, slowest)
                else:
                    known = order
            elif game and (death := game.look(known)):
                slowest, game = game.slowest, None
                control.send(death)
    finally:
        if game:
            game.process.join(1 if game.pulse[STATE] == IDLE else 0)  # Let it close its game.
            game.kill()


def send_pipe(control: Any, pipe: Any) -> None:
    """This does not wait for the keeper. Keep `pipe` open until it has arrived, or macOS may
    drop it on the way."""
    if _WINDOWS:
        control.send(pipe)
        return
    # Pickling it would need a server thread and a socket on disk. `reduction.send_handle` waits
    # for an acknowledgement on macOS and from Python 3.14, and would take a message for one.
    with _as_socket(control) as channel:
        socket.send_fds(channel, [b"."], [pipe.fileno()])


def _receive_pipe(control: Connection) -> Any:
    if _WINDOWS:
        return control.recv()
    with _as_socket(control) as channel:
        _, descriptors, _, _ = socket.recv_fds(channel, 1, 1)
    if not descriptors:
        raise EOFError
    os.set_inheritable(descriptors[0], False)
    return Connection(descriptors[0])


def _as_socket(control: Connection) -> socket.socket:
    channel = socket.socket(fileno=os.dup(control.fileno()))
    channel.setblocking(True)  # A default timeout would otherwise reach `control` as well.
    return channel


def end_processes(leader: int, others: list[psutil.Process]) -> None:
    """Kill a process group, and these processes."""
    if hasattr(os, "killpg"):
        with contextlib.suppress(OSError):
            os.killpg(leader, signal.SIGKILL)
    for process in others:
        with contextlib.suppress(psutil.Error):
            process.kill()


class _Game:
    """One life of a game's process."""

    def __init__(self, pipe: Connection, spec: Spec, folder: Path, slowest: float) -> None:
        context: Any = multiprocessing.get_context("fork" if _LINUX else "spawn")
        self._spec, self._log, self._stacks = spec, folder / "output", folder / "stacks"
        self._log.write_bytes(b"")
        self._stacks.write_bytes(b"")
        self.pulse = context.RawArray("q", SIZE)
        arguments = pipe, spec, self.pulse, self._log, self._stacks
        self.process = context.Process(target=worker.serve, args=arguments)
        self.process.start()
        pipe.close()
        self._family = _descendants()
        self._counted = self._looked = time.monotonic()
        self._beats, self._silence, self._sampled = 0, 0.0, False
        self._held = math.inf
        """Its memory when this step began, until the step has been sampled for growing."""
        self.slowest = slowest
        """The longest that a step has taken and still ended."""

    def look(self, known: frozenset[Any]) -> Death | None:
        pulse, table, now = self.pulse[:], self._spec.game, time.monotonic()
        if (code := self.process.exitcode) is not None:
            return self._died(faults.from_exit(code, self._dump(), self._spec.folder), pulse)
        memory = self._memory(now)
        if pulse[BEATS] != self._beats or pulse[STATE] == IDLE:
            self._held = memory if pulse[STATE] != STARTING else math.inf
            if self._beats:  # Not its start.
                self.slowest = max(self.slowest, self._silence)
            self._beats, self._silence, self._sampled = pulse[BEATS], 0.0, False
        else:  # If this process was held up as well, the machine stalled, and not the game.
            self._silence += min(now - self._looked, 10 * _LOOK_SECONDS)
        self._looked = now
        self._trim_log()
        over = memory > table.memory * 2**20
        if over or (known and memory > self._held + _SUSPECT_GROWTH):
            self._held = math.inf
            fault = self._sample("crash", OUT_OF_MEMORY, f"it took over {table.memory:,} MB")
            if over or fault.key in known:
                return self._died(fault, pulse)
        starting = pulse[STATE] == STARTING
        limit = table.timeout
        if table.has_engine:
            limit, known = limit + _ENGINE_SECONDS, frozenset()
        late = self._silence > (max(limit, _START_SECONDS) if starting else limit)
        patience = max(_LEAST_PATIENCE, table.timeout * _PATIENCE_SHARE, 3 * self.slowest)
        if late or (known and not starting and not self._sampled and self._silence > patience):
            self._sampled = True
            seconds = max(table.timeout, _START_SECONDS * starting)
            fault = self._sample("hang", "timeout", f"it took over {seconds:g} s")
            if late or (fault.key in known and self.pulse[BEATS] == pulse[BEATS]):
                return self._died(fault, pulse)
        return None

    def kill(self) -> None:
        end_processes(self.process.pid, [*_descendants(), *_orphans(str(self._log))])
        self.process.kill()
        self.process.join()
        deadline = time.monotonic() + 5
        while (left := _descendants()) and time.monotonic() < deadline:
            end_processes(self.process.pid, left)
            psutil.wait_procs(left, 0.05)

    def _died(self, fault: Fault, pulse: list[int]) -> Death:
        self.kill()
        self.process.close()
        output = worker.read_output(self._log, self.pulse[OUTPUT])
        fault = fault._replace(step=step_of(pulse), seed=pulse[SEED], output=output)
        fault = faults.shareable(fault, self._spec)
        return Death(fault, None if pulse[STATE] in (STARTING, IDLE) else pulse[CALLS] - 1)

    def _sample(self, kind: Any, cause: str, message: str) -> Fault:
        dump = ""
        if worker.ASK_FOR_STACK:
            os.kill(self.process.pid, worker.ASK_FOR_STACK)
            deadline = time.monotonic() + 2
            # It is written line by line, and ends with the frames that every stack begins with.
            while time.monotonic() < deadline and not _whole(dump := self._dump()):
                time.sleep(0.002)
            os.truncate(self._stacks, 0)
        return faults.from_sample(kind, cause, message, dump, self._spec.folder)

    def _dump(self) -> str:
        return self._stacks.read_text("ascii", "replace")

    def _memory(self, now: float) -> int:
        if now - self._counted > _CENSUS_SECONDS:
            self._family, self._counted = _descendants(), now
            for process in self._family:
                with contextlib.suppress(psutil.Error):
                    if process.pid != self.process.pid and process.ppid() == os.getpid():
                        process.wait(0)  # An orphan that has ended.
        total = 0
        for process in self._family:
            with contextlib.suppress(psutil.Error):
                total += process.memory_info().rss
        return total

    def _trim_log(self) -> None:
        with contextlib.suppress(OSError):
            if self._log.stat().st_size > _MAX_LOG_BYTES:
                kept = worker.read_output(self._log, self.pulse[OUTPUT])
                self._log.write_text(kept, "utf-8")
                self.pulse[OUTPUT] = 0


def _descendants() -> list[psutil.Process]:
    """psutil reads every process on the machine for this, which adds up over many keepers."""
    if not (_LINUX and Path(f"/proc/self/task/{os.getpid()}/children").exists()):
        return list(psutil.Process().children(recursive=True))
    found, parents = [], [os.getpid()]
    while parents:
        with contextlib.suppress(OSError):
            for thread in Path(f"/proc/{parents.pop()}/task").iterdir():
                with contextlib.suppress(OSError):
                    children = [int(pid) for pid in (thread / "children").read_text().split()]
                    parents += children
                    found += children
    processes = []
    for pid in found:
        with contextlib.suppress(psutil.Error):
            processes.append(psutil.Process(pid))
    return processes


def _orphans(mark: str) -> list[psutil.Process]:
    """Only Linux hands them to this process. Elsewhere they are known by their environment."""
    others = () if _LINUX else psutil.process_iter(["environ"])
    return [p for p in others if (p.info["environ"] or {}).get(worker.MARK) == mark]


def _whole(dump: str) -> bool:
    return " in serve\n" in dump or dump.endswith(("...\n", "frame>\n"))
