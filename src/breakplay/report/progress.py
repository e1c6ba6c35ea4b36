"""The course of a hunt, against the game steps that it spent."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from breakplay.report.axes import Axis
from breakplay.report.plots import Plot, plot, stairs

if TYPE_CHECKING:
    from breakplay.exploits.hunt.outcome import Outcome


@dataclass(frozen=True)
class Course:
    x: Axis
    plots: list[Plot]
    marks: list[tuple[str, float]]
    """Each finding's number, and where on `x` it was confirmed, as a share."""


def course(outcome: Outcome) -> Course:
    moments = [*outcome.history, outcome.last]
    found = [finding.found_at_step for finding in outcome.findings]
    x = Axis.steps(max([*found, *(moment.steps for moment in moments)]))
    plots = []
    if outcome.history and outcome.steps:
        nearest = [
            (moment.steps, moment.nearest)
            for moment in moments
            if moment.nearest is not None and math.isfinite(moment.nearest)
        ]
        if nearest:
            plots.append(plot("Nearest so far (lower is nearer)", x, [(stairs(nearest), "plain")]))
        if outcome.last.hits:
            hits = [(0, 0), *((moment.steps, moment.hits) for moment in moments)]
            plots.append(plot("Hits so far, lucky or not", x, [(stairs(hits), "plain")]))
    numbers = [finding.name.rpartition(" ")[2] for finding in outcome.findings]
    return Course(x, plots, list(zip(numbers, map(x.share, found), strict=True)))
