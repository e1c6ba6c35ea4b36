"""Line plots as SVG paths in a box that the page stretches to fit."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, TypeAlias

from breakplay.report.axes import Axis

BOX = 1000
"""The width and height of the box."""

Point: TypeAlias = tuple[float, float]
Style: TypeAlias = Literal["hit", "miss", "plain"]


@dataclass(frozen=True)
class Line:
    path: str
    style: Style
    lead: bool
    """Whether this is the run that the animation shows."""
    end: Point | None
    """The last point, as shares of the box from its top left, if it is finite."""


@dataclass(frozen=True)
class Plot:
    title: str
    y: Axis
    lines: list[Line]
    gaps: bool
    """Whether values were left out for being NaN or infinite."""


def plot(title: str, x: Axis, curves: Sequence[tuple[Sequence[Point], Style]]) -> Plot:
    """Curves on one scale. The first is the lead, and is drawn last, on top."""
    values = [value for points, _ in curves for _, value in points]
    y = Axis.around(values)
    lines = [_line(points, x, y, style, i == 0) for i, (points, style) in enumerate(curves)]
    return Plot(title, y, lines[::-1], gaps=not all(map(math.isfinite, values)))


def stairs(points: Iterable[Point]) -> list[Point]:
    """Points for a value that holds until the next one."""
    held: list[Point] = []
    for x, y in points:
        if held:
            held.append((x, held[-1][1]))
        held.append((x, y))
    return held


def _line(points: Sequence[Point], x: Axis, y: Axis, style: Style, lead: bool) -> Line:
    pieces, end = [], None
    for finite, piece in groupby(points, key=lambda point: math.isfinite(point[1])):
        end = None
        if finite:
            shares = [(x.share(a), 1 - y.share(b)) for a, b in piece]
            kept = _thin([(round(a * BOX), round(b * BOX)) for a, b in shares])
            # "h0" with round caps shows a lone point as a dot.
            pieces.append("M" + " ".join(f"{a},{b}" for a, b in kept) + "h0")
            end = shares[-1]
    return Line("".join(dict.fromkeys(pieces)), style, lead, end)


def _thin(points: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Only the points that show: each column's ends and extremes, so that no spike is lost."""
    kept: list[tuple[int, int]] = []
    for x, column in groupby(points, key=lambda point: point[0]):
        ys = [y for _, y in column]
        for i in sorted({0, ys.index(min(ys)), ys.index(max(ys)), len(ys) - 1}):
            if len(kept) > 1 and kept[-2][1] == kept[-1][1] == ys[i]:
                kept.pop()
            kept.append((x, ys[i]))
    return kept
