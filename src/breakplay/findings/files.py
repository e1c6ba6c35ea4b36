"""A finding as a JSON file."""

from __future__ import annotations

import contextlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, StrictInt, ValidationError

from breakplay.errors import BreakplayError
from breakplay.files import read_text, write_atomically
from breakplay.findings.finding import Finding, Jittered, Knockout, Size
from breakplay.game.controls import MAX_SLOTS
from breakplay.game.slots import Slot
from breakplay.search.protocol import Fault
from breakplay.spec import spec_from_tables
from breakplay.spec.model import MAX_STEPS
from breakplay.spec.shapes import holds_over, json_excess

FORMAT = "breakplay-finding"
VERSION = 2
MAX_BYTES = 16 * 1024 * 1024
MAX_REASON = 1000
MAX_NESTING = 32
_MOST_ITEMS = 50_000
"""Beside the sequence. The largest spec has fewer, and pydantic would list an error for each."""


class _Stored(BaseModel):
    kind: Literal["target", "crash", "hang"]
    group: dict[str, Any]
    accepted: str | None = Field(None, max_length=MAX_REASON)
    hits: StrictInt = Field(ge=0, le=10_000)
    runs: StrictInt = Field(ge=0, le=10_000)
    proved: float | None = Field(None, gt=0, lt=1)
    found_at_step: StrictInt = Field(ge=0)
    seed: StrictInt = Field(ge=0, lt=2**32)
    spec_folder: str
    spec: dict[str, Any]
    controls: list[Slot] = Field([], max_length=MAX_SLOTS)
    indices: list[Any] | None = Field(None, min_length=1, max_length=MAX_STEPS)
    actions: list[Any] = Field(min_length=1, max_length=MAX_STEPS)
    shrunk_from: Size | None = None
    jitter: list[Jittered] = Field([], max_length=100)
    knockouts: list[Knockout] = Field([], max_length=100)
    decided: Knockout | None = None
    trace: dict[str, Annotated[str, Field(min_length=2)]] = Field({}, max_length=100)
    values: list[str] = Field([], max_length=1000)
    fault: Fault | None = None


def write_finding(finding: Finding) -> None:
    """Write the file whole or not at all, one key to a line."""
    fields = {name: getattr(finding, name) for name in _Stored.model_fields}
    fields["controls"] = [slot._asdict() for slot in finding.controls]
    fields["fault"] = finding.fault and finding.fault._asdict()
    document = {"format": FORMAT, "version": VERSION, **fields}
    lines = (
        f'  "{key}": {json.dumps(value, ensure_ascii=False)}'
        for key, value in document.items()
        if value is not None and (value not in ([], {}) or key == "group")
    )
    if finding.file.exists() and not is_finding(finding.file):
        raise BreakplayError(f"{finding.file} is not a finding, so it was left as it is. Move it.")
    text = "{\n" + ",\n".join(lines) + "\n}\n"
    write_atomically(finding.file, text.encode(errors="backslashreplace"))


def read_json(path: Path) -> Any:
    text = read_text(path, MAX_BYTES)
    if excess := json_excess(text.encode(), MAX_NESTING):
        raise BreakplayError(f"{path}: {excess}.")
    try:
        return json.loads(text)
    except ValueError as error:
        raise BreakplayError(f"{path}: not valid JSON: {error}.") from None


def load_finding(path: str | Path) -> Finding:
    """The finding in a file. Raises `BreakplayError` if it is anything else."""
    path = Path(path)
    if path.is_dir():
        inside = min(path.glob("finding-*.json"), default=None)
        hint = f"Name one finding, such as {inside}." if inside else "It holds no findings."
        raise BreakplayError(f"{path}: a folder, not a finding. {hint}")
    document = None if path.suffix in (".toml", ".html") else read_json(path)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise BreakplayError(f"{path}: not a finding. A hunt writes them as finding-N.json.")
    if document.get("version") not in range(1, VERSION + 1):
        raise BreakplayError(
            f"{path}: a finding of version {document.get('version')!r:.20}, and this breakplay "
            f"reads up to version {VERSION}. Upgrade breakplay."
        )
    rest = [value for key, value in document.items() if key not in ("actions", "indices", "group")]
    if holds_over(rest, _MOST_ITEMS):
        raise BreakplayError(
            f"{path}: the finding is damaged. Beside its actions, it is over the limit of "
            f"{_MOST_ITEMS:,} values."
        )
    indices = document.get("indices")
    if isinstance(indices, list) and set(map(type, indices)) - {int, list, dict}:
        raise BreakplayError(f"{path}: the finding is damaged. indices: must be whole numbers.")
    try:
        stored = _Stored.model_validate(document)
    except ValidationError as invalid:
        wrong = "; ".join(f"{error['loc'][0]}: {error['msg']}" for error in invalid.errors()[:5])
        raise BreakplayError(f"{path}: the finding is damaged. {wrong}.") from None
    rates: list[Any] = [stored, *stored.jitter, *stored.knockouts, stored.decided or stored]
    if any(not 0 <= rate.hits <= rate.runs <= 10_000 for rate in rates):
        raise BreakplayError(f"{path}: the finding is damaged. It has more hits than runs.")
    if stored.kind != (stored.fault.kind if stored.fault else "target"):
        raise BreakplayError(f"{path}: the finding is damaged. Its kind does not fit its fault.")
    return Finding(file=path, **dict(stored))


def finding_files(paths: Iterable[str | Path]) -> list[Path]:
    """Each file, and every finding in or under each folder. Other JSON there is passed over."""
    files = []
    for path in map(Path, paths):
        inside = (
            [file for file in path.rglob("*.json") if is_finding(file)] if path.is_dir() else []
        )
        if path.is_dir() and not inside:
            raise BreakplayError(
                f"{path}: holds no findings. A hunt writes them as finding-N.json."
            )
        files += sorted(inside, key=lambda f: (f.parent, len(f.name), f.name)) or [path]
    return list({file.resolve(): file for file in files}.values())


def loadable(files: Iterable[Path]) -> Iterator[Finding]:
    for file in files:
        with contextlib.suppress(BreakplayError):
            finding = load_finding(file)
            spec_from_tables(finding.spec, file.name, file.parent)
            yield finding


def is_finding(path: Path) -> bool:
    """By its first lines, or by its name if it is not JSON: a torn one is not to be skipped."""
    try:
        with path.open("rb") as file:
            start = file.read(200).replace(b"\0", b"")
    except OSError:
        return False
    if FORMAT.encode() in start or not re.fullmatch(r"finding-\w+", path.stem):
        return FORMAT.encode() in start
    try:
        document = read_json(path)
    except BreakplayError:
        return True
    return isinstance(document, dict) and document.get("format") == FORMAT


def relative_folder(folder: Path, start: Path) -> str:
    try:
        return Path(os.path.relpath(folder, start.resolve())).as_posix()
    except ValueError:  # Another drive, on Windows.
        return folder.as_posix()
