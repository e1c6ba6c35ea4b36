"""A level learnt from one match's tracks: its graph, and its line of sight."""

from __future__ import annotations

from collections.abc import Sequence

from breakplay.errors import BreakplayError
from breakplay.ghosts.matches.model import Match, Point
from breakplay.ghosts.worlds.learning import learn_graph
from breakplay.ghosts.worlds.sight import LineOfSight
from breakplay.ghosts.worlds.walks import trace_walks

SAME_LEVEL = 0.8
"""The share of each match's walking that must be on the other's ground."""
_PROBES = 1000


class LearntLevel:
    def __init__(self, match: Match, cell: float | None = None) -> None:
        walks = trace_walks(match.tracks, cell) if match.tracks else None
        if walks is None:
            raise BreakplayError(f"{match.name}: nobody is ever alive, so no level can be learnt.")
        self.source, self.walled = match.name, bool(match.walls)
        self.pace, self.cell = walks.pace, walks.cell
        self.clear = LineOfSight(walks.points, walks.cell, match.walls).clear
        self.graph = learn_graph(walks, self.clear)
        spread = walks.points[:: 1 + len(walks.points) // _PROBES]
        self._probes: list[Point] = [(x, y, z) for x, y, z in spread.tolist()]

    def within(self, other: LearntLevel) -> bool:
        """Whether most of this match's walking was on ground that the other knows."""
        known = sum(other.clear(point, point) for point in self._probes)
        return known >= SAME_LEVEL * len(self._probes)


def level_for(match: Match, cell: float, given: Sequence[LearntLevel]) -> LearntLevel:
    """The first of `given` that covers the match. With none given, one from its own tracks."""
    own = LearntLevel(match, cell)
    fitting = [level for level in given if own.within(level)]
    if given and not fitting:
        raise BreakplayError(
            f"{match.name} was played on ground that no --level match covers. Name a longer match "
            "on the same map, or leave --level out to learn from its own tracks."
        )
    return fitting[0] if fitting else own
