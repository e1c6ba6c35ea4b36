"""The files of a recording, version 1. docs/recording.md describes them for other engines."""

from __future__ import annotations

import json
import re
import struct
from typing import Any

FORMAT = "breakplay-match"
VERSION = 1
HEADER = "header.json"
GAME_LOG = "game.log"
PLAYER_LOG = re.compile(r"[a-z0-9][a-z0-9_-]{0,58}\.plog")
"""No dots, separators or capitals: such a name means one file in the folder on every system."""

FRAME = struct.Struct("<ffffB")
KEY_BITS = 0b11111

LONGEST_NAME = 200
LONGEST_CHAT = 2000
LONGEST_LINE = 1 << 17
LARGEST_HEADER = 4 << 20
LARGEST_LOG = 256 << 20
MOST_PLAYERS = 1000
FASTEST_RATE = 10_000


def entry_line(time: float, entry: str, values: dict[str, Any]) -> str:
    # JSON in ASCII escapes every kind of line break, so no text can start an entry of its own.
    return f"{time:.6f} {entry} {json.dumps(values, allow_nan=False)}\n"
