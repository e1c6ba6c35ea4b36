"""A game's process, and the lines that go to and from it over its pipes or a socket."""

from __future__ import annotations

import contextlib
import os
import secrets
import selectors
import signal
import socket
import subprocess
import tempfile
import time
from collections import deque
from typing import Any

import psutil  # type: ignore[import-untyped,unused-ignore]

from breakplay.adapters.bridge.launch import Launch
from breakplay.adapters.bridge.streams import Log, Stream, pipes_of, stream_of
from breakplay.errors import GameError

VERSION = 1
MAX_LINE = 16 << 20
_LOOK_SECONDS, _EXIT_SECONDS = 0.1, 1.0
_LEAST_NAP, _LONGEST_NAP = 0.00005, 0.005
_MOST_CALLERS = 8


class NoReply(Exception):
    """No whole line came. `partial` is what there was of one."""

    def __init__(self, ended: str | None, partial: bytes) -> None:
        self.ended, self.partial = ended, partial
        """`ended` says how the process ended. It is None if the time ran out."""


class ReplyTooLong(Exception):
    def __init__(self, start: bytes) -> None:
        self.start = start


class GameProcess:
    """A running game. It talks over its pipes or a socket, whichever its first line came by.

    The process stays in this one's process group, so whatever ends a worker ends its game.
    """

    def __init__(self, launch: Launch) -> None:
        token = secrets.token_hex(12)
        self._mark = token.encode()
        self._lines: deque[bytes] = deque()
        self._unsent = memoryview(b"")
        self._channel: Stream | None = None
        self._callers: deque[Stream] = deque()
        self._hung_up = False
        self._line_seconds = 0.0
        self.log = Log()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.setblocking(False)
        self._on_wait = launch.on_wait
        environment = os.environ | {
            **launch.environment,
            "BREAKPLAY_PROTOCOL": str(VERSION),
            "BREAKPLAY_TOKEN": token,
            "BREAKPLAY_PORT": str(self._listener.getsockname()[1]),
            "BREAKPLAY_OPTIONS": launch.options,
            "BREAKPLAY_LOG": str(self.log.path),
        }
        self._cleanup = contextlib.ExitStack()
        self._cleanup.callback(self.log.close)
        if launch.data_variables:
            data = tempfile.TemporaryDirectory(prefix="breakplay-", ignore_cleanup_errors=True)
            environment |= dict.fromkeys(launch.data_variables, self._cleanup.enter_context(data))
        try:
            self._process = subprocess.Popen(
                launch.command,
                bufsize=0,
                cwd=launch.folder,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.log.file,
            )
        except OSError as error:
            self._listener.close()
            self._cleanup.close()
            raise GameError(f"cannot run {launch.command[0]}: {error.strerror}.") from None
        self._pipes = pipes_of(self._process)
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._listener, selectors.EVENT_READ)
        self._selector.register(self._pipes.source, selectors.EVENT_READ, self._pipes)

    def send(self, line: bytes) -> None:
        """What does not fit now is sent while the reply is waited for."""
        self._unsent = memoryview(line)
        self._flush()

    def receive(self, seconds: float, coming: int = 1) -> bytes:
        """The next of `coming` lines, without its token. Raises `NoReply` or `ReplyTooLong`."""
        lines = self._lines
        if lines:
            return lines.popleft()
        began = time.perf_counter()
        # Being woken for each line costs both processes more than the line itself.
        if coming > 2 and (nap := min(coming * self._line_seconds / 2, _LONGEST_NAP)) > _LEAST_NAP:
            time.sleep(nap)
        self._wait(seconds)
        if coming > 2:
            self._line_seconds = (time.perf_counter() - began) / len(lines)
        return lines.popleft()

    def _wait(self, seconds: float) -> None:
        lines, waited, last = self._lines, 0.0, time.monotonic()
        while not lines:
            if self._hung_up or waited > seconds:
                raise self._no_reply()
            ready = self._selector.select(0.001 if self._unsent else _LOOK_SECONDS)
            for key, _ in ready:
                if key.data:
                    self._read(key.data)
                elif not self._channel:
                    self._accept()
            if not lines:
                self._flush()
                self.log.trim()
                self._on_wait()
                # A launcher may end well and leave the game running, so status 0 says nothing.
                if not ready and self._process.poll():
                    self._hung_up = True
                # If this process was held up as well, the machine stalled, and not the game.
                now = time.monotonic()
                waited, last = waited + min(now - last, 10 * _LOOK_SECONDS), now

    def close(self, patience: float = 0.0) -> None:
        """End the process and all that it started, after `patience` seconds to end by itself."""
        family = []
        with contextlib.suppress(psutil.Error):
            if self._process.poll() is None:
                family = psutil.Process(self._process.pid).children(recursive=True)
        self._selector.close()
        self._listener.close()
        for stream in {self._pipes, self._channel or self._pipes, *self._callers}:
            stream.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(patience)
        for process in (self._process, *family):
            with contextlib.suppress(psutil.Error):
                process.kill()
        self._process.wait()
        self._cleanup.close()

    def _flush(self) -> None:
        if self._unsent and self._channel:
            try:
                self._unsent = self._unsent[self._channel.write(self._unsent) :]
            except BlockingIOError:
                pass
            except OSError:  # It has gone. Reading will tell how.
                self._unsent = memoryview(b"")

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            caller = stream_of(self._listener.accept()[0])
            self._selector.register(caller.source, selectors.EVENT_READ, caller)
            self._callers.append(caller)
        if len(self._callers) > _MOST_CALLERS:
            self._drop(self._callers[0])

    def _drop(self, caller: Stream) -> None:
        self._callers.remove(caller)
        self._selector.unregister(caller.source)
        caller.close()

    def _read(self, stream: Stream) -> None:
        if stream.closed or (data := stream.read()) is None:
            return
        if not data:
            if stream in self._callers:
                return self._drop(stream)
            self._selector.unregister(stream.source)
            self._hung_up |= stream is self._channel
            return
        stream.partial += data
        if b"\n" in data:
            *whole, rest = bytes(stream.partial).split(b"\n")
            stream.partial = bytearray(rest)
            for line in whole:
                noise, marked, reply = line.partition(self._mark)
                if marked and not self._channel:
                    self._choose(stream)
                if marked and stream is self._channel:
                    if len(reply) > MAX_LINE:
                        raise ReplyTooLong(reply[:1000])
                    self._lines.append(reply)
                if noise:
                    self.log.add(noise + b"\n")
        if len(stream.partial) > MAX_LINE:
            self._shorten(stream)

    def _shorten(self, stream: Stream) -> None:
        """Drop log text from an overlong line. Raises `ReplyTooLong` if a reply is the cause."""
        start = stream.partial.find(self._mark)
        del stream.partial[: start if start >= 0 else -len(self._mark)]
        if len(stream.partial) > MAX_LINE + len(self._mark):
            raise ReplyTooLong(bytes(stream.partial[len(self._mark) : 1000]))

    def _choose(self, stream: Stream) -> None:
        self._channel = stream
        self._selector.unregister(self._listener)
        self._listener.close()
        self.log.unlink()
        if stream in self._callers:
            self._callers.remove(stream)
        while self._callers:
            self._drop(self._callers[0])

    def _no_reply(self) -> NoReply:
        code: Any = self._process.poll()
        if self._hung_up:
            with contextlib.suppress(subprocess.TimeoutExpired):
                code = self._process.wait(_EXIT_SECONDS)
            if self._channel is not self._pipes and (last_output := self._pipes.read()):
                self.log.add(last_output)
        streams = [self._channel] if self._channel else [*self._callers, self._pipes]
        noise, marked, partial = b"".join(s.partial for s in streams).partition(self._mark)
        self.log.add(noise[-1000:])
        partial = partial or b" " * bool(marked)
        if code is None:
            return NoReply("closed its connection" if self._hung_up else None, partial)
        names = {-known: known.name for known in signal.Signals}
        return NoReply(names.get(code, f"exit status {code}"), partial)
