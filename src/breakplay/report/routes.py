"""Findings as routes on one map, if their runs have a pair of values such as ball_x and ball_y."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from breakplay.exploits.play import Recording
from breakplay.report.axes import Axis
from breakplay.report.plots import BOX

_MOST_POINTS = 300
_MARGIN = 0.04


@dataclass(frozen=True)
class Route:
    paths: list[str]
    """One for each hit, in the box of a plot."""
    end: tuple[float, float] | None
    """Of the first, as shares of the box from its top left."""


@dataclass(frozen=True)
class Routes:
    x: str
    y: str
    routes: list[Route]
    """One for each finding."""


def routes(findings: Sequence[Sequence[Recording]]) -> Routes | None:
    runs = [[run for run in recordings if run.hit] for recordings in findings]
    names = dict.fromkeys(name for own in runs for run in own for name in run.series)
    pairs = ((x, x[:-1] + "y") for x in names if x == "x" or x.endswith("_x"))
    if not (pair := next((pair for pair in pairs if pair[1] in names), None)):
        return None
    points = [[_points(run, *pair) for run in own] for own in runs]
    every = [point for own in points for run in own for point in run]
    across, up = Axis.around(x for x, _ in every), Axis.around(y for _, y in every)
    found = []
    for own in points:
        placed = [[(_inset(across, x), 1 - _inset(up, y)) for x, y in run] for run in own if run]
        paths = ["M" + " ".join(f"{x * BOX:.0f},{y * BOX:.0f}" for x, y in run) for run in placed]
        found.append(Route(paths, placed[0][-1] if placed else None))
    return Routes(*pair, found)


def _points(run: Recording, x: str, y: str) -> list[tuple[float, float]]:
    both = zip(run.series.get(x, []), run.series.get(y, []), strict=False)
    points = [(a, b) for a, b in both if math.isfinite(a) and math.isfinite(b)]
    return points[:: -(len(points) // _MOST_POINTS + 1)][::-1]


def _inset(axis: Axis, value: float) -> float:
    return _MARGIN + (1 - 2 * _MARGIN) * axis.share(value)
