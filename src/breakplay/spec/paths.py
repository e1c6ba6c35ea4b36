"""The files that a [game] table names, as seen from the spec's folder.

Findings and reports hold that table. An absolute path in it would show the author's folders, and
would name the wrong file in every other clone.
"""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path
from typing import Any

from breakplay.spec.model import GameTable

_FLAG = re.compile(r"(--?[\w-]+=)?(.*)", re.DOTALL)


def relative_paths(table: GameTable, folder: Path) -> GameTable:
    """The same game. Words of a command that lie outside the project stay as they are."""
    changed: dict[str, Any] = {}
    if table.python:
        changed["python"] = _reference(table.python, folder)
        seating = table.options.get("pettingzoo")
        if isinstance(seating, dict) and isinstance(others := seating.get("others"), str):
            seating = {**seating, "others": _reference(others, folder)}
            changed["options"] = {**table.options, "pettingzoo": seating}
    if table.browser:
        changed["browser"] = _relative(table.browser, folder)
    if table.command:
        program, *words = (_word(word, folder) for word in table.command)
        if Path(program).is_absolute() and shutil.which(Path(program).name) == program:
            program = Path(program).name
        changed["command"] = [program, *words]
    return table.model_copy(update=changed)


def _reference(reference: str, folder: Path) -> str:
    source, colon, name = reference.rpartition(":")
    return f"{_relative(source, folder)}{colon}{name}"


def _word(word: str, folder: Path) -> str:
    parts = _FLAG.fullmatch(word)
    assert parts
    flag, path = parts[1] or "", parts[2]
    if (seen := _relative(path, folder)) == path:
        return word
    home = folder.resolve()
    project = next((above for above in (home, *home.parents) if (above / ".git").exists()), home)
    if not Path(os.path.normpath(home / seen)).is_relative_to(project):
        return word
    # Without "./", a program would be looked for on the PATH.
    return flag + (seen if seen.split("/")[0] in (".", "..") else f"./{seen}")


def _relative(text: str, folder: Path) -> str:
    path = Path(text)
    if not path.is_absolute():
        return text
    try:
        # A file's own link is not followed: a virtual environment's python is one.
        real = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
        return Path(os.path.relpath(real, folder.resolve())).as_posix()
    except (OSError, ValueError):  # It is no path after all, or is on another drive.
        return text
