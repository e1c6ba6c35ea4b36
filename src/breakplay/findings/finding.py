"""A confirmed finding."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from breakplay.findings.stats import Rate
from breakplay.game.slots import Slot
from breakplay.search.protocol import Fault


class Size(NamedTuple):
    steps: int
    changes: int


class Jittered(NamedTuple):
    """The rate when each change of input has a timing error."""

    steps: float
    """The error's standard deviation."""
    hits: int
    runs: int

    @property
    def rate(self) -> Rate:
        return Rate(self.hits, self.runs)


class Knockout(NamedTuple):
    """The rate with other inputs in place of the steps from `start` to `stop`."""

    start: int
    stop: int
    hits: int
    runs: int

    @property
    def rate(self) -> Rate:
        return Rate(self.hits, self.runs)


@dataclass(frozen=True)
class Finding:
    """A sequence that reliably makes the unwanted thing happen, or crashes or hangs the game."""

    file: Path
    kind: str
    group: dict[str, Any]
    """The spec's `kinds` values at the hit."""
    actions: list[Any]
    """One entry a step, as the game's own `step` takes it, in JSON form."""
    indices: list[Any] | None
    """For a game with legal actions per state: the index that is played at each step."""
    hits: int
    runs: int
    found_at_step: int
    seed: int
    """A seed on which the sequence hit."""
    spec: dict[str, Any]
    """The spec's tables, as far as they are needed to play and judge a run."""
    spec_folder: str
    """Where the game's files are, relative to `file`'s folder."""
    accepted: str | None = None
    """Why the designer lets it stay, if so. The reason may be empty."""
    shrunk_from: Size | None = None
    jitter: list[Jittered] = field(default_factory=list)
    knockouts: list[Knockout] = field(default_factory=list)
    decided: Knockout | None = None
    """The ending in which the inputs no longer matter, if there is one."""
    trace: dict[str, str] = field(default_factory=dict)
    """A fingerprint of the run on `seed`."""
    fault: Fault | None = None
    """For a crash or a hang: how the game failed on `seed`."""
    proved: float | None = None
    """The rate that the sequential test proved. Without it, the number of runs was fixed."""
    controls: list[Slot] = field(default_factory=list)
    """The game's controls when it was found, by which `actions` are replayed."""
    values: list[str] = field(default_factory=list)
    """The names that the game reported."""

    @property
    def name(self) -> str:
        return self.file.stem.replace("finding-", "Finding ")

    @property
    def shown_file(self) -> str:
        """Its path for a report: relative to the working folder, or else its last two parts."""
        file = self.file.resolve()
        inside = file.is_relative_to(Path.cwd())
        return (file.relative_to(Path.cwd()) if inside else Path(*file.parts[-2:])).as_posix()

    @property
    def tolerance(self) -> float | None:
        """The mean of its rates under jitter. Findings are ranked by it."""
        shares = [point.rate.share for point in self.jitter]
        return sum(shares) / len(shares) if shares else None

    @property
    def rate(self) -> Rate:
        return Rate(self.hits, self.runs, self.proved)
