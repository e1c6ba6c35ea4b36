"""What the duel model takes from a match's tracks: how its players spawn, wait and look about."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from breakplay.core.maths import Dice, bearing, snap_angle
from breakplay.ghosts.agents.graph import Graph
from breakplay.ghosts.matches.model import Match

GLANCE = 8
"""Ticks for which the agent keeps its gaze."""
_GAZES_A_SECOND = 8
_WAIT = 2.0  # Seconds, in a match whose tracks show no death.


class Habits:
    """It reads samples and no events, so that a later event cannot change earlier play."""

    def __init__(self, match: Match, graph: Graph) -> None:
        self.spawns = sorted(
            (float(track.time[row]), track.player, tuple(track.position[row].tolist()))
            for track in match.tracks
            for row in np.flatnonzero(track.alive & ~np.append(False, track.alive[:-1]))
        )
        """When each player comes to life, and where."""
        self._gazes = defaultdict[tuple[int, int], list[float]](list)
        waits: list[float] = []
        nodes = np.array(graph.points)
        for track in match.tracks:
            alive, position = track.alive, track.position
            changes = track.time[np.flatnonzero(np.diff(alive)) + 1][int(not alive[0]) :]
            waits += (changes[1::2] - changes[: len(changes) // 2 * 2 : 2]).tolist()
            rows = np.unique((track.time[:-1] * _GAZES_A_SECOND).astype(int), return_index=True)[1]
            for row in rows[alive[rows] & alive[rows + 1]].tolist():
                dx, dy = (position[row + 1, :2] - position[row, :2]).tolist()
                if dx or dy:
                    node = int(np.square(nodes - position[row]).sum(axis=1).argmin())
                    gaze = snap_angle(float(track.facing[row]))
                    self._gazes[node, _eighth(bearing(dx, dy))].append(gaze)
        self.wait = round(float(np.median(waits)), 3) if waits else _WAIT
        """The median of the seconds for which players lay dead."""
        gaps = [gap for spawn in self.spawns if (gap := _room(match, *spawn)) < math.inf]
        self.room = round(float(np.quantile(gaps, 0.05)), 6) if gaps else 0.0
        """How far from a living player another spawns, in all but a twentieth of spawns."""

    def gaze(self, node: int, heading: float, dice: Dice) -> float:
        """Where a player looked who passed this node on that heading."""
        seen = self._gazes.get((node, _eighth(heading)))
        return seen[dice.below(len(seen))] if seen else heading


def _room(match: Match, time: float, name: str, at: Sequence[float]) -> float:
    others = (t for t in match.tracks if t.player != name and t.time[0] <= time <= t.time[-1])
    rows = ((track, np.searchsorted(track.time, time)) for track in others)
    return min(
        (math.dist(at, t.position[row]) for t, row in rows if t.alive[row]), default=math.inf
    )


def _eighth(heading: float) -> int:
    return round(heading / 45) % 8
