"""A hunt's folder: choosing it, locking it, and what was asked of the hunt in it."""

from __future__ import annotations

import contextlib
import json
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import IO, Any

from pydantic import BaseModel, ConfigDict, ValidationError

from breakplay.errors import BreakplayError, WriteError
from breakplay.files import write_atomically
from breakplay.findings.files import loadable, read_json, relative_folder, write_finding
from breakplay.findings.finding import Finding
from breakplay.hunt.journal.log import VERSION
from breakplay.play.faults import FULL_DISK
from breakplay.play.sources import Checksums, changed
from breakplay.spec import Spec

_FORMAT = "breakplay-hunt"
_PLAN, _ANSWERS, _LOCK = "journal/plan.json", "journal/answers", "journal/lock"
_FIXED = ("seed", "strategy", "start", "known")


class Flags(BaseModel):
    """As the user gave them: None where they gave none."""

    model_config = ConfigDict(frozen=True)

    seed: int | None = None
    strategy: str | None = None
    start: list[str | list[Any]] | None = None
    known: list[str] | None = None
    budget: int | None = None
    time: float | None = None
    findings: int | None = None


class _Stored(BaseModel):
    flags: Flags
    spec: dict[str, dict[str, Any]]
    checksums: Checksums | None = None
    """Of the game's files. A hunt from before they were kept has none."""
    skipped: list[str]
    """The findings that were known or accepted when it began."""


class Home:
    """A folder that this process has locked."""

    def __init__(self, folder: Path, spec: Spec, earlier: _Stored | None) -> None:
        self.folder, self._spec, self.earlier = folder, spec, earlier
        self.answers = folder / _ANSWERS
        self.notes: list[str] = []

    def resumed(self, given: Flags) -> Flags:
        """Flags that are left out are as before. Only the limits may change."""
        if not self.earlier:
            return given
        before, now = self.earlier.flags.model_dump(), given.model_dump(exclude_none=True)
        before["seed"], before["strategy"] = before["seed"] or 0, before["strategy"] or "default"
        changes = list(_differences(self.earlier.spec, _tables(self._spec)))
        changes += [
            f"--{name} was {_shown(before[name])}, and is now {_shown(now[name])}"
            for name in _FIXED
            if name in now and now[name] != before[name]
        ]
        if changes:
            listed = "".join(f"\n  {change}" for change in changes[:20])
            raise BreakplayError(
                f"Cannot resume {self.folder}, because the hunt has changed:{listed}\n"
                f"Undo that, or begin a new hunt from its findings with --start {self.folder}."
            )
        return Flags(**before | now)

    @property
    def is_unchecked(self) -> bool:
        return bool(self.earlier and self.earlier.checksums is None)

    def remember(self, flags: Flags, skipped: list[Path]) -> None:
        self._store(
            _Stored(
                flags=flags,
                spec=_tables(self._spec),
                checksums=self.earlier.checksums if self.earlier else {},
                skipped=[relative_folder(file.resolve(), self.folder) for file in skipped],
            )
        )

    def check_game(self, now: Checksums) -> list[Finding]:
        """If the game has changed, what was played says nothing of it, and the hunt begins again.

        Its findings are then moved to a folder of their own, and returned.
        """
        then, findings = self._stored.checksums, list[Finding]()
        if names := changed(then or {}, now):
            aside = next(f for n in count(1) if not (f := self.folder / f"earlier-{n}").exists())
            for old in list(loadable(sorted(self.folder.glob("finding-*.json")))):
                place = relative_folder(self._spec.folder, aside)
                findings.append(replace(old, file=aside / old.file.name, spec_folder=place))
                write_finding(findings[-1])
                old.file.unlink()
            self.answers.unlink(missing_ok=True)
            moved = f" Its findings until then are in {aside.name}/." if findings else ""
            self.notes.append(
                f"The game has changed ({', '.join(names[:3])}), so the hunt began again.{moved}"
            )
        if names or then == {}:
            self._store(self._stored.model_copy(update={"checksums": now}))
        return findings

    def _store(self, stored: _Stored) -> None:
        self._stored = stored
        if stored != self.earlier:
            document = {"format": _FORMAT, "version": VERSION, **stored.model_dump()}
            write_atomically(self.folder / _PLAN, json.dumps(document, indent=1).encode())


@contextlib.contextmanager
def claim(spec: Spec, out: str | Path | None, resume: bool) -> Iterator[Home]:
    """A new hunt that cannot start leaves nothing behind."""
    folder = _usual_folder(spec, resume) if out is None else Path(out)
    try:
        with contextlib.ExitStack() as stack:
            if home := _locked(spec, folder, resume, stack):
                yield home
            elif out is None and not resume:  # Two hunts chose the same number.
                yield stack.enter_context(claim(spec, None, False))
            else:
                raise BreakplayError(f"Another hunt is running in {folder}. Two cannot share it.")
    except (OSError, WriteError) as problem:
        error = problem if isinstance(problem, OSError) else problem.__cause__
        assert isinstance(error, OSError)
        kept = " What it found so far is kept. Make room, and go on with --resume."
        hint = kept * (error.errno in FULL_DISK and (folder / _PLAN).exists())
        raise BreakplayError(f"Cannot write to {folder}: {error.strerror}.{hint}") from None


def _locked(spec: Spec, folder: Path, resume: bool, stack: contextlib.ExitStack) -> Home | None:
    if folder.is_file():
        raise BreakplayError(f"{folder} is a file. --out takes a folder for the hunt's files.")
    plan, lock = folder / _PLAN, folder / _LOCK
    has_results = (folder / "report.html").exists() or any(folder.glob("finding-*.json"))
    if has_results and not plan.exists():
        why = " It has no journal to resume from." * resume
        raise BreakplayError(
            f"{folder} holds an earlier hunt.{why} Choose another --out, or remove it."
        )
    if not plan.exists() and (own := _someone_elses(folder)):
        raise BreakplayError(f"{own} is not a file of breakplay's. Choose another --out.")
    made, had_lock = [path for path in lock.parents if not path.exists()], lock.exists()
    lock.parent.mkdir(parents=True, exist_ok=True)
    file = stack.enter_context(lock.open("ab"))
    if not _lock(file):
        return None
    if plan.exists() and not resume:
        raise BreakplayError(
            f"{folder} holds an earlier hunt. Go on with it by --resume, choose another --out, or "
            "remove it."
        )
    home = Home(folder, spec, _read(plan) if plan.exists() else None)

    def clear_up(kind: type[BaseException] | None, *_: object) -> None:
        if kind and not home.earlier and not home.answers.exists():
            file.close()
            with contextlib.suppress(OSError):
                plan.unlink(missing_ok=True)
                if not had_lock:
                    lock.unlink()
                for path in made:
                    path.rmdir()

    stack.push(clear_up)
    return home


def _someone_elses(folder: Path) -> Path | None:
    """Of a folder without a plan. A hunt that was killed at once leaves only an empty lock."""
    answers, lock = folder / _ANSWERS, folder / _LOCK
    if answers.parent.is_file():
        return answers.parent
    if answers.exists() or answers.is_symlink():
        return answers
    return lock if lock.exists() and lock.stat().st_size else None


def _usual_folder(spec: Spec, resume: bool) -> Path:
    stem = Path(spec.name).stem
    if resume and Path("hunts").is_dir():
        named = (re.fullmatch(rf"{re.escape(stem)}-(\d+)", f.name) for f in Path("hunts").iterdir())
        if latest := max(filter(None, named), key=lambda match: int(match[1]), default=None):
            return Path("hunts", latest[0])
    numbered = (Path("hunts", f"{stem}-{number}") for number in count(1))
    return next(folder for folder in numbered if not folder.exists())


def _lock(file: IO[bytes]) -> bool:
    """The system lifts this lock when the process ends, however it ends."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    except OSError:  # Some network folders have no locks. That is no reason to refuse a hunt.
        pass
    return True


def _read(path: Path) -> _Stored:
    document = read_json(path)
    if isinstance(document, dict) and document.get("version", VERSION) != VERSION:
        raise BreakplayError(
            f"{path}: a journal of version {document['version']!r:.20}, and this breakplay reads "
            f"version {VERSION}. Upgrade breakplay."
        )
    try:
        return _Stored.model_validate(document)
    except ValidationError:
        raise BreakplayError(f"{path}: damaged, so the hunt cannot be resumed.") from None


def _tables(spec: Spec) -> dict[str, dict[str, Any]]:
    tables = {"game": spec.game, "target": spec.target, "search": spec.search}
    dumped = {name: table.model_dump(mode="json") for name, table in tables.items()}
    player = spec.player.model_dump() if spec.player else {}
    return {**dumped, "watch": dict(spec.watch), "player": player}


def _differences(then: dict[str, Any], now: dict[str, Any]) -> Iterator[str]:
    for table, entries in now.items():
        before = then.get(table, {})
        # A key that only a later breakplay has is no change.
        for key in {**before, **entries} if table in ("watch", "player") else before:
            old, new = before.get(key), entries.get(key)
            if old != new:
                yield f"[{table}] {key} was {_shown(old)}, and is now {_shown(new)}"


def _shown(value: Any) -> str:
    return "not set" if value is None else json.dumps(value, ensure_ascii=False)[:200]
