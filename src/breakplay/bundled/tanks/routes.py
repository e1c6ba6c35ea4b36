"""Finding a way across a map, and driving along it."""

from __future__ import annotations

import functools
import heapq
import math

from breakplay.bundled.tanks import rules
from breakplay.bundled.tanks.grid import Cell, Map
from breakplay.core.maths import bearing, turn_between

_PIVOT = 30.0
"""Further off course than this a tank turns on the spot, so it never circles its goal."""


@functools.lru_cache(maxsize=16)
def exposure(level: Map) -> dict[Cell, float]:
    """For each floor cell, the share of its eight neighbours that it opens on to."""
    return {cell: len(list(level.neighbours(cell))) / 8 for cell in level.floor}


@functools.lru_cache(maxsize=64)
def _costs(level: Map, shyness: float) -> dict[Cell, list[tuple[Cell, float]]]:
    def weight(cell: Cell) -> float:
        exposed = exposure(level)[cell]
        return 1 + (shyness * exposed if shyness > 0 else shyness * (exposed - 1))

    return {
        cell: [(to, length * weight(to)) for to, length in level.neighbours(cell)]
        for cell in level.floor
    }


def route(level: Map, start: Cell, goal: Cell, shyness: float = 0.0) -> list[Cell]:
    """The cheapest cells from after `start` to `goal`, by A*.

    A positive `shyness` makes open ground dearer, and a negative one corridors.
    """
    costs, (goal_x, goal_y) = _costs(level, shyness), goal
    best, came_from, edge = {start: 0.0}, {}, [(0.0, 0.0, start)]
    while True:
        _, spent, cell = heapq.heappop(edge)
        if cell == goal:
            break
        if spent > best[cell]:
            continue
        for to, cost in costs[cell]:
            total = spent + cost
            if total < best.get(to, math.inf):
                best[to], came_from[to] = total, cell
                dx, dy = to[0] - goal_x, to[1] - goal_y
                heapq.heappush(edge, (total + math.sqrt(dx * dx + dy * dy), total, to))
    cells = []
    while cell != start:
        cells.append(cell)
        cell = came_from[cell]
    return cells[::-1]


def steer(x: float, y: float, rotation: float, to_x: float, to_y: float) -> int:
    """The keys that take a tank straight to a point."""
    turn = turn_between(rotation, bearing(to_x - x, to_y - y))
    keys = rules.UP if -_PIVOT <= turn <= _PIVOT else 0
    if abs(turn) > rules.HULL_TURN:
        keys |= rules.LEFT if turn > 0 else rules.RIGHT
    return keys
