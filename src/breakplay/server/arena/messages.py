"""What a page may send, and how often."""

from __future__ import annotations

import json
import unicodedata
from typing import NamedTuple

from breakplay.bundled.tanks.tank import Command

LARGEST_MESSAGE = 2048
LONGEST_NAME = 20
LONGEST_CHAT = 200


class Join(NamedTuple):
    name: str
    key: str
    """The page's own secret, by which it gets its seat back after a broken connection."""


class Chat(NamedTuple):
    text: str


class BadMessage(Exception):
    """Its text is the reason given for closing the connection."""


def parse(text: str) -> Join | Chat | Command:
    try:
        message = json.loads(text)
    except (ValueError, RecursionError):
        raise BadMessage("A message was not JSON.") from None
    match message:
        case {"type": "input", "keys": int(keys), "aim": None} if 0 <= keys < 32:
            return Command(keys)
        case {"type": "input", "keys": int(keys), "aim": int(aim) | float(aim)} if (
            0 <= keys < 32 and -360 <= aim <= 360
        ):
            return Command(keys, aim)
        case {"type": "join", "name": str(name), "key": str(key)} if key:
            return Join(_one_line(name, LONGEST_NAME), key)
        case {"type": "chat", "text": str(line)}:
            return Chat(_one_line(line, LONGEST_CHAT))
    raise BadMessage("A message was not a well-formed input, join or chat.")


def _one_line(text: str, longest: int) -> str:
    """Without control characters, or the invisible ones that make two names look alike."""
    kept = "".join(c for c in text if c.isprintable() or c.isspace())
    return " ".join(unicodedata.normalize("NFC", kept).split())[:longest].strip()


class TokenBucket:
    """A token bucket, timed in whatever unit `now` is."""

    def __init__(self, rate: float, burst: float) -> None:
        self._rate, self._burst = rate, burst
        self._left, self._then = burst, 0.0

    def take(self, now: float) -> bool:
        self._left = min(self._burst, self._left + (now - self._then) * self._rate)
        self._then = now
        if self._left < 1:
            return False
        self._left -= 1
        return True
