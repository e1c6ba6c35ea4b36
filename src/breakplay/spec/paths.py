"""Paths as seen from a spec's folder.

Findings and reports hold the [game] table. An absolute path in it would show the author's folders,
and would name the wrong file in every other clone.
"""

from __future__ import annotations

import os
import re
from pathlib import Path


def relative_path(text: str, folder: Path) -> str:
    """An absolute path as seen from `folder`. Any other text stays as it is."""
    path = Path(text)
    if not path.is_absolute():
        return text
    try:
        # A file's own link is not followed: a virtual environment's python is one.
        real = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
        return Path(os.path.relpath(real, folder.resolve())).as_posix()
    except (OSError, ValueError):  # It is no path after all, or is on another drive.
        return text


def seen_from(spec: Path, path: str) -> str:
    """A path from the working folder, as the spec file must write it."""
    return Path(relative_path(str(Path(path).resolve()), spec.parent)).as_posix()


def spec_file(out: Path | None, stem: str) -> Path:
    """Where `init` writes: `out` if that is no folder, or else a file named after `stem`."""
    if out is not None and not out.is_dir():
        return out
    plain = re.sub(r"[^\w-]+", "_", stem).strip("_-").lower()[:60]
    return (out or Path()) / f"{plain or 'game'}.toml"


def last_part(name: str) -> str:
    """A short name for a dotted name, a URL or an id: "Pong" for "ALE/Pong-v5"."""
    return re.split(r"[/.]", re.sub(r"[-_]v\d+$", "", name.rstrip("/")))[-1]


def is_file(word: str) -> bool:
    return os.path.isfile(word)  # noqa: PTH113 (a Path raises for a word that is too long)
