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
from breakplay.files import read_text
from breakplay.findings.finding import Finding, Jittered, Knockout, Size
from breakplay.search.protocol import Fault
from breakplay.spec import Spec, spec_from_tables
from breakplay.spec.model import MAX_STEPS, GameTable
from breakplay.spec.shapes import holds_over, json_excess

FORMAT = "breakplay-finding"
VERSION = 1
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
    found_at_step: StrictInt = Field(ge=0)
    seed: StrictInt = Field(ge=0, lt=2**32)
    spec_folder: str
    spec: dict[str, Any]
    indices: list[StrictInt] | None = Field(None, min_length=1, max_length=MAX_STEPS)
    actions: list[Any] = Field(min_length=1, max_length=MAX_STEPS)
    shrunk_from: Size | None = None
    jitter: list[Jittered] = Field([], max_length=100)
    knockouts: list[Knockout] = Field([], max_length=100)
    decided: Knockout | None = None
    trace: dict[str, Annotated[str, Field(min_length=2)]] = Field({}, max_length=100)
    fault: Fault | None = None


def write_finding(finding: Finding) -> None:
    """Write the file whole or not at all, one key to a line."""
    fields = {name: getattr(finding, name) for name in _Stored.model_fields}
    fields["fault"] = finding.fault and finding.fault._asdict()
    document = {"format": FORMAT, "version": VERSION, **fields}
    lines = (
        f'  "{key}": {json.dumps(value, ensure_ascii=False)}'
        for key, value in document.items()
        if value is not None and (value not in ([], {}) or key == "group")
    )
    draft = finding.file.with_suffix(".tmp")
    with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        file.write("{\n" + ",\n".join(lines) + "\n}\n")
        file.flush()
        os.fsync(file.fileno())
    draft.replace(finding.file)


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
    if document.get("version") != VERSION:
        raise BreakplayError(
            f"{path}: a finding of version {document.get('version')!r:.20}, and this breakplay "
            f"reads version {VERSION}. Upgrade breakplay."
        )
    rest = [value for key, value in document.items() if key not in ("actions", "indices", "group")]
    if holds_over(rest, _MOST_ITEMS):
        raise BreakplayError(
            f"{path}: the finding is damaged. Beside its actions, it is over the limit of "
            f"{_MOST_ITEMS:,} values."
        )
    indices = document.get("indices")
    if isinstance(indices, list) and set(map(type, indices)) - {int}:  # One error, not one each.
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
            spec_of(finding)
            yield finding


def is_finding(path: Path) -> bool:
    """By its name or its first lines, so that a damaged finding is reported and not skipped."""
    try:
        with path.open("rb") as file:
            start = file.read(200).replace(b"\0", b"")
    except OSError:
        return False
    return bool(re.fullmatch(r"finding-\d+", path.stem)) or FORMAT.encode() in start


def relative_folder(folder: Path, start: Path) -> str:
    try:
        return Path(os.path.relpath(folder, start.resolve())).as_posix()
    except ValueError:  # Another drive, on Windows.
        return folder.as_posix()


def _above(folder: Path) -> Iterator[Path]:
    """Up to the top of the checkout, and not far: a stranger's file must not pass for the game."""
    for parent in folder.parents[:2]:
        if (folder / ".git").exists():
            return
        yield (folder := parent)


def spec_of(finding: Finding) -> Spec:
    """The spec that a finding holds.

    The game's file is looked for where it was, seen from the finding. If the finding has been
    moved, it is looked for beside the finding, in the folders above, and in the working folder.
    """
    here = finding.file.resolve().parent
    folders = [(here / finding.spec_folder).resolve(), here, *_above(here), Path.cwd()]
    game = spec_from_tables(finding.spec, finding.file.name, here).game
    # A Path would raise for a word of a command that is too long to be a file's name.
    holds = (f for f in folders if any(os.path.exists(f / n) for n in _signs(game)))  # noqa: PTH110
    # A command needs a folder to run in, even if it names no file.
    otherwise = here if game.command and not folders[0].is_dir() else folders[0]
    return spec_from_tables(finding.spec, finding.file.name, next(holds, otherwise))


def _signs(game: GameTable) -> list[str]:
    """Files by which the game's folder is known."""
    if game.command:
        words = [word for word in game.command if Path(word).name not in ("", "..")]
        return [*(word for word in words if not Path(word).is_absolute()), "project.godot"]
    if game.browser:
        return [game.browser, re.split(r"[?#]", game.browser)[0]]
    source = (game.python or game.gymnasium or "").rpartition(":")[0]
    top = source if source.endswith(".py") else source.partition(".")[0]
    return [top, f"{top}.py"]
