"""One interface to pipes and sockets, and the log file for whatever else a game prints."""

from __future__ import annotations

import contextlib
import os
import re
import socket
import subprocess
import tempfile
import threading
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

SELECTS_PIPES = os.name != "nt"
_BLOCK = 1 << 16
_MAX_LOG, _TAIL = 4 << 20, 4000


class Stream:
    """A non-blocking connection to the game. `source` is the object to give to a selector."""

    def __init__(
        self, read: Callable[[int], bytes], write: Callable[[Any], int], ends: Sequence[Any]
    ) -> None:
        self._read, self.write, self._ends = read, write, ends
        self.source = ends[0]
        self.partial = bytearray()
        """What has come of the next line."""
        self.closed = False

    def read(self) -> bytes | None:
        """Empty at the end, and None if there is nothing yet."""
        try:
            return self._read(_BLOCK)
        except BlockingIOError:
            return None
        except OSError:
            return b""

    def close(self) -> None:
        self.closed = True
        for end in self._ends:
            with contextlib.suppress(OSError):
                end.close()


def stream_of(connection: socket.socket) -> Stream:
    connection.setblocking(False)
    if connection.family == socket.AF_INET:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return Stream(connection.recv, connection.send, [connection])


def pipes_of(process: subprocess.Popen[bytes]) -> Stream:
    assert process.stdin and process.stdout
    source, sink = process.stdout, process.stdin
    if SELECTS_PIPES:
        os.set_blocking(source.fileno(), False)
        os.set_blocking(sink.fileno(), False)
        read, write = partial(os.read, source.fileno()), partial(os.write, sink.fileno())
        return Stream(read, write, [source, sink])
    # Windows can wait only on sockets, so two threads join the pipes to one.
    near, far = socket.socketpair()
    hang_up = partial(far.shutdown, socket.SHUT_WR)
    for pump in (
        (source.read, far.send, [hang_up, source.close]),
        (far.recv, sink.write, [sink.close, far.close]),
    ):
        threading.Thread(target=_pump, args=pump, daemon=True).start()
    return stream_of(near)


def _pump(read: Any, write: Any, last: Sequence[Callable[[], None]]) -> None:
    with contextlib.suppress(OSError, ValueError):
        while data := read(_BLOCK):
            while data := data[write(data) :]:
                pass
    for step in last:
        with contextlib.suppress(OSError):
            step()


class Log:
    """A file, and not a pipe: a game can never be held up by what it prints to it."""

    def __init__(self) -> None:
        handle, name = tempfile.mkstemp(prefix="breakplay-", suffix=".log")
        os.close(handle)
        self.path = self._name = Path(name)
        """The path at which the game can read the log."""
        self.file = self.path.open("a+b", buffering=0)
        if (handle_path := Path(f"/proc/{os.getpid()}/fd/{self.file.fileno()}")).exists():
            self.path = handle_path
            self.unlink()

    def add(self, text: bytes) -> None:
        self.file.write(text)

    def clear(self) -> None:
        if self._size():
            self.file.truncate(0)

    def trim(self) -> None:
        if self._size() > _MAX_LOG:
            kept = self._last()
            self.file.truncate(0)
            self.add(kept)

    def tail(self) -> str:
        return re.sub(r"\x1b\[[\d;]*m", "", self._last().decode(errors="replace")).strip()

    def unlink(self) -> None:
        """Remove the file's name early, so that nothing is left if this process is killed."""
        with contextlib.suppress(OSError):
            self._name.unlink()

    def close(self) -> None:
        self.file.close()
        self.unlink()

    def _size(self) -> int:
        return os.fstat(self.file.fileno()).st_size

    def _last(self) -> bytes:
        self.file.seek(max(0, self._size() - _TAIL))
        return self.file.read(_TAIL)
