"""What a page may send, and how often."""

from __future__ import annotations

import json
import re
import unicodedata
from typing import NamedTuple

from breakplay.bundled.tanks.tank import Command

LARGEST_MESSAGE = 2048
LONGEST_NAME = 20
LONGEST_CHAT = 200

_JOINERS, _FLAG_TAGS = "\u200c\u200d", "\U000e0020-\U000e007f"
_NEEDED = re.compile(f"[{_JOINERS}{_FLAG_TAGS}\U0001f300-\U0001faff]")  # Emoji newer than Python.
_UNSEEN = re.compile(f"[{_JOINERS}{_FLAG_TAGS}\ufe00-\ufe0f]")
# A joiner does its work between two letters that are not ASCII, and tags after a black flag.
_IDLE = re.compile(
    f"(?<![^\0-\x7f])[{_JOINERS}]+|[{_JOINERS}]+(?![^\0-\x7f])"
    f"|(?<![\U0001f3f4{_FLAG_TAGS}])[{_FLAG_TAGS}]+"
)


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
            return Join(one_line(name, LONGEST_NAME), key)
        case {"type": "chat", "text": str(line)}:
            return Chat(one_line(line, LONGEST_CHAT))
    raise BadMessage("A message was not a well-formed input, join or chat.")


def one_line(text: str, longest: int) -> str:
    """Without control characters, or the invisible ones that no script or emoji needs."""
    kept = "".join(c for c in text if c.isprintable() or c.isspace() or _NEEDED.match(c))
    line = " ".join(unicodedata.normalize("NFC", kept).split())[:longest]
    return " ".join(_IDLE.sub("", line).split())


def as_seen(name: str) -> str:
    """Two names that differ only in what cannot be seen are the same."""
    return _UNSEEN.sub("", name)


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
