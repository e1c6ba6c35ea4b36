"""The open files of a match that is being recorded."""

from __future__ import annotations

import contextlib
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import filelock

from breakplay.errors import BreakplayError
from breakplay.ghosts.matches import layout

_LOCK = ".recording.lock"


class LogFiles:
    """`append` flushes at once, so what it has written survives if this process is killed."""

    def __init__(self, folder: Path, header: bytes) -> None:
        self.sums: dict[str, int] = {}
        """The CRC-32 of each player log so far."""
        self._folder, self._lock = folder, _lock(folder)
        self._open: dict[str, BinaryIO] = {}
        with self._writing():
            folder.mkdir(parents=True, exist_ok=True)
            if (folder / layout.GAME_LOG).exists() or (folder / layout.HEADER).exists():
                raise BreakplayError(f"{folder} already holds a match. Name a new folder.")
            if taken := [f for f in folder.iterdir() if layout.PLAYER_LOG.fullmatch(f.name)]:
                raise BreakplayError(f"{taken[0]} exists already. Name a new folder.")
            with (folder / layout.HEADER).open("xb") as file:
                file.write(header)
            self._open[layout.GAME_LOG] = (folder / layout.GAME_LOG).open("xb")
        with contextlib.suppress(OSError, NotImplementedError):  # Some network drives cannot lock.
            self._lock.acquire()

    @property
    def is_open(self) -> bool:
        return bool(self._open)

    def append(self, name: str, data: bytes | bytearray, *, last: bool = False) -> None:
        if not data and not (last and name in self._open):
            return
        with self._writing():
            if name not in self._open:
                self._open[name] = (self._folder / name).open("ab" if name in self.sums else "xb")
            self._open[name].write(data)
            self._open[name].flush()
            if last:
                self._open.pop(name).close()
        if name != layout.GAME_LOG:
            self.sums[name] = zlib.crc32(data, self.sums.get(name, 0))

    def close(self) -> None:
        with self._writing():
            for file in self._open.values():
                os.fsync(file.fileno())
        self._release()

    def _release(self) -> None:
        while self._open:
            with contextlib.suppress(OSError):  # The write before has reported it.
                self._open.popitem()[1].close()
        if self._lock.is_locked:
            self._lock.release()
            with contextlib.suppress(OSError):
                (self._folder / _LOCK).unlink()

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._release()  # Anything written after a hole would be read at the wrong time.
            raise BreakplayError(f"Cannot record in {self._folder}: {error.strerror}.") from None


def is_being_recorded(folder: Path) -> bool:
    """Whether a recorder has it open. A killed recorder's lock file remains, but is not locked."""
    try:
        with _lock(folder) if (folder / _LOCK).exists() else contextlib.nullcontext():
            return False
    except (OSError, NotImplementedError) as error:
        return isinstance(error, filelock.Timeout)


def _lock(folder: Path) -> filelock.BaseFileLock:
    return filelock.FileLock(folder / _LOCK, blocking=False, thread_local=False)
