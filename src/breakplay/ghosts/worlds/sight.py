"""Line of sight for a level with no map: a line is clear where bodies have been."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from breakplay.ghosts.matches.model import Box, Point

Points = NDArray[np.float64]
"""A row of x, y and z for each."""

MOST_CELLS = 32_000_000
_MARGIN = 2


def cells_needed(points: Points, cell: float) -> float:
    return float(np.prod(np.ptp(points, axis=0) / cell + 2 * _MARGIN + 1))


class LineOfSight:
    """Visited cells and their neighbours are open. Given `walls`, all but the walls is open."""

    def __init__(self, trodden: Points, cell: float, walls: Sequence[Box] = ()) -> None:
        # The half puts a floor at the least z in the middle of its cells, clear of rounding.
        origin = trodden.min(axis=0) - (_MARGIN + 0.5) * cell
        cells = ((trodden - origin) / cell).astype(np.int64)
        visited = np.zeros(cells.max(axis=0) + _MARGIN + 1, np.bool_)
        visited[tuple(cells.T)] = True
        free = visited
        if walls:
            free = np.ones_like(visited)
            for box in walls:
                corners = (np.reshape(box, (2, 2)) - origin[:2]) / cell + [[0], [1]]
                (x0, y0), (x1, y1) = np.clip(corners, 0, free.shape[:2]).astype(np.int64)
                free[x0:x1, y0:y1] = False
            free |= visited
        for axis in () if walls else range(3):
            free = free | np.roll(free, 1, axis) | np.roll(free, -1, axis)
        self._free = free.tobytes()
        self._frame: tuple[float, ...] = (*origin.tolist(), cell)
        self._shape: tuple[int, ...] = free.shape

    def clear(self, a: Point, b: Point) -> bool:
        (ox, oy, oz, cell), (wide, deep, high) = self._frame, self._shape
        x, y, z = (a[0] - ox) / cell, (a[1] - oy) / cell, (a[2] - oz) / cell
        u, v, w = (b[0] - ox) / cell, (b[1] - oy) / cell, (b[2] - oz) / cell
        if not (0 <= x < wide > u >= 0 and 0 <= y < deep > v >= 0 and 0 <= z < high > w >= 0):
            return False
        free, dx, dy, dz = self._free, u - x, v - y, w - z
        # An even number of steps, so that the middle is one. Most lines fail there, or near it.
        steps = int(max(abs(dx), abs(dy), abs(dz))) // 2 * 2 + 2
        dx, dy, dz = dx / steps, dy / steps, dz / steps
        for n in (steps // 2, steps // 4, steps * 3 // 4, *range(1, steps)):
            if not free[(int(x + n * dx) * deep + int(y + n * dy)) * high + int(z + n * dz)]:
                return False
        return True
