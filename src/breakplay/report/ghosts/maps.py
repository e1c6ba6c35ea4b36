"""An agent's routes and edge costs, drawn on the level. Only numbers go into the markup."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

from breakplay.ghosts.agents.graph import Graph
from breakplay.ghosts.bench.episodes import Playthrough
from breakplay.report.viewer import Level

ROAD, ROUTE, KILL, DEATH = "#6b7486", "#a19dff", "#5fd6a4", "#ff8160"
CHEAP, DEAR = "#58b7ff", "#ffb347"

_SHARP = 3.0
"""A cost this many times the length, or as many times less, is drawn in full."""


def routes(level: Level, graph: Graph, runs: Sequence[Playthrough]) -> str:
    """Roads as wide as their use, and a dot where each episode of the first run ended."""
    unit, taken = _unit(level), sum((run.taken for run in runs), Counter[int]())
    use = {edge: sum(taken[way] for way in graph.road(edge)) for edge in _roads(graph)}
    most = max([1, *use.values()])
    marks = [
        _line(graph, edge, ROUTE if count else ROAD, unit * (1 + 9 * count / most), unit)
        for edge, count in use.items()
    ]
    for episode in runs[0].episodes:
        if episode.outcome != "end" and episode.at:
            (x, y, _), colour = episode.at, KILL if episode.outcome == "kill" else DEATH
            marks.append(
                f'<circle cx="{x:.6g}" cy="{y:.6g}" r="{3.5 * unit:.4g}" fill="{colour}"/>'
            )
    return level.svg("".join(marks))


def costs(level: Level, graph: Graph, values: Sequence[float]) -> str:
    """Roads that cost more than their length, and less."""
    unit, marks = _unit(level), []
    for edge in _roads(graph):
        ratio = max(values[edge], 1e-300) / graph.lengths[edge]
        strength = min(1.0, abs(math.log(ratio, _SHARP)))
        colour = ROAD if strength < 0.01 else DEAR if ratio > 1 else CHEAP
        title = f"<title>{ratio:.2f} times its length</title>"
        marks.append(f"<g>{title}{_line(graph, edge, colour, unit * (1 + 6 * strength), unit)}</g>")
    return level.svg("".join(marks))


def _unit(level: Level) -> float:
    left, bottom, right, top = level.bounds
    return max(right - left, top - bottom) / 500


def _roads(graph: Graph) -> list[int]:
    return [edge for edge in range(len(graph.edges)) if edge == min(graph.road(edge))]


def _line(graph: Graph, edge: int, colour: str, width: float, unit: float) -> str:
    start, end, _, teleport = graph.edges[edge]
    (x0, y0, _), (x1, y1, _) = graph.points[start], graph.points[end]
    dashes = f' stroke-dasharray="{unit:.4g} {6 * unit:.4g}"' if teleport else ""
    return (
        f'<path d="M{x0:.6g} {y0:.6g}L{x1:.6g} {y1:.6g}" stroke="{colour}" stroke-opacity=".8" '
        f'stroke-width="{unit if teleport else width:.4g}" stroke-linecap="round"{dashes}/>'
    )
