"""From the names of keys and clicks in a spec to what their events hold."""

from __future__ import annotations

import re
import string
from typing import NamedTuple

from breakplay.errors import did_you_mean


class Key(NamedTuple):
    code: str
    key: str
    number: int
    """The event's `keyCode` and `which`."""
    shifted: str = ""
    """Its `key` while Shift is down, if that differs."""
    location: int = 0


class Click(NamedTuple):
    """The left button, on the middle of an element or else at a point of the viewport."""

    selector: str = ""
    x: int = 0
    y: int = 0


_NAMED = {
    "Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "PageUp": 33, "PageDown": 34, "End": 35,
    "Home": 36, "ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Insert": 45,
    "Delete": 46, **{f"F{n}": 111 + n for n in range(1, 13)},
}  # fmt: skip
_KEYS = [
    *(Key(name, name, number) for name, number in _NAMED.items()),
    *(Key(f"Key{c}", c.lower(), ord(c), c) for c in string.ascii_uppercase),
    *(Key(f"Digit{n}", str(n), 48 + n, shifted) for n, shifted in enumerate(")!@#$%^&*(")),
    *(Key(f"Numpad{n}", str(n), 96 + n, location=3) for n in range(10)),
    *(
        Key(name + side, name, number, location=location)
        for name, number in (("Shift", 16), ("Control", 17), ("Alt", 18))
        for location, side in enumerate(("Left", "Right"), 1)
    ),
    Key("Space", " ", 32),
    Key("Semicolon", ";", 186, ":"),
    Key("Equal", "=", 187, "+"),
    Key("Comma", ",", 188, "<"),
    Key("Minus", "-", 189, "_"),
    Key("Period", ".", 190, ">"),
    Key("Slash", "/", 191, "?"),
    Key("Backquote", "`", 192, "~"),
    Key("BracketLeft", "[", 219, "{"),
    Key("Backslash", "\\", 220, "|"),
    Key("BracketRight", "]", 221, "}"),
    Key("Quote", "'", 222, '"'),
]
# In reverse, so that "1" is the digit and "Shift" the left one.
_BY_NAME = {name.lower(): key for key in reversed(_KEYS) for name in (key.code, key.key)}
_BY_NAME |= {side: _BY_NAME[f"arrow{side}"] for side in ("left", "right", "up", "down")}
_BY_NAME |= {"esc": _BY_NAME["escape"], "ctrl": _BY_NAME["control"]}


def combination(text: str) -> list[Key | Click]:
    """For "Space", "Shift+ArrowUp", "click #buy" or "click 120,80". Raises `ValueError`."""
    word, _, place = text.strip().partition(" ")
    if word.lower() != "click":
        return [_key(name.strip() or name) for name in text.split("+")]
    if point := re.fullmatch(r"\s*(\d{1,5})\s*[, ]\s*(\d{1,5})", place):
        return [Click("", int(point[1]), int(point[2]))]
    if not place:
        raise ValueError('a click needs a place, as in "click #buy" or "click 120,80".')
    return [Click(place.strip())]


def _key(name: str) -> Key:
    if key := _BY_NAME.get(name.lower()):
        return key
    hint = did_you_mean(name, (key.code for key in _KEYS))
    raise ValueError(
        f'there is no key "{name:.60}".{hint} Keys have names such as "a", "1", "Space", '
        '"ArrowLeft", "Enter" and "Shift".'
    )
