"""The collector's folder: a folder for each match, named by its id."""

from __future__ import annotations

import json
import os
import threading
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from breakplay.errors import BreakplayError, explaining
from breakplay.ghosts.matches.model import MatchSummary, summarise
from breakplay.ghosts.matches.recording import read_recording
from breakplay.server import archive

RECEIPT = "receipt.json"
_SUMMARY = TypeAdapter(MatchSummary)


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.Lock()
        with explaining(f"Cannot keep matches in {folder}"), archive.staging(folder):
            pass  # Better to learn now that it cannot be written.
        archive.clear_staging(folder)

    def holds(self, id: str) -> bool:
        """Whether it is here, and still as it came."""
        return bool(archive.ID.fullmatch(id)) and archive.id_of(self.folder / id) == id

    def summaries(self) -> list[MatchSummary]:
        """In order of arrival."""
        found = [self._summary(f) for f in self.folder.iterdir() if archive.ID.fullmatch(f.name)]
        return sorted(found, key=lambda one: (one.received or "", one.name, one.id))

    def take(self, staged: Path, manifest: archive.Manifest) -> tuple[MatchSummary, bool]:
        """Keep an unpacked match, if it opens. Also says whether it is new."""
        folder = self.folder / manifest.id
        # One at a time, which also bounds the memory that opening takes.
        with self._lock:
            if self.holds(manifest.id):
                return self._summary(folder), False
            now = datetime.now(UTC).isoformat(timespec="seconds")
            summary = replace(_open(staged, manifest.name), id=manifest.id, received=now)
            receipt = json.dumps({"version": 1, **asdict(summary)})
            (staged / RECEIPT).write_text(receipt + "\n", encoding="utf-8")
            if folder.exists():
                folder.rename(self.folder / staged.name.replace(archive.STAGING, ".damaged-"))
            archive.publish(staged, folder)
        return summary, True

    def _summary(self, folder: Path) -> MatchSummary:
        try:
            summary = _SUMMARY.validate_json((folder / RECEIPT).read_bytes())
        except (OSError, ValidationError):
            try:
                summary = _open(folder, folder.name)
            except BreakplayError as error:
                summary = MatchSummary(folder.name, error=str(error))
        return replace(summary, id=folder.name)


def _open(folder: Path, name: str) -> MatchSummary:
    """Its messages go to clients, who have no use for this machine's paths."""
    here = f"{folder}{os.sep}"
    try:
        summary = summarise(read_recording(folder, name))
    except BreakplayError as error:
        raise BreakplayError(f"The match does not open: {str(error).replace(here, '')}") from None
    return replace(summary, warnings=tuple(text.replace(here, "") for text in summary.warnings))
