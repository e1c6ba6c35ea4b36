"""A level graph from where players walked."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from breakplay.ghosts.agents.graph import Clear, Edge, Graph, distance, thin
from breakplay.ghosts.matches.model import Point
from breakplay.ghosts.worlds.pruning import prune
from breakplay.ghosts.worlds.walks import Walks

# Lengths are in cells, of which a running player crosses 20 a second.
_PATCH = 2
"""The side of the patches by which points are grouped."""
_SPACING = 8
"""How far from a node the ground still belongs to it."""
_STEP = 2
"""The height that can be climbed anywhere. More is climbed only where somebody did."""
_DETOUR = 1.4


class _Way(NamedTuple):
    length: float
    points: list[Point]
    teleport: bool
    """Whether its last leg is one."""


def learn_graph(walks: Walks, clear: Clear) -> Graph:
    nodes, owners = _nodes(walks, clear)
    ways, landings = _ways(walks, nodes, owners, clear)
    possible = [Edge(a, b, way.length, way.teleport) for (a, b), way in ways.items()]
    numbers = {point: number for number, point in enumerate(nodes)}
    edges: dict[tuple[int, int], Edge] = {}
    for start, end, _, teleport in thin(possible, _DETOUR):
        points = ways[start, end].points
        for a, b in pairwise(points):  # Each bend becomes a node.
            jump = teleport and b is points[-1]
            pair = numbers.setdefault(a, len(numbers)), numbers.setdefault(b, len(numbers))
            if a != b:
                edges.setdefault(pair, Edge(*pair, walks.cell if jump else distance(a, b), jump))
    spawns = [_point(walks, row) for row in [*np.flatnonzero(walks.spawned), *landings]]
    return prune(list(numbers), list(edges.values()), spawns, _SPACING * walks.cell)


def _point(walks: Walks, row: int) -> Point:
    x, y, z = walks.points[row].tolist()
    return x, y, z


def _nodes(walks: Walks, clear: Clear) -> tuple[list[Point], NDArray[np.int64]]:
    """Points spread over the ground, and for each point the one that it belongs to, or -1."""
    cells = np.floor((walks.points - walks.points.min(axis=0)) / (_PATCH * walks.cell) + 0.25)
    keys = np.ravel_multi_index(tuple(cells.astype(np.int64).T), cells.max(axis=0).astype(int) + 1)
    _, patch_of = np.unique(keys, return_inverse=True)
    grounded = _grounded(walks)
    # Each patch is stood for by its first point on the ground, or else by its first.
    order = np.lexsort((~grounded, patch_of))
    rows = order[np.flatnonzero(np.diff(patch_of[order], prepend=-1))]
    patches: list[Point] = [(x, y, z) for x, y, z in walks.points[rows].tolist()]
    trodden = np.bincount(patch_of[grounded], minlength=len(patches))

    reach, height = _SPACING * walks.cell, _STEP * walks.cell
    nodes: list[Point] = []
    around: dict[tuple[float, ...], list[int]] = defaultdict(list)

    def owner(point: Point) -> int:
        x, y, z = point
        near = []
        for node in around.get((x // reach, y // reach, z // reach), ()):
            a, b, c = nodes[node]
            apart = (a - x) * (a - x) + (b - y) * (b - y)
            if apart <= reach * reach and -height <= c - z <= height:
                near.append((apart, node))
        return next((node for _, node in sorted(near) if clear(point, nodes[node])), -1)

    # The most trodden first, which puts nodes in the middle of corridors.
    for patch in np.argsort(-trodden, kind="stable")[: max(1, np.count_nonzero(trodden))].tolist():
        if owner(patches[patch]) < 0:
            for key in product(*([c // reach + d for d in (-1, 0, 1)] for c in patches[patch])):
                around[key].append(len(nodes))
            nodes.append(patches[patch])
    return nodes, np.array([owner(point) for point in patches])[patch_of]


def _grounded(walks: Walks) -> NDArray[np.bool_]:
    """Points on about level ground, not in a leap or a fall."""
    rise = np.where(walks.first, 0, np.abs(np.diff(walks.points[:, 2], prepend=0)))
    near = np.lib.stride_tricks.sliding_window_view(np.pad(rise, 3), 7).max(axis=1)
    # On hills nothing is level, so the flattest quarter always counts.
    return np.asarray(near <= max(0.05 * walks.cell, np.percentile(near, 25, method="lower")))


def _passages(walks: Walks, owners: NDArray[np.int64]) -> Iterator[tuple[int, int, int | None]]:
    """A last point at one node, the first at the next, and that after a jump between them."""
    rows = np.flatnonzero(owners >= 0)
    lives, jumps = walks.spawned.cumsum(), walks.jumped.cumsum()
    last, first = rows[:-1], rows[1:]
    passed = (owners[last] != owners[first]) & (lives[last] == lives[first])
    for a, b in zip(last[passed].tolist(), first[passed].tolist(), strict=True):
        if jumps[a] == jumps[b]:
            yield a, b, None
        elif jumps[a] + 1 == jumps[b]:
            yield a, b, a + 1 + int(walks.jumped[a + 1 : b + 1].argmax())


def _ways(
    walks: Walks, nodes: list[Point], owners: NDArray[np.int64], clear: Clear
) -> tuple[dict[tuple[int, int], _Way], list[int]]:
    """The ways seen between nodes, and the points after jumps that were really respawns."""
    seen: dict[tuple[int, int, bool], list[tuple[int, int, int]]] = defaultdict(list)
    for a, b, jump in _passages(walks, owners):
        seen[int(owners[a]), int(owners[b]), jump is not None].append((b - a, a, jump or b + 1))
    jumps_from = Counter(key[0] for key, uses in seen.items() for _ in uses if key[2])
    ways: dict[tuple[int, int], _Way] = {}
    backs, landings = {}, []
    for (start, end, teleport), uses in sorted(seen.items()):
        # A teleporter always leads to the same place. Dying in one spot does not.
        usual = len(uses) > 1 and len(uses) * 3 >= jumps_from[start] * 2
        if teleport and not (usual or walks.shows_deaths):
            landings += [after for _, _, after in uses]
            continue
        _, a, stop = min(uses)
        walked = [nodes[start], *((x, y, z) for x, y, z in walks.points[a:stop].tolist())]
        points = _taut(walked if teleport else [*walked, nodes[end]], clear)
        length = sum(distance(p, q) for p, q in pairwise(points))
        if teleport:
            ways.setdefault((start, end), _Way(length + walks.cell, [*points, nodes[end]], True))
            continue
        ways[start, end] = _Way(length, points, False)
        heights = [point[2] for point in points]
        if max(heights) - min(heights) <= _STEP * walks.cell:
            backs[end, start] = _Way(length, points[::-1], False)
    for (start, end), back in backs.items():
        # A level way is one road, whichever way it was walked.
        if (start, end) not in ways or start > end:
            ways[start, end] = back
    return ways, landings


def _taut(points: list[Point], clear: Clear) -> list[Point]:
    """The same way with as few bends as sight allows."""
    taut, at, last = [points[0]], 0, len(points) - 1
    while at < last:
        at = next(
            (n for n in range(min(last, at + 64), at, -1) if clear(points[at], points[n])), at + 1
        )
        taut.append(points[at])
    return taut
