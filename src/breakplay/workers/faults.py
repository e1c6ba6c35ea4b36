"""From an exception, or from the stack of a process that died or stuck, to a `Fault`."""

from __future__ import annotations

import ast
import errno
import linecache
import os
import re
import signal
import sysconfig
import traceback
from collections import Counter
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from breakplay.core import Fault
from breakplay.core.privacy import without_paths
from breakplay.errors import BreakplayError, EngineFault

MAX_TEXT = 4000
"""Characters of a fault's traceback, and of its output."""
MAX_RAW_TEXT = 16 * MAX_TEXT
"""Text is scrubbed before it is cut to size, since half a path or secret is not recognised."""
_MOST_FRAMES, _MOST_LINES = 20, 20
_OURS = Path(__file__).parents[1]
_PACKAGES = {Path(sysconfig.get_path(name)) for name in ("purelib", "platlib")}
_STANDARD = Path(sysconfig.get_path("stdlib"))
FULL_DISK = {errno.ENOSPC, errno.EFBIG, getattr(errno, "EDQUOT", errno.ENOSPC)}
_DUMPED = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.MULTILINE)


class Frame(NamedTuple):
    file: str
    line: int
    function: str


def tail(output: str) -> str:
    return "\n".join(output[-MAX_TEXT:].splitlines()[-_MOST_LINES:])


def shareable(fault: Fault, folder: Path, scrubbed: Callable[[str], str]) -> Fault:
    """The fault as it may be stored: cut to size, with no absolute path and no secret."""
    return fault._replace(
        cause=scrubbed(fault.cause[:MAX_RAW_TEXT])[:200],
        file=without_paths(fault.file[:MAX_RAW_TEXT], folder)[:200],
        code=scrubbed(fault.code),
        message=scrubbed(fault.message[:MAX_RAW_TEXT])[:1000],
        traceback=scrubbed(fault.traceback[-MAX_RAW_TEXT:])[-MAX_TEXT:],
        output=tail(scrubbed(fault.output[-MAX_RAW_TEXT:])),
    )


def from_exception(error: BaseException, folder: Path) -> Fault | None:
    """None if the game has not crashed: it has broken its contract, or the disk is full."""
    if isinstance(error, EngineFault):
        return Fault(
            "hang" if error.hung else "crash",
            error.cause,
            file=error.where,
            message=error.message,
            traceback=error.traceback,
            output=error.output,
        )
    stack = [
        Frame(frame.f_code.co_filename, line or 0, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    frames, last = _the_games(stack), Path(stack[-1].file)
    if (
        isinstance(error, BreakplayError)
        or (isinstance(error, OSError) and error.errno in FULL_DISK)
        or last.name == "passive_env_checker.py"
        or (_OURS in last.parents and not frames and last.name not in ("player.py", "atari.py"))
    ):
        return None
    if isinstance(error, RecursionError) and frames:
        frames = [_in_the_cycle(frames)]
    try:
        message = str(error)
    except Exception:
        message = ""
    fault = Fault("crash", type(error).__name__, message=message)
    return _placed(fault, stack, frames, folder)


def from_exit(code: int, dump: str, folder: Path) -> Fault:
    """For a process that ended. `dump` is what faulthandler wrote, if anything."""
    stack = _parsed(dump)
    fault = Fault("crash", f"exit status {code}")
    if code < 0:
        names = {int(known): known.name for known in signal.Signals}
        fault = Fault("crash", names.get(-code, f"signal {-code}"))
    return _placed(fault, stack, _the_games(stack), folder)


def from_sample(
    kind: Literal["crash", "hang"], cause: str, message: str, dump: str, folder: Path
) -> Fault:
    """For a process that was still running.

    A sample falls anywhere in an endless loop, or in what that calls. So the fault is placed at
    the outermost loop that the game was in, which is the same for every sample.
    """
    stack = _parsed(dump)
    frames = _the_games(stack)
    loops = (
        frame._replace(line=first)
        for loop in (ast.While, ast.For)
        for frame in frames
        for first, last in _loops(frame.file, loop)
        if first <= frame.line <= last
    )
    place = [loop] if (loop := next(loops, None)) else frames
    return _placed(Fault(kind, cause, message=message), stack, place, folder)


def _placed(fault: Fault, stack: list[Frame], frames: list[Frame], folder: Path) -> Fault:
    shown = [frame for frame in stack if _origin(frame.file) != "ours"]
    while shown and _origin(shown[0].file) == "standard":
        del shown[0]
    lines = [
        f'File "{_short(frame.file, folder)}", line {frame.line}, in {frame.function}'
        + (f"\n  {code}" if (code := _code(frame)) else "")
        for frame in shown[-_MOST_FRAMES:]
    ]
    fault = fault._replace(traceback="\n".join(lines))
    if not frames:
        return fault
    file, line, function = frames[-1]
    return fault._replace(
        file=_short(file, folder), line=line, function=function, code=_code(frames[-1])
    )


def _the_games(stack: list[Frame]) -> list[Frame]:
    """The user's own line says more than the line of NumPy that it called."""
    return [frame for frame in stack if _origin(frame.file) == "game"] or [
        frame for frame in stack if _origin(frame.file) == "package"
    ]


def _in_the_cycle(frames: list[Frame]) -> Frame:
    """Where endless recursion runs out of stack is a matter of chance."""
    counts = Counter(frames)
    return min(frame for frame, count in counts.items() if 2 * count > max(counts.values()))


@cache
def _origin(file: str) -> Literal["ours", "game", "package", "standard"]:
    parents = Path(os.path.normpath(file)).parents
    if _OURS in parents:
        return "game" if _OURS / "bundled" in parents else "ours"
    if not _PACKAGES.isdisjoint(parents):
        return "package"
    return "standard" if file.startswith("<") or _STANDARD in parents else "game"


def _short(file: str, folder: Path) -> str:
    """The same on every machine."""
    path = Path(os.path.normpath(file))
    for root in (*_PACKAGES, _STANDARD, _OURS.parent, folder):
        if root in path.parents:
            return path.relative_to(root).as_posix()
    return path.name


def _code(frame: Frame) -> str:
    return linecache.getline(frame.file, frame.line).strip()[:200]


def _parsed(dump: str) -> list[Frame]:
    """Outermost first. faulthandler writes what is not ASCII as escapes."""

    def text(escaped: str) -> str:
        if os.name == "nt":
            return escaped
        codes = r"\\x([0-9a-f]{2})|\\u([0-9a-f]{4})|\\U([0-9a-f]{8})"
        return re.sub(codes, lambda code: chr(int(code[0][2:], 16)), escaped)

    # From Python 3.14, a "C stack trace (most recent call first)" follows.
    found = _DUMPED.findall(dump.rpartition("Stack (most recent call first)")[2])
    return [Frame(text(file), int(line), text(name)) for file, line, name in reversed(found)]


@cache
def _loops(file: str, loop: type[ast.While | ast.For]) -> list[tuple[int, int]]:
    """The first and last line of each such loop, outer ones first."""
    try:
        tree = ast.parse("".join(linecache.getlines(file)))
    except (SyntaxError, ValueError, RecursionError):
        return []
    nodes = (node for node in ast.walk(tree) if isinstance(node, loop))
    return sorted((node.lineno, node.end_lineno or node.lineno) for node in nodes)
