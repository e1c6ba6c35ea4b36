"""What a hunt tells its caller, while it runs and when it ends."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from breakplay.findings.evidence import Evidence
from breakplay.findings.finding import Finding
from breakplay.findings.stats import Rate
from breakplay.game import Inputs
from breakplay.play.recording import Recording
from breakplay.search import Result

Phase = Literal["starting", "searching", "confirming", "shrinking", "recording"]
Stop = Literal["findings", "budget", "time", "interrupted", "exhausted", "error"]
"""Why a hunt ended. `exhausted`: the strategy had nothing more to try."""


@dataclass(frozen=True)
class Progress:
    """A hunt at one moment."""

    steps: int
    seconds: float
    runs: int
    hits: int
    """Runs of the search that hit, lucky or not."""
    nearest: float | None
    """The lowest distance so far: the spec's `near`, else the distance to `unwanted` holding."""
    findings: int
    phase: Phase


@dataclass(frozen=True)
class Outcome:
    """A finished hunt."""

    name: str
    """The spec's file name."""
    game: str
    """The game in words, such as "atari: ice_hockey"."""
    unwanted: str
    abandon: str | None
    near: str | None
    rate: float
    """The rate that the spec asks for."""
    length: int
    """The longest sequence."""
    strategy: str
    seed: int
    budget: int
    folder: Path
    stopped: Stop
    error: str | None
    """What went wrong, if `stopped` is "error"."""
    last: Progress
    """The totals at the end."""
    spent: dict[str, int]
    """Game steps by purpose: "search", "confirmation", "shrinking" and "report"."""
    history: list[Progress]
    """A few hundred moments at most, in order."""
    evidence: list[Evidence]
    """Ranked: the most forgiving of bad timing come first."""
    random_play: Rate | None
    """How often random held inputs hit. Measured only once there is a finding."""
    rejected: int
    """Candidates that failed confirmation."""
    best_rejected: Rate | None
    cut_short: bool
    """Whether it ended while a candidate was being confirmed."""
    nearest_run: Recording | None
    """The run that came nearest, if there is no finding."""
    advice: list[str]
    """Sentences for the user: how near an empty hunt came, what to try, and warnings."""
    steps_per_second: float | None
    """Steps in a second of play, if the game says."""
    search_seconds: float
    """CPU time spent inside the strategy."""
    likeliest: Inputs | None = None
    """Of the sequences that were not confirmed, the one that hit most."""
    is_new: Callable[[Result], bool] = lambda run: run.hit
    """Whether a run is a hit that no finding covers."""
    rare: frozenset[str] = frozenset()
    """Values that the search's runs reported only after their start."""
    is_stale: bool = False
    """Whether all its runs are from before a resume, on a game that may have changed since."""

    @property
    def findings(self) -> list[Finding]:
        return [item.finding for item in self.evidence]

    @property
    def steps(self) -> int:
        """Every game step played."""
        return self.last.steps

    @property
    def inconclusive(self) -> str | None:
        """Why the lack of a finding says nothing, if the search never got under way."""
        if self.findings:
            return None
        if self.is_stale:
            return "The hunt was over already, and today's game was not played. Begin a new one."
        if not self.last.runs:
            return "The hunt was stopped before it played, so it shows nothing about the game."
        if self.cut_short and not self.rejected:
            return "The hunt was stopped while it was confirming its first candidate."
        return None

    @property
    def report(self) -> Path:
        return self.folder / "report.html"
