"""How deep and how large a document is, measured before a parser spends time and memory on it."""

from __future__ import annotations

import re
from typing import Any

MAX_JSON_VALUES = 2_000_000
MAX_JSON_CONTAINERS = 500_000

# Every closing quote is optional, so that no match fails and is tried again further on.
_TOML_TEXT = re.compile(
    r'''"""(?:\\.|[^\\"]|"(?!""))*(?:"{3,5})?|"(?:\\.|[^\\"\n])*"?'''
    r"""|'''(?:[^']|'(?!''))*(?:'{3,5})?|'[^'\n]*'?|#[^\n]*""",
    re.DOTALL,
)
_NOT_JSON_SYNTAX = bytes(set(range(256)) - set(b'"[]{},:'))
_BRACKETS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")


def toml_too_deep(text: str, levels: int) -> bool:
    """Whether a dotted key has more parts than that. tomllib's cost is in the square of those."""
    stretches = re.split(r"[=,\n]", _TOML_TEXT.sub("", text))
    return any(stretch.count(".") >= levels for stretch in stretches)


def json_excess(data: bytes, levels: int) -> str | None:
    """Which limit UTF-8 JSON exceeds, if any. Parsed, two bytes of it can take a hundred."""
    import numpy as np

    unescaped = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(unescaped.translate(None, _NOT_JSON_SYNTAX), np.uint8)
    syntax = marks[~np.logical_xor.accumulate(marks == ord('"'))].tobytes()
    steps = np.frombuffer(syntax.translate(_BRACKETS, b'",:'), np.int8)
    if steps[: 2 * MAX_JSON_CONTAINERS].cumsum().max(initial=0) > levels:
        return f"nested over {levels} levels deep"
    if np.count_nonzero(steps > 0) > MAX_JSON_CONTAINERS:
        return f"over the limit of {MAX_JSON_CONTAINERS:,} lists and objects"
    # A member of an object, which has a colon, costs several times as much as an item of a list.
    if syntax.count(b",") + 3 * syntax.count(b":") > MAX_JSON_VALUES:
        return f"over the limit of {MAX_JSON_VALUES:,} values"
    return None


def holds_over(document: list[Any], most: int) -> bool:
    """Whether parsed JSON has more values than that, without looking at many more."""
    waiting: list[Any] = [document]
    while waiting:
        if isinstance(value := waiting.pop(), list | dict):
            if (most := most - len(value)) < 0:
                return True
            waiting += value.values() if isinstance(value, dict) else value
    return False
