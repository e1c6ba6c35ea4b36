"""Checksums of the files that a game is made of, to know whether it has changed."""

from __future__ import annotations

import contextlib
import os
import sys
import sysconfig
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from breakplay.files import is_output
from breakplay.play.player import Player

Checksums = dict[str, int]

_MOST_FILES, _MOST_BYTES, _FILE_BYTES = 5000, 200 << 20, 16 << 20
_NOT_SEARCHED = {"__pycache__", "node_modules", "site-packages"}
_FOLDER_MARKS = ("pyvenv.cfg", "conda-meta", "journal/plan.json")
_OUTPUT = {".log", ".out", ".md", ".tmp", ".pyc", ".gif", ".jsonl"}
_LIBRARIES = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]


def checksums(player: Player) -> Checksums:
    """For the game's modules, the programs in its command and the files in the spec's folder."""
    spec, sums, room = player.spec, Checksums(), _MOST_BYTES
    files = dict(_modules((spec.game.python or spec.game.gymnasium or "").partition(":")[0]))
    files |= {f"command {n}": spec.folder / word for n, word in enumerate(spec.game.command or ())}
    if not spec.game.atari:
        for file in islice(_files(spec.folder), _MOST_FILES):
            files[file.relative_to(spec.folder).as_posix()] = file
    for name, file in files.items():
        player.beat()
        with contextlib.suppress(OSError, ValueError):
            if not file.is_file() or not (size := file.stat().st_size):
                continue
            if size > min(_FILE_BYTES, room):
                sums[name] = size ^ file.stat().st_mtime_ns
            elif not is_output(file):
                sums[name], room = zlib.crc32(file.read_bytes()), room - size
    return sums


def changed(then: Checksums, now: Checksums) -> list[str]:
    """A new file counts only among others of its kind, as one more level does."""
    kinds = {_kind(name) for name in then if "/" in name}
    return [
        name
        for name, checksum in now.items()
        if (then[name] != checksum if name in then else _kind(name) in kinds)
    ]


def _kind(name: str) -> tuple[Path, str]:
    return Path(name).parent, Path(name).suffix


def _modules(source: str) -> Iterator[tuple[str, Path]]:
    """Of installed packages, only the one that the spec names."""
    for name, module in list(sys.modules.items()):
        file, package = getattr(module, "__dict__", {}).get("__file__"), name.partition(".")[0]
        if not isinstance(file, str) or package in ("breakplay", "__main__", "__mp_main__"):
            continue
        if package == source.partition(".")[0] or not any(
            map(Path(file).is_relative_to, _LIBRARIES)
        ):
            yield f"module {name}", Path(file)


def _files(top: Path) -> Iterator[Path]:
    for name, inside, names in islice(os.walk(top), _MOST_FILES):
        folder = Path(name)
        inside[:] = sorted(item for item in inside if _is_source(folder / item))
        for file in (folder / item for item in sorted(names) if not item.startswith(".")):
            if file.suffix and file.suffix not in _OUTPUT:
                yield file


def _is_source(folder: Path) -> bool:
    return not (
        folder.name.startswith(".")
        or folder.name in _NOT_SEARCHED
        or any(os.path.exists(folder / mark) for mark in _FOLDER_MARKS)  # noqa: PTH110
    )
