"""What the duel model takes from a match's tracks: how its players spawn, wait and look about."""

from __future__ import annotations

import math
from collections import defaultdict

import numpy as np

from breakplay.core.maths import Dice, bearing
from breakplay.ghosts.agents.graph import Graph
from breakplay.ghosts.matches.model import Point
from breakplay.ghosts.worlds.tracks import GhostTracks

GLANCE = 8
"""Ticks for which the agent keeps its gaze."""
_WAIT = 2.0  # Seconds, in a match whose tracks show no death.


class Habits:
    def __init__(self, tracks: GhostTracks, graph: Graph) -> None:
        self.spawns: dict[int, list[tuple[str, Point]]] = {}
        """By tick, who comes to life, and where."""
        self._gazes = defaultdict[tuple[int, int], list[float]](list)
        waits: list[int] = []
        nodes = np.array(graph.points)
        for name, _, start, poses, alive in tracks.stays:
            for row in np.flatnonzero(alive & ~np.append(False, alive[:-1])).tolist():
                x, y, z, _ = poses[row].tolist()
                self.spawns.setdefault(start + row, []).append((name, (x, y, z)))
            changes = np.flatnonzero(np.diff(alive))[int(not alive[0]) :]
            waits += (changes[1::2] - changes[: len(changes) // 2 * 2 : 2]).tolist()
            for row in (np.flatnonzero((alive[:-1] & alive[1:])[::2]) * 2).tolist():
                dx, dy = (poses[row + 1, :2] - poses[row, :2]).tolist()
                if dx or dy:
                    node = int(np.square(nodes - poses[row, :3]).sum(axis=1).argmin())
                    self._gazes[node, _eighth(bearing(dx, dy))].append(float(poses[row, 3]))
        self.wait = float(np.median(waits)) / tracks.rate if waits else _WAIT
        """The median of the seconds for which players lay dead."""
        self.room = self._room(tracks)
        """How far from a living player another spawns, in all but a twentieth of spawns."""

    def gaze(self, node: int, heading: float, dice: Dice) -> float:
        """Where a player looked who passed this node on that heading."""
        seen = self._gazes.get((node, _eighth(heading)))
        return seen[dice.below(len(seen))] if seen else heading

    def _room(self, tracks: GhostTracks) -> float:
        gaps = [
            min(others)
            for tick, born in self.spawns.items()
            for name, at in born
            for ghosts in tracks.frames(tick, tick + 1)
            if (others := [math.dist(at, ghost[1:4]) for ghost in ghosts if ghost[0] != name])
        ]
        return round(float(np.quantile(gaps, 0.05)), 6) if gaps else 0.0


def _eighth(heading: float) -> int:
    return round(heading / 45) % 8
