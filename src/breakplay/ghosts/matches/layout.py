"""The files of a match. docs/formats.md describes version 1 of a recording in full."""

from __future__ import annotations

import json
import re
import struct
from pathlib import Path
from typing import Any

FORMAT = "breakplay-match"
VERSION = 1
HEADER = "header.json"
GAME_LOG = "game.log"
PLAYER_LOG = re.compile(r"player-([1-9][0-9]{0,2}|1000)\.plog")
"""Only a number varies, so neither a nickname nor an upload can choose a file's name."""

FRAME = struct.Struct("<ffffB")
KEY_BITS = 0b11111

LONGEST_NAME = 200
LONGEST_CHAT = 2000
LONGEST_LINE = 1 << 17
LARGEST_HEADER = 4 << 20
LARGEST_GAME_LOG = 64 << 20
LARGEST_LOG = 256 << 20
LARGEST_LOGS = 2 << 30
DEEPEST_HEADER = 32
MOST_PLAYERS = 1000
LONGEST_MATCH = 7 * 24 * 3600
FASTEST_RATE = 10_000


def player_log(number: int) -> str:
    return f"player-{number}.plog"


def entry_line(time: float, entry: str, values: dict[str, Any]) -> str:
    # JSON in ASCII escapes every kind of line break, so no text can start an entry of its own.
    return f"{time:.6f} {entry} {json.dumps(values, allow_nan=False)}\n"


def table_files(folder: Path, stem: str) -> list[Path]:
    """The folder's tracks or events as telemetry, under any of their usual names."""
    usual = re.compile(rf"{stem}\.([ct]sv(\.gz)?|parquet)", re.IGNORECASE)
    return sorted(file for file in folder.iterdir() if usual.fullmatch(file.name))
