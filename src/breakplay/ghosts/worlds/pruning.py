"""Removes dead ends from a learnt graph, and picks its spawn points and goals."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from breakplay.ghosts.agents.graph import Edge, Graph, distance
from breakplay.ghosts.matches.model import Point

_GOALS = 16
_MOST_SPAWNS = 64
_LEAST_SHARE = 0.2
"""A region that can be toured counts if it has this share of the largest one's nodes."""


def prune(
    points: Sequence[Point], edges: Sequence[Edge], spawns: Iterable[Point], spacing: float
) -> Graph:
    """Leaves out pits: nodes from which no large region can be reached."""
    ahead: list[list[int]] = [[] for _ in points]
    behind: list[list[int]] = [[] for _ in points]
    for edge in edges:
        ahead[edge.start].append(edge.end)
        behind[edge.end].append(edge.start)
    regions = _regions(ahead, behind)
    sizes = Counter(regions)
    least = _LEAST_SHARE * max(sizes.values())
    toured = [node for node, region in enumerate(regions) if sizes[region] >= least]
    reached = [False] * len(points)
    kept = sorted(node for start in toured for node in _finishing(behind, start, reached))
    number = {node: index for index, node in enumerate(kept)}
    graph = Graph(
        tuple(points[node] for node in kept),
        tuple(
            sorted(
                edge._replace(start=number[edge.start], end=number[edge.end])
                for edge in edges
                if edge.start in number and edge.end in number
            )
        ),
        spawns=(),
        strategic=(),
    )
    # Each place counts once, so how often players spawned there, or went there, is not learnt.
    places = _spread(sorted(set(spawns)), _MOST_SPAWNS, spacing / 2)
    goals = _spread([points[node] for node in toured], _GOALS, spacing)
    starts, ends = (tuple(sorted(set(map(graph.nearest_node, p)))) for p in (places, goals))
    return Graph(graph.points, graph.edges, starts, ends)


def _spread(points: Sequence[Point], most: int, least_gap: float) -> list[Point]:
    """Each next point is the one furthest from those taken."""
    taken = [min(points)]
    gaps = [distance(point, taken[0]) for point in points]
    while len(taken) < most and max(gaps) >= least_gap:
        taken.append(points[gaps.index(max(gaps))])
        gaps = [min(gap, distance(p, taken[-1])) for gap, p in zip(gaps, points, strict=True)]
    return taken


def _regions(ahead: list[list[int]], behind: list[list[int]]) -> list[int]:
    """For each node, its strongly connected component, by Kosaraju's two passes."""
    reached = [False] * len(ahead)
    order = [node for start in range(len(ahead)) for node in _finishing(ahead, start, reached)]
    regions, reached = [0] * len(ahead), [False] * len(ahead)
    for start in reversed(order):
        for node in _finishing(behind, start, reached):
            regions[node] = start
    return regions


def _finishing(links: list[list[int]], start: int, reached: list[bool]) -> Iterator[int]:
    """The nodes not yet `reached`, depth first, each after all that lie beyond it."""
    stack = [] if reached[start] else [(start, iter(links[start]))]
    reached[start] = True
    while stack:
        onward = next((node for node in stack[-1][1] if not reached[node]), None)
        if onward is None:
            yield stack.pop()[0]
        else:
            reached[onward] = True
            stack.append((onward, iter(links[onward])))
