"""From every possible road to the few that a level needs."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from heapq import heappop, heappush

from breakplay.ghosts.agents.graph import Edge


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
