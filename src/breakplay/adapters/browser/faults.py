"""From an error or a stack in the page to an `EngineFault`, placed in the game's own files."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any, NamedTuple
from urllib.parse import unquote

from breakplay.adapters.browser.chromium import TabLost
from breakplay.errors import EngineFault

_FRAME = re.compile(
    r"^ +at (?:(?!eval at ).)*?https?://[^/\s]+/([^\s?#]*)\S*?:(\d+):(\d+)\)?$", re.MULTILINE
)
_ORIGIN = re.compile(r"https?://[^/\s]+/")
_MINIFIED = 300  # Past this column, a line number alone says too little.


class _Place(NamedTuple):
    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" + f":{self.column}" * (self.column > _MINIFIED)


def crash(error: dict[str, Any], output: str) -> EngineFault:
    places = _places(error["stack"]) or _places(f" at {error['source']}")
    if places and "call stack size" in error["message"]:
        # Where endless recursion runs out of stack is a matter of chance.
        counts = Counter(places)
        places = sorted(place for place in counts if 2 * counts[place] > max(counts.values()))
    return EngineFault(
        error["name"],
        error["message"],
        where=str(places[0]) if places else "",
        traceback=_traceback(error["stack"]),
        output=output,
        intact=True,
    )


def loss(lost: TabLost, seconds: float, output: str) -> EngineFault:
    if not lost.hung:
        return EngineFault("the tab crashed", output=output)
    stack, line = (lost.paused.stack, lost.paused.line) if lost.paused else ("", 0)
    places = _places(stack)
    return EngineFault(
        "timeout",
        f"it took over {seconds:g} s",
        hung=True,
        where=f"{places[0].file}:{line}" if places else "",
        traceback=_traceback(stack),
        output=output,
    )


def _places(stack: str) -> list[_Place]:
    """Innermost first. Our scripts and the spec's have no address, and so are left out."""
    found = _FRAME.findall(stack)
    return [_Place(unquote(file) or "index.html", int(n), int(at)) for file, n, at in found]


def _traceback(stack: str) -> str:
    return "\n".join(_ORIGIN.sub("", frame[0].strip()) for frame in _FRAME.finditer(stack))
