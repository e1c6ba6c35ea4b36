"""A confirmed finding."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from breakplay.findings.stats import Rate


@dataclass(frozen=True)
class Finding:
    """A sequence that makes the unwanted thing happen reliably, with all it takes to replay it."""

    file: Path
    kind: str
    group: dict[str, Any]
    """The spec's `kinds` values at the hit."""
    actions: list[Any]
    """One entry a step, as the game's own `step` takes it, in JSON form."""
    indices: list[int] | None
    """For a game with legal actions per state: the index that is played at each step."""
    hits: int
    runs: int
    found_at_step: int
    seed: int
    """A seed on which the sequence hit."""
    spec: dict[str, Any]
    """The spec's `game`, `watch` and `target` tables."""
    spec_folder: str
    """Where the game's files are, relative to `file`'s folder."""

    @property
    def rate(self) -> Rate:
        return Rate(self.hits, self.runs)
