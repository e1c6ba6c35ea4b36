"""A tank map as a level graph."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from breakplay.bundled.tanks import rules
from breakplay.bundled.tanks.grid import Cell, Map, centre
from breakplay.ghosts.agents.graph import Edge, Graph, distance, thin
from breakplay.ghosts.matches.model import Point

_DETOUR = 1.3
_BERTH = rules.RADIUS + 0.05
"""How far a road keeps from walls."""


@dataclass(frozen=True, eq=False)
class Roads(Graph):
    level: Map

    def __reduce__(self) -> tuple[Any, ...]:
        return roads_of, (self.level,)  # Keeps saved games small.

    def clear(self, a: Point, b: Point) -> bool:
        on_map = 0 <= a[0] < self.level.width and 0 <= a[1] < self.level.height
        if not on_map or self.level.solid[int(a[0])][int(a[1])]:
            return False
        return rules.in_sight(self.level, a[0], a[1], b[0], b[1])


@functools.lru_cache(maxsize=16)
def roads_of(level: Map) -> Roads:
    """A node at each spawn point, strategic point, turn and crossroads, and straight roads."""
    turns = [centre(cell) for cell in level.floor if _at_corner(level, cell)]
    spots = list(dict.fromkeys([*level.spawns, *level.strategic, *turns]))
    points = tuple((x, y, 0.0) for x, y in spots)
    possible = [
        Edge(start, end, distance(points[a], points[b]))
        for a, b in combinations(range(len(points)), 2)
        if _drivable(level, points[a], points[b])
        for start, end in ((a, b), (b, a))
    ]
    spawns = tuple(range(len(level.spawns)))
    # Spawn points are goals too: they lie all over a map, and some maps mark nothing else.
    goals = tuple(range(len(level.spawns) + len(level.strategic)))
    return Roads(points, tuple(thin(possible, _DETOUR)), spawns, goals, level)


def _at_corner(level: Map, cell: Cell) -> bool:
    """Whether a wall's corner points at the cell. Shortest ways bend only at such cells."""
    (x, y), solid = cell, level.solid
    return any(
        solid[x + dx][y + dy] and not solid[x + dx][y] and not solid[x][y + dy]
        for dx in (-1, 1)
        for dy in (-1, 1)
    )


def _drivable(level: Map, a: Point, b: Point) -> bool:
    if not rules.in_sight(level, a[0], a[1], b[0], b[1]):
        return False
    share = _BERTH / distance(a, b)
    dx, dy = (a[1] - b[1]) * share, (b[0] - a[0]) * share
    return all(
        rules.in_sight(
            level, a[0] + side * dx, a[1] + side * dy, b[0] + side * dx, b[1] + side * dy
        )
        for side in (-1, 1)
    )
