"""The accept command."""

from __future__ import annotations

from pathlib import Path

import breakplay
from breakplay.cli import display


def accept(finding: Path, /, *, why: str = "", undo: bool = False, json: bool = False) -> int:
    """Let a finding stay: later hunts look for others, and recheck does not fail on it.

    Parameters
    ----------
    finding
        A finding's JSON file.
    why
        The reason, which is kept in the file.
    undo
        Take the mark off again.
    json
        Print one JSON object.
    """
    copy = breakplay.accept_finding(finding, why, undo=undo)
    if json:
        display.show({"accepted": not undo, "copy": str(copy)})
    elif undo:
        display.say(f"{finding} is no longer accepted.")
    else:
        display.say(f"Accepted. Keep this copy with the spec, so that hunts pass it by:\n{copy}")
    return 0
