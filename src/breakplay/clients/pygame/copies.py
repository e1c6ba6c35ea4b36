"""Each run is a new copy of the process, as it was before anything depended on the run."""

from __future__ import annotations

import contextlib
import gc
import os
import signal
import warnings
from os import _exit
from typing import NoReturn

_HANDED_ON = 86  # The exit status of a copy whose run is over.
_MOST_FILES, _MOST_BYTES = 256, 1 << 16


class Copies:
    """Two are alive: one plays, and the next waits for it to hand on what it has not read."""

    def __init__(self) -> None:
        self._baton = os.pipe()

    def fork(self, unread: bytes) -> bytes:
        """Returns once in each copy, with what was handed to it. The original only waits."""
        offsets = _offsets()
        gc.freeze()  # A collection would touch, and so copy, every page.
        os.write(self._baton[1], b" " + unread)
        copies: set[int] = set()
        while True:
            while len(copies) < 2:
                with warnings.catch_warnings(action="ignore"):  # SDL's own threads are not needed.
                    copy = os.fork()
                if not copy:
                    unread = os.read(self._baton[0], _MOST_BYTES)[1:]
                    for file, offset in offsets.items():  # Copies share these, as of a font.
                        os.lseek(file, offset, os.SEEK_SET)
                    return unread
                copies.add(copy)
            ended, status = os.wait()
            if ended in copies:
                copies.remove(ended)
                if (code := os.waitstatus_to_exitcode(status)) != _HANDED_ON:
                    _end_alike(code, copies)

    def hand_on(self, unread: bytes) -> NoReturn:
        os.write(self._baton[1], b" " + unread)
        _exit(_HANDED_ON)


def _offsets() -> dict[int, int]:
    offsets = {}
    for file in range(3, _MOST_FILES):
        with contextlib.suppress(OSError):
            offsets[file] = os.lseek(file, 0, os.SEEK_CUR)
    return offsets


def _end_alike(code: int, others: set[int]) -> NoReturn:
    """So that breakplay sees how the game ended."""
    for other in others:
        os.kill(other, signal.SIGKILL)
        os.waitpid(other, 0)
    if code < 0:
        with contextlib.suppress(OSError):
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    _exit(code)
