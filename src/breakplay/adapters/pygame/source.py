"""What a script's source, and that of its own modules, says of the inputs that it reads."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

_MOST_FILES, _MOST_FOLDERS = 500, 2000
_IMPORT = re.compile(r"^\s*(?:from\s+([\w.]+)\s+)?import\s+(\([^)]*|.*)", re.MULTILINE)
_NO_PART_OF_PLAY = re.compile(r"escape|pause|f\d+|print.*|unknown")
_NAMES = {"lshift": "left shift", "rshift": "right shift", "lctrl": "left ctrl"}
_NAMES |= {"rctrl": "right ctrl", "lalt": "left alt", "ralt": "right alt"}
_USUAL = ["left", "right", "up", "down", "space"]


class Inputs(NamedTuple):
    keys: list[str]
    left_out: list[str]
    """Keys that it reads, such as escape, which seldom do anything but end the game."""
    uses_mouse: bool


def inputs_of(script: Path) -> Inputs:
    text = "\n".join(_sources(script))
    named = dict.fromkeys(name.lower() for name in re.findall(r"\bK_(\w+)", text))
    keys = [_NAMES.get(name, name) for name in named if not _NO_PART_OF_PLAY.fullmatch(name)]
    clicks = bool(re.search(r"MOUSEBUTTON|mouse\.get_(just_)?pressed", text))
    points = clicks or bool(re.search(r"MOUSEMOTION|mouse\.get_(pos|rel)", text))
    keys = [*keys, *["mouse:left"] * clicks] or _USUAL * (not points)
    return Inputs(keys, [name for name in named if _NO_PART_OF_PLAY.fullmatch(name)], points)


def _sources(script: Path) -> Iterator[str]:
    """A module counts if it is under the script's folder, and an import has its name."""
    files: dict[str, list[Path]] = {}
    for folder, inside, names in islice(os.walk(script.parent), _MOST_FOLDERS):
        is_library = "pyvenv.cfg" in names
        inside[:] = [] if is_library else sorted(name for name in inside if name.isidentifier())
        for file in (Path(folder, name) for name in sorted(names) if name.endswith(".py")):
            name = file.parent.name if file.stem == "__init__" else file.stem
            files.setdefault(name, []).append(file)
    queue = [script]
    for file in islice(queue, _MOST_FILES):
        if file.is_file():
            text = re.sub(r"#.*", "", file.read_text("utf-8-sig", "replace"))
            yield text
            for name in re.findall(r"\w+", " ".join(map(" ".join, _IMPORT.findall(text)))):
                queue += files.pop(name, [])


def uses_pygame(script: Path) -> bool:
    """With a loop of its own. An environment that only draws with pygame has none to run."""
    text = "\n".join(_sources(script))
    is_environment = re.search(r"\b(gymnasium|pettingzoo)\b", text)
    return bool(re.search(r"\b(import|from)\s.*\bpygame\b", text)) and not is_environment
