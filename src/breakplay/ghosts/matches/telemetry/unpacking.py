"""A table's bytes, from a plain or a gzip file that is within the limits."""

from __future__ import annotations

import gzip
import zlib
from collections import deque
from pathlib import Path
from typing import BinaryIO

from breakplay.errors import BreakplayError
from breakplay.ghosts.matches.header import capped_size

_PIECE = 1 << 20
"""Bytes read at a time, and so the longest line."""
# Telemetry packs to a few percent, because its times differ. A bomb packs to a thousandth.
_MOST_RATIO, _RATIO_PIECES = 100, 8


def read_unpacked(file: Path, limit: int) -> bytes:
    """It is read twice, so that a file is refused before any of it is kept."""
    capped_size(file, limit)
    try:
        with file.open("rb") as raw:
            packed = raw.read(2) == b"\x1f\x8b"
            raw.seek(0)
            stream = gzip.GzipFile(fileobj=raw) if packed else raw
            size = _measured(file, raw, stream, limit)
            stream.seek(0)
            return stream.read(size)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BreakplayError(f"{file} is a cut-off or damaged gzip file: {error}.") from None
    except OSError as error:
        raise BreakplayError(f"Cannot read {file}: {error.strerror}.") from None


def _measured(file: Path, raw: BinaryIO, stream: BinaryIO | gzip.GzipFile, limit: int) -> int:
    size, places = 0, deque([0], _RATIO_PIECES + 1)
    while piece := stream.read(_PIECE):
        size += len(piece)
        places.append(raw.tell())
        if size > limit:
            raise BreakplayError(f"{file} unpacks to over the limit of {limit >> 20} MiB.")
        if len(piece) == _PIECE and b"\n" not in piece and b"\r" not in piece:
            raise BreakplayError(f"{file} has a line over the limit of {_PIECE >> 20} MiB.")
        # Over the last few pieces, so that an honest start does not hide what follows.
        taken = places[-1] - places[0]
        if len(places) > _RATIO_PIECES and taken * _MOST_RATIO < _RATIO_PIECES * _PIECE:
            raise BreakplayError(
                f"{file} unpacks to over {_MOST_RATIO} times its size, which is the limit. If it "
                "is real telemetry, unpack it first."
            )
    return size
