"""The process in which users' code runs."""

from __future__ import annotations

import contextlib
import ctypes
import faulthandler
import os
import pickle
import signal
import sys
import threading
import time
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import psutil  # type: ignore[import-untyped,unused-ignore]

from breakplay.core import GameFault
from breakplay.workers.faults import MAX_RAW_TEXT
from breakplay.workers.heartbeat import BUSY, CALLS, IDLE, OUTPUT, SPOOLED, STATE
from breakplay.workers.host import Call, Host, answer

ASK_FOR_STACK = getattr(signal, "SIGUSR2", None)
MARK = "BREAKPLAY_WORKER"
"""An environment variable by which all that a worker has started can be found."""
LOG, STACKS = "output", "stacks"
_CLOSE_SECONDS = 2.0


def serve(pipe: Connection, host: Host[Any], shared: tuple[Any, Any], scratch: Path) -> None:
    """Answer lists of calls. The first message is the process id, or why the guest did not start.

    A list's answers are sent together. Until then they are kept in a spool that the supervisor
    shares, so that a crash loses none. A `GameFault` ends the process, unless it is `intact`,
    because nobody knows what state the guest is left in.
    """
    log = _prepare(host, scratch)
    inbox: SimpleQueue[list[Call] | None] = SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, inbox), daemon=True).start()
    heartbeat: Any = memoryview(shared[0]).cast("B").cast("q")
    spool = memoryview(shared[1]).cast("B")
    try:
        guest = host.open(heartbeat, scratch)
    except Exception as error:
        _send(pipe, host.explain(error, starting=True))
        return
    heartbeat[STATE] = IDLE
    _send(pipe, os.getpid())
    sound = True
    while sound and (calls := inbox.get()) is not None:
        for call in calls:
            heartbeat[OUTPUT], heartbeat[STATE] = os.lseek(log, 0, os.SEEK_END), BUSY
            value, steps = answer(host, guest, call, heartbeat)
            if isinstance(value, GameFault):
                said = value.fault.output or read_output(scratch / LOG, heartbeat[OUTPUT])
                value.fault, sound = host.shareable(value.fault._replace(output=said)), value.intact
            data, start = pickle.dumps((heartbeat[CALLS] - 1, value, steps)), heartbeat[SPOOLED]
            if sound and call is not calls[-1] and (stop := start + len(data)) <= len(spool):
                spool[start:stop], heartbeat[SPOOLED] = data, stop
                continue
            heartbeat[STATE] = IDLE  # Sending waits for the reader, which is no hang.
            _send(pipe, bytes(spool[:start]) + data)
            heartbeat[SPOOLED] = 0
            if not sound:
                heartbeat[STATE] = BUSY  # Closing is timed.
                break
    threading.Thread(target=_end_soon, daemon=True).start()
    with contextlib.suppress(Exception):
        host.close(guest)


def _send(pipe: Connection, message: object) -> None:
    with contextlib.suppress(OSError):  # The pool may close at any time, even while this starts.
        pipe.send(message)


def _prepare(host: Host[Any], scratch: Path) -> int:
    """Set up signals and output. Returns the open log."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if hasattr(os, "setsid"):
        os.setsid()  # Its own process group: whatever it starts can be ended with it.
    os.environ[MARK] = str(scratch)
    log, dump = (os.open(scratch / name, os.O_WRONLY | os.O_APPEND) for name in (LOG, STACKS))
    _redirect_output(2 if host.limits.shows_output else log)
    faulthandler.enable(dump, all_threads=False)
    if ASK_FOR_STACK:
        faulthandler.register(ASK_FOR_STACK, dump, all_threads=False)
    return log


def read_output(log: Path, start: int) -> str:
    """The last of what the game has printed since `start`."""
    try:
        with log.open("rb") as file:
            file.seek(max(start, file.seek(0, os.SEEK_END) - MAX_RAW_TEXT))
            return file.read(MAX_RAW_TEXT).decode(errors="replace")
    except OSError:
        return ""


def _redirect_output(output: int) -> None:
    """What is printed, from Python or from C, must stay out of the command's own output."""
    os.dup2(output, 1)
    os.dup2(output, 2)
    sys.stdout = sys.stderr = os.fdopen(output, "w", 1, "utf-8", "replace", closefd=False)
    if sys.platform == "linux":
        # C holds back what it prints to a file, and a segfault would take that with it.
        with contextlib.suppress(OSError, ValueError, AttributeError):
            libc = ctypes.CDLL(None)
            libc.setlinebuf(ctypes.c_void_p.in_dll(libc, "stdout"))


def _listen(pipe: Connection, inbox: SimpleQueue[list[Call] | None]) -> None:
    """Read in a thread, so that two full pipes cannot block each other."""
    with contextlib.suppress(EOFError, OSError):
        while True:
            inbox.put(pipe.recv())
    inbox.put(None)
    _end_soon()


def _end_soon() -> None:
    """The guest may be stuck in a call or in closing, and the supervisor may have been killed."""
    time.sleep(_CLOSE_SECONDS)
    if hasattr(os, "killpg"):
        os.killpg(0, signal.SIGKILL)
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            child.kill()
    os._exit(1)
