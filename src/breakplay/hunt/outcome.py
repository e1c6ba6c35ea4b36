"""What a hunt tells its caller, while it runs and when it ends."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from breakplay.findings.evidence import Evidence
from breakplay.findings.finding import Finding
from breakplay.findings.stats import Rate
from breakplay.play.recording import Recording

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
        if self.findings or (self.last.runs and not self.was_stopped_unconfirmed):
            return None
        if self.last.runs:
            return "The hunt was stopped while it was confirming a candidate, so it shows nothing."
        return "The hunt was stopped before it played, so it shows nothing about the game."

    @property
    def was_stopped_unconfirmed(self) -> bool:
        """Whether its first candidate was still passing the proof when the hunt ended."""
        return self.cut_short and not self.rejected

    @property
    def report(self) -> Path:
        return self.folder / "report.html"
