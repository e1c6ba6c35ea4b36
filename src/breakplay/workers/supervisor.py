"""The process that starts a worker, watches its time and memory, and clears up after it.

It runs none of the user's code, so it outlives anything that the worker does, and it still clears
up when the command itself is killed. On Linux a new worker is a fork of it, which takes
milliseconds where a fresh interpreter takes most of a second.
"""

from __future__ import annotations

import contextlib
import ctypes
import math
import mmap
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

from breakplay.core.fault import OUT_OF_MEMORY, Fault
from breakplay.workers import faults, heartbeat as beats, worker
from breakplay.workers.host import Host

_LOOK_SECONDS, _CENSUS_SECONDS = 0.04, 1.0
_LEAST_PATIENCE, _PATIENCE_SHARE = 0.1, 1 / 20
_SUSPECT_GROWTH = 128 << 20
_MAX_LOG_BYTES = _SPOOL_BYTES = 1 << 20
_PR_SET_CHILD_SUBREAPER = 36
_LINUX, _WINDOWS = sys.platform == "linux", sys.platform == "win32"


class Death(NamedTuple):
    """A worker has ended, and so has all that it started."""

    fault: Fault
    call: int | None
    """Which of its calls it was in, counting from 0."""
    steps: int
    """The game steps of that call."""
    spool: bytes
    """The answers that it had not sent."""


def supervise(control: Connection, host: Host[Any]) -> None:
    """Start a worker for each pipe that comes. Sends None once it is up, and each `Death`."""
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
        # Orphans then come to this process, even those that left the worker's process group.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        host.preload()
    # Either error means that the command is over or was killed, or that there is no room to go on.
    with contextlib.suppress(EOFError, OSError):
        control.send(None)
        with tempfile.TemporaryDirectory(prefix="breakplay-", ignore_cleanup_errors=True) as folder:
            _serve(control, _Watch(host, Path(folder)))


def _serve(control: Connection, watch: _Watch) -> None:
    while True:
        watch.start(_receive_pipe(control))
        try:
            while not (death := watch.look()):
                if control in wait([control, watch.process.sentinel], _LOOK_SECONDS):
                    watch.process.join(watch.heartbeat[beats.STATE] == beats.IDLE)  # Let it close.
                    return
        finally:
            watch.kill()
        control.send(watch.complete(death))


def send_pipe(control: Any, pipe: Any) -> None:
    """This does not wait. Keep `pipe` open until it has arrived, or macOS may drop it."""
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


class _Watch:
    """One worker at a time. Where one has hung or outgrown its memory, the next is ended sooner."""

    def __init__(self, host: Host[Any], scratch: Path) -> None:
        self._host, self._scratch = host, scratch
        self._log, self._stacks = scratch / worker.LOG, scratch / worker.STACKS
        self._known: set[object] = set()
        self._slowest = 0.0
        """The longest that a step has taken and still ended."""

    def start(self, pipe: Connection) -> None:
        context: Any = multiprocessing.get_context("fork" if _LINUX else "spawn")
        self._log.write_bytes(b"")
        self._stacks.write_bytes(b"")
        self.heartbeat = context.RawArray("q", beats.SIZE)
        # Only a fork can share memory that no file backs, and so needs no room on a full disk.
        self._spool = mmap.mmap(-1, _SPOOL_BYTES) if _LINUX else context.RawArray("B", _SPOOL_BYTES)
        arguments = pipe, self._host, (self.heartbeat, self._spool), self._scratch
        self.process = context.Process(target=worker.serve, args=arguments)
        self.process.start()
        pipe.close()
        self._family = _descendants()
        self._counted = self._looked = time.monotonic()
        self._progress, self._silence, self._sampled = _progress(self.heartbeat), 0.0, False
        self._held = math.inf
        """Its memory when this step began, until the step has been sampled for growing."""

    def look(self) -> Fault | None:
        """The fault for which the worker must end, if there is one."""
        if (code := self.process.exitcode) is not None:
            return faults.from_exit(code, self._dump(), self._host.folder)
        heartbeat, limits, now = self.heartbeat[:], self._host.limits, time.monotonic()
        memory, state, tick = self._memory(now), heartbeat[beats.STATE], heartbeat[beats.TICK]
        if _progress(heartbeat) != self._progress or state == beats.IDLE or tick == beats.UNTIMED:
            self._held = memory if state != beats.STARTING else math.inf
            if any(self._progress):  # Not its start.
                self._slowest = max(self._slowest, self._silence)
            self._progress, self._silence, self._sampled = _progress(heartbeat), 0.0, False
        else:  # If this process was held up as well, the machine stalled, and not the worker.
            self._silence += min(now - self._looked, 10 * _LOOK_SECONDS)
        self._looked = now
        self._trim_log()
        starting = state == beats.STARTING or tick == beats.LOADING
        hasty = self._known and not (starting or heartbeat[beats.PATIENT] or limits.grace)
        over = memory > limits.megabytes * 2**20
        if over or (hasty and memory > self._held + _SUSPECT_GROWTH):
            self._held = math.inf
            fault = self._sample("crash", OUT_OF_MEMORY, f"it took over {limits.megabytes:,} MB")
            if over or fault.key in self._known:
                return self._remembered(fault)
        seconds = limits.start_timeout if starting else limits.timeout
        late = self._silence > seconds + limits.grace
        patience = max(_LEAST_PATIENCE, seconds * _PATIENCE_SHARE, 3 * self._slowest)
        if late or (hasty and not self._sampled and self._silence > patience):
            self._sampled = True
            fault = self._sample("hang", "timeout", f"it took over {seconds:g} s")
            if late or (fault.key in self._known and _progress(self.heartbeat) == self._progress):
                return self._remembered(fault)
        return None

    def kill(self) -> None:
        end_processes(self.process.pid, [*_descendants(), *_orphans(str(self._scratch))])
        self.process.kill()
        self.process.join()
        deadline = time.monotonic() + 5
        while (left := _descendants()) and time.monotonic() < deadline:
            end_processes(self.process.pid, left)
            psutil.wait_procs(left, 0.05)
        self.process.close()

    def complete(self, fault: Fault) -> Death:
        host, heartbeat = self._host, self.heartbeat[:]
        fault = fault._replace(output=worker.read_output(self._log, heartbeat[beats.OUTPUT]))
        return Death(
            host.shareable(host.placed(fault, heartbeat)),
            heartbeat[beats.CALLS] - 1 if heartbeat[beats.STATE] == beats.BUSY else None,
            beats.steps_of_call(heartbeat),
            bytes(memoryview(self._spool)[: heartbeat[beats.SPOOLED]]),
        )

    def _remembered(self, fault: Fault) -> Fault:
        if fault.line:
            self._known.add(fault.key)
        return fault

    def _sample(self, kind: Any, cause: str, message: str) -> Fault:
        dump = ""
        if worker.ASK_FOR_STACK:
            os.kill(self.process.pid, worker.ASK_FOR_STACK)
            deadline = time.monotonic() + 2
            # It is written line by line, and ends with the frames that every stack begins with.
            while time.monotonic() < deadline and not _whole(dump := self._dump()):
                time.sleep(0.002)
            os.truncate(self._stacks, 0)
        return faults.from_sample(kind, cause, message, dump, self._host.folder)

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
                kept = worker.read_output(self._log, self.heartbeat[beats.OUTPUT])
                self._log.write_text(kept, "utf-8")
                self.heartbeat[beats.OUTPUT] = 0


def _progress(heartbeat: Any) -> list[int]:
    return [heartbeat[slot] for slot in (beats.TICK, beats.STEPS, beats.BEATS, beats.CALLS)]


def _descendants() -> list[psutil.Process]:
    """psutil reads every process on the machine for this, which adds up over many supervisors."""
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
