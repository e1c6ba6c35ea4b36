"""A user's files, for a worker on another machine."""

from __future__ import annotations

import contextlib
import io
import os
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

MAX_BYTES, MAX_FILES = 50 << 20, 5000
_MOST_LOOKED_AT = 50_000
_NOT_SENT = {"__pycache__", "node_modules", "site-packages"}


class Bundle(NamedTuple):
    root: str
    """The folder here that holds all of the files."""
    archive: bytes
    is_whole: bool
    """If not, the folders were too large, and only Python files are in it."""

    def unpack(self, folder: Path) -> Path:
        """The root on this machine. Where the very same files are there, they are used in place."""
        with zipfile.ZipFile(io.BytesIO(self.archive)) as archive:
            root = Path(self.root)
            if root.is_dir() and all(_is_there(root, item) for item in archive.infolist()):
                return root
            for item in archive.infolist():
                Path(archive.extract(item, folder)).chmod(item.external_attr >> 16 & 0o777 | 0o600)
        return folder

    @property
    def advice(self) -> str:
        sent = f"The files in {self.root} were sent there"
        if not self.is_whole:
            sent = (
                f"{self.root} holds over {MAX_BYTES >> 20} MB or {MAX_FILES:,} files, so only "
                "Python files were sent there. Put it at the same path on each worker's machine"
            )
        return f"{sent}. Packages and programs must be installed on each worker's machine."


def bundle(folders: Sequence[Path]) -> Bundle:
    """Without hidden files, environments and earlier hunts."""
    folders = list(dict.fromkeys(folder.resolve() for folder in folders))
    if not folders:
        return Bundle("", _zipped(Path(), []), True)
    root = Path(os.path.commonpath(folders))
    sizes = dict(item for folder in folders for item in _files(folder))
    is_whole = len(sizes) <= MAX_FILES and sum(sizes.values()) <= MAX_BYTES
    files, room = list[Path](), MAX_BYTES
    for file in sorted(sizes, key=lambda file: len(file.parts)):
        if is_whole or (file.suffix == ".py" and sizes[file] <= room and len(files) < MAX_FILES):
            files.append(file)
            room -= sizes[file]
    return Bundle(str(root), _zipped(root, files), is_whole)


def _files(top: Path) -> Iterator[tuple[Path, int]]:
    count = 0
    for name, inside, names in os.walk(top):
        folder = Path(name)
        inside[:] = sorted(item for item in inside if _is_sent(folder / item))
        for file in (folder / item for item in sorted(names) if not item.startswith(".")):
            with contextlib.suppress(OSError):
                if file.is_file() and os.access(file, os.R_OK):
                    yield file, file.stat().st_size
        if (count := count + 1 + len(names)) > _MOST_LOOKED_AT:
            yield top, MAX_BYTES + 1
            return


def _is_sent(folder: Path) -> bool:
    marks = ("pyvenv.cfg", "conda-meta", "journal/plan.json")
    return not (
        folder.name.startswith(".")
        or folder.name in _NOT_SENT
        or any(os.path.exists(folder / mark) for mark in marks)  # noqa: PTH110 It cannot raise.
    )


def _zipped(root: Path, files: Sequence[Path]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in files:
            with contextlib.suppress(FileNotFoundError, UnicodeError):
                archive.write(file, file.relative_to(root), compresslevel=1)
    return content.getvalue()


def _is_there(root: Path, item: zipfile.ZipInfo) -> bool:
    try:
        return zlib.crc32((root / item.filename).read_bytes()) == item.CRC
    except OSError:
        return False
