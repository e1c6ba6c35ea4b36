"""Takes this machine's paths and the user's secrets out of text that is stored or shared."""

from __future__ import annotations

import json
import os
import re
import sys
import sysconfig
import tempfile
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote, quote_plus

HIDDEN = "<hidden>"

# A path begins a word, or follows "file://" or a terminal's colour code.
_BEGINS = r"(?:file://(?:/(?=[A-Za-z]:))?|(?<![\w.~/\\])(?<!<temp>)(?<!<python>)|(?<=\dm))"
_SLASH = r"(?:/|\\{1,2})"  # repr() and JSON double a backslash.
_NAME = r"[^\s/\\'\"`:;,<>|()\[\]{}]+"
_ANY_PATH = rf"(?:[A-Za-z]:(?:{_SLASH}{_NAME})+|(?:/{_NAME}){{2,}})"


def without_paths(text: str, folder: Path) -> str:
    """`text` with no absolute path. A second call changes nothing.

    Paths in `folder`, or in the repository that holds it, become relative to `folder`. Those in
    an installed package begin with the package's name, and others with "~", "<temp>" or
    "<python>". Of any other path, only the file's name is left.
    """
    pattern, labels = _roots(folder.absolute())

    def shortened(match: re.Match[str]) -> str:
        if match["other"]:
            name = re.split(_SLASH, match["other"])[-1]
            return f".../{name}" if _is_a_file_path(match["other"]) else match[0]
        label = next(label for group, label in labels.items() if match[group])
        return (label and f"{label}/") if match["slash"] else (label or ".")

    return pattern.sub(shortened, text)


def without_secrets(text: str, secrets: Iterable[str]) -> str:
    """`text` without these values, whether they stand plain or quoted for Python, JSON or a URL."""
    forms = {
        form
        for secret in secrets
        if secret
        for form in (
            secret,
            repr(secret)[1:-1],
            json.dumps(secret)[1:-1],
            quote(secret, safe="", errors="replace"),
            quote_plus(secret, errors="replace"),
        )
    }
    if not forms:
        return text
    longest_first = sorted({HIDDEN, *forms}, key=len, reverse=True)
    return re.sub("|".join(map(re.escape, longest_first)), HIDDEN, text)


def _is_a_file_path(path: str) -> bool:
    """A route such as /api/scores, or a Godot node such as /root/Main, only looks like one."""
    if not path.startswith("/"):
        return True
    top, second = path.split("/")[1:3]
    exists = os.path.exists  # Unlike Path.exists, it takes any text and never raises.
    return exists(f"/{top}") and (exists(f"/{top}/{second}") or bool(Path(path).suffix))


@lru_cache(maxsize=16)
def _roots(folder: Path) -> tuple[re.Pattern[str], dict[str, str]]:
    """A pattern with a group for each known folder, the deepest first, and each group's label."""
    roots = {Path(tempfile.gettempdir()): "<temp>"}
    if (home := Path(os.path.expanduser("~"))) != Path("/root"):  # noqa: PTH111  It never raises.
        roots[home] = "~"  # Godot names its scene tree /root too: see `_is_a_file_path`.
    roots |= {Path(sys.prefix): "<python>"} if sys.prefix != sys.base_prefix else {}
    roots[Path(sysconfig.get_path("stdlib"))] = "<python>"
    roots |= {Path(sysconfig.get_path(name)): "" for name in ("purelib", "platlib")}
    roots[Path(__file__).parents[1]] = "breakplay"
    above = [folder, *folder.parents]
    top = next((n for n, parent in enumerate(above) if (parent / ".git").exists()), 0)
    roots |= {above[depth]: "/".join([".."] * depth) for depth in range(top + 1)}
    spellings = {
        spelling: label
        for root, label in roots.items()
        for path in (root, root.resolve())
        if path.is_absolute() and path != path.parent
        for spelling in (path.as_posix(), quote(path.as_posix(), "/:", errors="replace"))
    }
    ordered = sorted(spellings, key=len, reverse=True)
    known = "|".join(
        f"(?P<root{number}>{_SLASH.join(map(re.escape, spelling.split('/')))})"
        for number, spelling in enumerate(ordered)
    )
    ends = rf"(?:(?P<slash>{_SLASH})|(?![\w-]|\.\w))"
    pattern = rf"{_BEGINS}(?:(?:{known}){ends}|(?P<other>{_ANY_PATH}))"
    labels = {f"root{number}": spellings[spelling] for number, spelling in enumerate(ordered)}
    return re.compile(pattern, re.IGNORECASE if os.name == "nt" else 0), labels
