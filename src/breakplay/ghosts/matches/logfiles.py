"""The open files of a match that is being recorded."""

from __future__ import annotations

import contextlib
import os
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from breakplay.errors import BreakplayError
from breakplay.ghosts.matches import layout


class LogFiles:
    """What `append` takes is with the system at once, and so outlives this process."""

    def __init__(self, folder: Path, header: bytes) -> None:
        self.sums: dict[str, int] = {}
        """The CRC-32 of each player log so far."""
        self._folder = folder
        self._open: dict[str, BinaryIO] = {}
        with self._writing():
            folder.mkdir(parents=True, exist_ok=True)
            if (folder / layout.GAME_LOG).exists() or (folder / layout.HEADER).exists():
                raise BreakplayError(f"{folder} already holds a match. Name a new folder.")
            if taken := [f for f in folder.iterdir() if layout.PLAYER_LOG.fullmatch(f.name)]:
                raise BreakplayError(f"{taken[0]} exists already. Name a new folder.")
            with (folder / layout.HEADER).open("xb") as file:
                file.write(header)
            log = self._open[layout.GAME_LOG] = (folder / layout.GAME_LOG).open("xb")
        _locked_by_another(log, hold=True)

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
        self._let_go()

    def _let_go(self) -> None:
        while self._open:
            with contextlib.suppress(OSError):  # The write before has reported it.
                self._open.popitem()[1].close()

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._let_go()  # Anything written after a hole would be read at the wrong time.
            raise BreakplayError(f"Cannot record in {self._folder}: {error.strerror}.") from None


def is_being_recorded(folder: Path) -> bool:
    """Whether a recorder has it open. Windows, and some network drives, always say no."""
    with contextlib.suppress(OSError), (folder / layout.GAME_LOG).open("rb") as log:
        return _locked_by_another(log, hold=False)
    return False


def _locked_by_another(file: BinaryIO, *, hold: bool) -> bool:
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, (fcntl.LOCK_EX if hold else fcntl.LOCK_SH) | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
    return False
