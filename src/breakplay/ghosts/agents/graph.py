"""The level as a directed graph of turns, crossroads and strategic points."""

from __future__ import annotations

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from breakplay.ghosts.matches.model import Point

Clear = Callable[[Point, Point], bool]
"""Whether nothing stands between two points."""

_HEIGHT_WEIGHT = 2.0
"""The floor above is further away, on foot, than it looks."""
_NEAREST_TRIED = 8


class Edge(NamedTuple):
    start: int
    end: int
    length: float
    teleport: bool = False


@dataclass(frozen=True, eq=False)
class Graph:
    """A road that goes both ways is two edges. A drop or a teleport is one."""

    points: tuple[Point, ...]
    """Where each node is."""
    edges: tuple[Edge, ...]
    spawns: tuple[int, ...]
    strategic: tuple[int, ...]
    """The nodes worth going to."""

    @functools.cached_property
    def lengths(self) -> tuple[float, ...]:
        return tuple(edge.length for edge in self.edges)

    @functools.cached_property
    def leaving(self) -> tuple[tuple[tuple[int, int], ...], ...]:
        """For each node, the index and the far node of each edge that starts there."""
        found: list[list[tuple[int, int]]] = [[] for _ in self.points]
        for index, edge in enumerate(self.edges):
            found[edge.start].append((index, edge.end))
        return tuple(map(tuple, found))

    def between(self, start: int, end: int) -> int | None:
        """The index of the edge from one node to another, if there is one."""
        return next((index for index, far in self.leaving[start] if far == end), None)

    def road(self, edge: int) -> tuple[int, ...]:
        """An edge, and the one that comes back along it."""
        back = self.between(self.edges[edge].end, self.edges[edge].start)
        return (edge,) if back is None or self.edges[back].teleport else (edge, back)

    def route(self, start: int, goal: int, costs: Sequence[float] | None = None) -> list[int]:
        """The nodes of the cheapest way, from `start` to `goal`. Empty if there is none.

        `costs` has a positive number for each edge, by default its length. Between equal ways into
        a node, the one from the cheaper node wins, and then the one from the lower index.
        """
        costs, leaving = self.lengths if costs is None else costs, self.leaving
        best, came_from = [math.inf] * len(leaving), [start] * len(leaving)
        best[start], frontier = 0.0, [(0.0, start)]
        while frontier:
            spent, node = heappop(frontier)
            if node == goal:
                way = [goal]
                while way[-1] != start:
                    way.append(came_from[way[-1]])
                return way[::-1]
            if spent == best[node]:
                for edge, far in leaving[node]:
                    if (total := spent + costs[edge]) < best[far]:
                        best[far], came_from[far] = total, node
                        heappush(frontier, (total, far))
        return []

    def nearest_node(self, point: Point) -> int:
        return min(range(len(self.points)), key=lambda node: distance(self.points[node], point))

    def place(self, point: Point, clear: Clear | None = None) -> int | None:
        """The nearest edge, leaving out teleports. With `clear`, one in sight is preferred."""
        indexes, starts, spans = self._segments
        if not indexes:
            return None
        offsets = np.array(point)[:, None] - starts
        along = np.clip(_dot(offsets, spans) / np.maximum(_dot(spans, spans), 1e-30), 0, 1)
        gaps = offsets - along * spans
        nearest: list[int] = np.argsort(_dot(gaps, gaps), kind="stable")[:_NEAREST_TRIED].tolist()
        for row in nearest if clear else ():
            x, y, z = (starts[:, row] + along[row] * spans[:, row]).tolist()
            if clear and clear(point, (x, y, z)):
                return indexes[row]
        return indexes[nearest[0]]

    @functools.cached_property
    def _segments(self) -> tuple[list[int], NDArray[np.float64], NDArray[np.float64]]:
        indexes = [i for i, e in enumerate(self.edges) if not e.teleport and i == min(self.road(i))]
        points = np.array(self.points, np.float64)
        starts = points[[self.edges[index].start for index in indexes]].T
        return indexes, starts, points[[self.edges[index].end for index in indexes]].T - starts


def _dot(a: NDArray[np.float64], b: NDArray[np.float64]) -> NDArray[np.float64]:
    # Written out, because the order in which BLAS adds differs between machines.
    return np.asarray(a[0] * b[0] + a[1] * b[1] + _HEIGHT_WEIGHT * _HEIGHT_WEIGHT * a[2] * b[2])


def distance(a: Point, b: Point) -> float:
    dx, dy, dz = a[0] - b[0], a[1] - b[1], a[2] - b[2]
    return math.sqrt(dx * dx + dy * dy + dz * dz)


def thin(edges: Iterable[Edge], detour: float) -> list[Edge]:
    """Drop each edge that shorter ones can stand in for, at most `detour` times as far.

    This is the greedy spanner. With roads side by side, an agent would dodge a deadly one by a
    step, and the kills of one place would be spread over many edges.
    """
    kept: list[Edge] = []
    leaving: dict[int, list[Edge]] = defaultdict(list)
    # The two directions of a road are judged one after the other, so both stay or both go.
    for edge in sorted(edges, key=lambda e: (e.length, min(e[:2]), max(e[:2]), e.start)):
        if not _within(leaving, edge.start, edge.end, edge.length * detour):
            kept.append(edge)
            leaving[edge.start].append(edge)
    return sorted(kept)


def _within(leaving: dict[int, list[Edge]], start: int, goal: int, limit: float) -> bool:
    best, frontier = {start: 0.0}, [(0.0, start)]
    while frontier:
        spent, node = heappop(frontier)
        for _, far, length, _ in leaving[node] if spent == best[node] else ():
            total = spent + length
            if total <= limit and total < best.get(far, math.inf):
                if far == goal:
                    return True
                best[far] = total
                heappush(frontier, (total, far))
    return False
