"""Reads and checks a recording's header."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, NamedTuple

from breakplay.core.files import decode_text
from breakplay.core.shapes import json_excess
from breakplay.errors import BreakplayError, explaining
from breakplay.ghosts.matches import layout
from breakplay.ghosts.matches.model import Box


class Header(NamedTuple):
    rate: float
    game: str
    settings: dict[str, Any]
    walls: tuple[Box, ...]
    heartbeat: float
    """The most seconds by which frames can be ahead of the last entry of a sound game log."""


def capped_size(file: Path, limit: int) -> int:
    with explaining(f"Cannot read {file}"):
        if not file.is_file():
            raise BreakplayError(f"{file} is missing.")
        size = file.stat().st_size
    if size > limit:
        most = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
        raise BreakplayError(f"{file} is over the limit of {most}.")
    return size


def read_capped(file: Path, limit: int) -> bytes:
    capped_size(file, limit)
    with explaining(f"Cannot read {file}"):
        return file.read_bytes()


def is_number(value: object) -> bool:
    """Whether it is a number that a frame's float could hold."""
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 3e38


def parse_header(data: bytes, where: str) -> Header:
    if len(data) > layout.LARGEST_HEADER:
        raise BreakplayError(f"{where}: the header is over {layout.LARGEST_HEADER >> 20} MiB.")
    text = decode_text(data, where)
    if excess := json_excess(text.encode(), layout.DEEPEST_HEADER):
        raise BreakplayError(f"{where}: not JSON that can be read: it is {excess}.")
    try:
        header = json.loads(text)
    except json.JSONDecodeError as error:
        raise BreakplayError(f"{where}, line {error.lineno}: not JSON: {error.msg}.") from None
    except (ValueError, RecursionError):
        raise BreakplayError(f"{where}: not JSON that can be read.") from None
    if not isinstance(header, dict) or header.get("format") != layout.FORMAT:
        raise BreakplayError(f'{where}: "format" must be "{layout.FORMAT}".')
    if header.get("version") != layout.VERSION:
        raise BreakplayError(
            f"{where}: this breakplay reads version {layout.VERSION} of the format, "
            f"not {header.get('version')!r:.20}. A newer breakplay may read it."
        )
    rate, walls = header.get("rate", 0), header.get("walls", [])
    game, settings = header.get("game", ""), header.get("settings", {})
    if not is_number(rate) or not 0.01 <= rate <= layout.FASTEST_RATE:
        raise BreakplayError(
            f'{where}: "rate" is ticks a second, from 0.01 to {layout.FASTEST_RATE:,}.'
        )
    if not isinstance(game, str) or not isinstance(settings, dict):
        raise BreakplayError(f'{where}: "game" must be text, and "settings" an object.')
    if not isinstance(walls, list) or not all(map(_is_box, walls)):
        raise BreakplayError(
            f'{where}: each of "walls" is four numbers: least x, least y, greatest x, greatest y.'
        )
    heartbeat = header.get("heartbeat", layout.LONGEST_MATCH)
    if not is_number(heartbeat) or heartbeat <= 0:
        raise BreakplayError(f'{where}: "heartbeat" must be a number of seconds.')
    return Header(rate, game, settings, tuple(tuple(wall) for wall in walls), heartbeat)


def _is_box(wall: object) -> bool:
    if not isinstance(wall, list) or len(wall) != 4 or not all(map(is_number, wall)):
        return False
    return bool(wall[0] <= wall[2] and wall[1] <= wall[3])
