"""What a report shows of a finding."""

from __future__ import annotations

from dataclasses import dataclass, field

from breakplay.findings.finding import Finding
from breakplay.findings.groups import Contrast
from breakplay.findings.stats import Rate
from breakplay.play.recording import Recording
from breakplay.search.protocol import Fault


@dataclass(frozen=True)
class Evidence:
    """A finding with runs to look at."""

    finding: Finding
    labels: list[str]
    """The finding's actions in words, one a step."""
    recordings: list[Recording]
    """Several runs on different seeds. Only the first has frames. Empty if the game broke."""
    apart: list[Contrast] = field(default_factory=list)
    """What sets it apart from the hunt's other findings, if the spec has no `kinds`."""


@dataclass(frozen=True)
class Replay:
    """A finding played again on today's game."""

    evidence: Evidence
    rate: Rate
    """On fresh seeds."""
    steps_per_second: float | None
    fault: Fault | None = None
    """How the game crashed or hung today, if it did."""
