"""A recording on its way to or from a collector: a line of JSON, then its files end to end.

Files travel without names. Their place says which they are: the game log, the header, then the
player logs by number. So neither side can make the other write anywhere else.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from breakplay.core.files import sync_folder
from breakplay.errors import BreakplayError, explaining
from breakplay.ghosts.matches import layout
from breakplay.ghosts.matches.header import read_capped

ID = re.compile(r"[0-9a-f]{20}")
STAGING = ".incoming-"
_STAGED = re.compile(rf"{re.escape(STAGING)}[0-9a-f]{{16}}")
LARGEST_MB = 64
_LONGEST_MANIFEST = 1 << 17


class TooLarge(BreakplayError):
    def __init__(self, size: int, largest: int) -> None:
        super().__init__(
            f"The match takes {size:,} bytes or more, which is over the limit of {largest:,}."
        )


class Refused(BreakplayError):
    """This match cannot be sent or fetched. Others still can."""


class Garbled(BreakplayError):
    """What arrived is not what was sent. Sending it again may work."""


class _ArchivedFile(BaseModel):
    model_config = ConfigDict(strict=True)

    size: int = Field(ge=0, lt=2**63)
    sha256: str = Field(pattern="^[0-9a-f]{64}$")


class Manifest(BaseModel):
    model_config = ConfigDict(strict=True)

    name: str = Field("", max_length=255)
    files: list[_ArchivedFile] = Field(min_length=2, max_length=2 + layout.MOST_PLAYERS)

    @property
    def id(self) -> str:
        return hashlib.sha256("".join(f.sha256 for f in self.files).encode()).hexdigest()[:20]


@dataclass(frozen=True)
class Archive:
    manifest: Manifest
    body: bytes


def file_name(place: int) -> str:
    return (layout.GAME_LOG, layout.HEADER)[place] if place < 2 else layout.player_log(place - 1)


def pack(folder: Path) -> Archive:
    """A player log that a killed recorder never began goes as an empty one."""
    with explaining(f"Cannot read {folder}"):
        logs = [layout.PLAYER_LOG.fullmatch(file.name) for file in folder.iterdir()]
    count = 2 + max((int(found[1]) for found in logs if found), default=0)
    contents = [
        read_capped(file, layout.LARGEST_LOG) if place < 2 or file.exists() else b""
        for place, file in enumerate(folder / file_name(place) for place in range(count))
    ]
    manifest = Manifest(
        name=folder.resolve().name.encode(errors="replace").decode(),
        files=[
            _ArchivedFile(size=len(data), sha256=hashlib.sha256(data).hexdigest())
            for data in contents
        ],
    )
    return Archive(manifest, b"".join([manifest.model_dump_json().encode(), b"\n", *contents]))


def id_of(folder: Path) -> str | None:
    """None if it is not a recording that can be read."""
    with contextlib.suppress(BreakplayError):
        return pack(folder).manifest.id
    return None


class Unpacker:
    """Writes an archive into an empty folder as it arrives, and never more than `largest` bytes."""

    def __init__(self, folder: Path, largest: int) -> None:
        self._folder, self._largest = folder, largest
        self._head = bytearray()
        self._manifest: Manifest | None = None
        self._place = self._filled = 0
        self._hash = hashlib.sha256()

    def feed(self, chunk: bytes) -> None:
        if self._manifest is None:
            line, ended, chunk = chunk.partition(b"\n")
            self._head += line
            if len(self._head) > _LONGEST_MANIFEST:
                raise BreakplayError("This is not a match: its first line is too long.")
            if not ended:
                return
            self._manifest = self._read_manifest()
        files, rest = self._manifest.files, memoryview(chunk)
        while self._place < len(files):
            due, name = files[self._place], file_name(self._place)
            part, rest = rest[: due.size - self._filled], rest[due.size - self._filled :]
            with (self._folder / name).open("ab") as file:
                file.write(part)
            self._hash.update(part)
            self._filled += len(part)
            if self._filled < due.size:
                return
            if self._hash.hexdigest() != due.sha256:
                raise Garbled(f"{name} does not fit its SHA-256 hash.")
            self._place, self._filled, self._hash = self._place + 1, 0, hashlib.sha256()
        if rest:
            raise BreakplayError("The match is longer than its first line says.")

    def finish(self) -> Manifest:
        if self._manifest is None:
            raise BreakplayError("This is not a match: it has no first line.")
        if self._place < len(self._manifest.files):
            raise Garbled(f"The match was cut off in {file_name(self._place)}.")
        return self._manifest

    def _read_manifest(self) -> Manifest:
        try:
            manifest = Manifest.model_validate_json(self._head)
        except ValidationError as error:
            raise BreakplayError(
                f"This is not a match: in its first line, {first_problem(error)}."
            ) from None
        if (size := sum(file.size for file in manifest.files)) > self._largest:
            raise TooLarge(size, self._largest)
        return manifest


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    return f"{'.'.join(map(str, problem['loc'])):.60} {problem['msg']:.200}".strip()


@contextlib.contextmanager
def staging(parent: Path) -> Iterator[Path]:
    """A hidden folder, which no search for matches enters. It is removed unless it is published."""
    folder = parent / f"{STAGING}{secrets.token_hex(8)}"
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def clear_staging(parent: Path) -> None:
    """Remove what a crash left of `staging`, and no other folder."""
    for folder in parent.glob(f"{STAGING}*"):
        if _STAGED.fullmatch(folder.name):
            shutil.rmtree(folder, ignore_errors=True)


def publish(staged: Path, folder: Path) -> None:
    """One rename, after the files are on the disk: the match is there whole, or not at all."""
    for path in staged.iterdir():
        with path.open("r+b") as file:
            os.fsync(file.fileno())
    sync_folder(staged)
    staged.rename(folder)
    sync_folder(folder.parent)


def size_limit(max_mb: float) -> int:
    if not 0 < max_mb <= 4096:
        raise BreakplayError(f"--max-mb must be above 0 and at most 4096, not {max_mb}.")
    return round(max_mb * 1_000_000)
