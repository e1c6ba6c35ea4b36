"""A finding as a JSON file."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from breakplay.errors import BreakplayError
from breakplay.findings.finding import Finding
from breakplay.spec import Spec, spec_from_tables
from breakplay.spec.load import read_text
from breakplay.spec.model import MAX_STEPS

FORMAT = "breakplay-finding"
VERSION = 1
MAX_BYTES = 16 * 1024 * 1024


class _Stored(BaseModel):
    model_config = ConfigDict(strict=True)

    kind: Literal["target", "crash", "hang"]
    group: dict[str, Any]
    hits: int = Field(ge=0, le=10_000)
    runs: int = Field(ge=1, le=10_000)
    found_at_step: int = Field(ge=0)
    seed: int = Field(ge=0, lt=2**32)
    spec_folder: str
    spec: dict[str, Any]
    indices: list[int] | None = Field(None, min_length=1, max_length=MAX_STEPS)
    actions: list[Any] = Field(min_length=1, max_length=MAX_STEPS)


def write_finding(finding: Finding) -> None:
    """Write the file whole or not at all, one key to a line."""
    fields = {name: getattr(finding, name) for name in _Stored.model_fields}
    document = {"format": FORMAT, "version": VERSION, **fields}
    lines = (
        f'  "{key}": {json.dumps(value, ensure_ascii=False)}'
        for key, value in document.items()
        if value is not None
    )
    draft = finding.file.with_suffix(".tmp")
    with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        file.write("{\n" + ",\n".join(lines) + "\n}\n")
        file.flush()
        os.fsync(file.fileno())
    draft.replace(finding.file)


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path, MAX_BYTES))
    except RecursionError:
        raise BreakplayError(f"{path}: nested too deeply.") from None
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
    if document.get("version") != VERSION:
        raise BreakplayError(
            f"{path}: a finding of version {document.get('version')!r:.20}, and this breakplay "
            f"reads version {VERSION}. Upgrade breakplay."
        )
    try:
        stored = _Stored.model_validate(document)
    except ValidationError as invalid:
        wrong = "; ".join(f"{error['loc'][0]}: {error['msg']}" for error in invalid.errors()[:5])
        raise BreakplayError(f"{path}: the finding is damaged. {wrong}.") from None
    if stored.hits > stored.runs:
        raise BreakplayError(f"{path}: the finding is damaged. It has more hits than runs.")
    return Finding(file=path, **dict(stored))


def relative_folder(folder: Path, start: Path) -> str:
    try:
        return Path(os.path.relpath(folder, start.resolve())).as_posix()
    except ValueError:  # Another drive, on Windows.
        return folder.as_posix()


def spec_of(finding: Finding) -> Spec:
    """The spec that a finding holds.

    The game's file is looked for where it was, seen from the finding. If the finding has been
    moved, it is looked for beside the finding and then in the working folder.
    """
    here = finding.file.resolve().parent
    folders = [(here / finding.spec_folder).resolve(), here, Path.cwd()]
    game = spec_from_tables(finding.spec, finding.file.name, here).game
    source = (game.python or game.gymnasium or "").rpartition(":")[0]
    top = source if source.endswith(".py") else source.partition(".")[0]
    holds = (f for f in folders if (f / top).exists() or (f / f"{top}.py").exists())
    return spec_from_tables(finding.spec, finding.file.name, next(holds, folders[0]))
