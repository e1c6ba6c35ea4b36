"""Findings that a designer lets stay. They are kept in a folder beside their spec."""

from __future__ import annotations

import hashlib
import json
from dataclasses import replace
from pathlib import Path

from breakplay.errors import BreakplayError
from breakplay.findings.files import (
    MAX_REASON,
    is_finding,
    load_finding,
    relative_folder,
    write_finding,
)
from breakplay.findings.finding import Finding
from breakplay.findings.project import spec_of, stored_spec
from breakplay.spec import Spec

FOLDER = "accepted"


def accept_finding(finding: str | Path, why: str = "", *, undo: bool = False) -> Path:
    """Mark a finding as accepted, and copy it to where its spec's hunts look. Returns the copy."""
    if len(why) > MAX_REASON:
        raise BreakplayError(f"The reason is over {MAX_REASON:,} characters, which is the limit.")
    found = replace(load_finding(finding), accepted=None if undo else why)
    home = spec_of(found).folder
    mark = hashlib.sha256(json.dumps([found.spec, found.actions]).encode()).hexdigest()[:8]
    copy = home / FOLDER / f"finding-{mark}.json"
    try:
        write_finding(found)
        if not undo:
            copy.parent.mkdir(exist_ok=True)
            write_finding(replace(found, file=copy, spec_folder=relative_folder(home, copy.parent)))
        elif copy.resolve() != found.file.resolve():
            copy.unlink(missing_ok=True)
    except OSError as error:
        raise BreakplayError(f"Cannot write {error.filename}: {error.strerror}.") from None
    return copy


def accepted_for(spec: Spec) -> list[Finding]:
    files = sorted(file for file in (spec.folder / FOLDER).glob("*.json") if is_finding(file))
    return [f for f in map(load_finding, files) if f.accepted is not None and is_about(f, spec)]


def is_about(finding: Finding, spec: Spec) -> bool:
    """Whether it was found in the same game, with the same options and the same `unwanted`."""
    own, kind = stored_spec(finding), spec.game.kind
    return (
        getattr(own.game, kind) == spec.tables()["game"][kind]
        and own.game.options == spec.game.options
        and own.target.unwanted.split() == spec.target.unwanted.split()
    )
