"""An append-only file of records, in compressed and checksummed blocks."""

from __future__ import annotations

import os
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from breakplay.errors import BreakplayError
from breakplay.files import write_atomically

VERSION = 1
_MAGIC = b"breakplay-journal %d\n" % VERSION
_FRAME = struct.Struct("<III")  # The sizes of the tally and of the records, and their checksum.
_RECORD = struct.Struct("<II")  # Its mark and its size.
_MAX_BLOCK_BYTES = 1 << 30


class Block(NamedTuple):
    start: int
    tally: bytes
    """Where the hunt stood when the block was written."""
    packed: bytes

    @property
    def stop(self) -> int:
        return self.start + _FRAME.size + len(self.tally) + len(self.packed)

    def records(self) -> list[tuple[int, bytes]]:
        data, at, records = zlib.decompressobj().decompress(self.packed, _MAX_BLOCK_BYTES), 0, []
        while at < len(data):
            mark, size = _RECORD.unpack_from(data, at)
            at += _RECORD.size + size
            records.append((mark, data[at - size : at]))
        return records


def read_blocks(path: Path) -> Iterator[Block]:
    """Up to the first that is torn or damaged."""
    with path.open("rb") as file:
        if (first := file.read(len(_MAGIC))) != _MAGIC:
            if _MAGIC.startswith(first):
                return
            raise BreakplayError(f"{path}: not a journal of version {VERSION}.")
        start, end = len(_MAGIC), os.fstat(file.fileno()).st_size
        while len(frame := file.read(_FRAME.size)) == _FRAME.size:
            tally, packed, checksum = _FRAME.unpack(frame)
            if not tally or tally + packed > min(end - start, _MAX_BLOCK_BYTES):
                return
            block = Block(start, file.read(tally), file.read(packed))
            if zlib.crc32(block.packed, zlib.crc32(block.tally)) != checksum:
                return
            yield block
            start = block.stop


def begin(path: Path, tally: bytes) -> int:
    """Replace the file, all at once, by one with an empty first block. Returns its size."""
    content = _MAGIC + _framed(tally, [])
    write_atomically(path, content)
    return len(content)


class Appender:
    """Writes from `start`, and drops whatever came after it."""

    def __init__(self, path: Path, start: int) -> None:
        self._file = path.open("r+b", buffering=0)
        self._file.truncate(start)
        self._file.seek(start)
        self._parts: list[bytes] = []
        self.waiting = 0
        """Bytes that are not written yet."""

    def add(self, mark: int, data: bytes) -> None:
        self._parts += _RECORD.pack(mark, len(data)), data
        self.waiting += _RECORD.size + len(data)

    def write(self, tally: bytes, durably: bool) -> None:
        left = memoryview(_framed(tally, self._parts))
        self._parts, self.waiting = [], 0
        while left:
            left = left[self._file.write(left) :]
        if durably:
            os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()


def _framed(tally: bytes, parts: list[bytes]) -> bytes:
    packed = zlib.compress(b"".join(parts), 1)
    checksum = zlib.crc32(packed, zlib.crc32(tally))
    return _FRAME.pack(len(tally), len(packed), checksum) + tally + packed
