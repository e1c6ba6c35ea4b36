"""What the terminal shows."""

from __future__ import annotations

import contextlib
import json
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from breakplay.errors import printable

if TYPE_CHECKING:
    from breakplay.exploits.hunt.outcome import Progress

_LOG_SECONDS = 5.0


def say(text: str, *, error: bool = False) -> None:
    """Print text that may hold a user's words. They cannot steer or break the terminal."""
    stream = sys.stderr if error else sys.stdout
    safe = "\n".join(map(printable, text.split("\n")))
    encoding = stream.encoding or "utf-8"
    try:
        print(safe.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
    except BrokenPipeError:  # The reader has gone, as after "| head". The files still matter.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def show(result: str | dict[str, Any]) -> None:
    """Print a command's result: text, or one JSON object, in which paths become absolute."""
    say(result if isinstance(result, str) else json.dumps(result, default=_absolute))


def _absolute(path: Path) -> str:
    return str(path.resolve())


def _line(progress: Progress) -> str:
    nearest = "-" if progress.nearest is None else f"{progress.nearest:.4g}"
    found = f"nearest {nearest}, hits {progress.hits:,}"
    found = found if progress.cells is None else f"cells {progress.cells:,}"
    return (
        f"{progress.phase:<10} {progress.steps:,} steps, "
        f"{progress.steps / max(progress.seconds, 1e-9):,.0f}/s, "
        f"{found}, findings {progress.findings}"
    )


@contextlib.contextmanager
def live_progress() -> Iterator[Callable[[Progress], None]]:
    """One live line on a terminal; in a log, a line every few seconds. Both on standard error."""
    from rich.console import Console

    console = Console(stderr=True)
    if console.is_terminal:
        with console.status("starting") as status:
            yield lambda progress: status.update(_line(progress))
        return
    due = 1.0

    def log(progress: Progress) -> None:
        nonlocal due
        if progress.seconds >= due:
            due = progress.seconds + _LOG_SECONDS
            say(_line(progress), error=True)

    yield log
