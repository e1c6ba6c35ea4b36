"""A level learnt from one match's tracks: its graph, and its line of sight."""

from __future__ import annotations

from breakplay.errors import BreakplayError
from breakplay.ghosts.matches.model import Match, Point
from breakplay.ghosts.worlds.footsteps import footsteps
from breakplay.ghosts.worlds.learning import learn_graph
from breakplay.ghosts.worlds.sight import Sight

SAME_LEVEL = 0.8
"""The share of each match's walking that must be on the other's ground."""
_PROBES = 1000


class Ground:
    def __init__(self, match: Match, cell: float | None = None) -> None:
        steps = footsteps(match.tracks, cell) if match.tracks else None
        if steps is None:
            raise BreakplayError(f"{match.name}: nobody is ever alive, so no level can be learnt.")
        self.source, self.walled = match.name, bool(match.walls)
        self.pace, self.cell = steps.pace, steps.cell
        self.clear = Sight(steps.points, steps.cell, match.walls).clear
        self.graph = learn_graph(steps, self.clear)
        spread = steps.points[:: 1 + len(steps.points) // _PROBES]
        self._probes: list[Point] = [(x, y, z) for x, y, z in spread.tolist()]

    def within(self, other: Ground) -> bool:
        """Whether most of this match's walking was on ground that the other knows."""
        known = sum(other.clear(point, point) for point in self._probes)
        return known >= SAME_LEVEL * len(self._probes)
