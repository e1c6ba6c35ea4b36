"""Where players walked, jumped and spawned, from their tracks alone.

No event is read, nor `Track.cut`, which is made from events. Otherwise a late event could change
the level, and so what an agent does before it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from breakplay.ghosts.matches.model import Track
from breakplay.ghosts.worlds.sight import MOST_CELLS, Points, cells_needed

_JUMP = 4.0
"""Times a brisk pace. Falls and explosions in Quake reach about 3."""
_FIDGET = 0.1
"""Below this share of a brisk pace, a player is standing and the numbers jitter."""
_CELLS_A_SECOND = 20
"""At running pace. This gives Quake its 16 units, which is half a body's width."""
_LONGEST_WALK = 3_000_000
"""In cells. A longer one gets larger cells."""


@dataclass(frozen=True)
class Walks:
    pace: float
    """The median speed, over the ground, of players on the move."""
    cell: float
    points: Points
    """Every walk, end to end, with at most a cell between one point and the next."""
    first: NDArray[np.bool_]
    """True where a walk begins."""
    jumped: NDArray[np.bool_]
    """True where it begins because a living player left the last point in no time."""
    spawned: NDArray[np.bool_]
    """True where it begins because a player joined or came to life."""
    shows_deaths: bool
    """Whether anyone is ever dead. If not, a jump may be a respawn."""


def trace_walks(tracks: Sequence[Track], cell: float | None = None) -> Walks | None:
    """Every living player's path, resampled to steps of a cell. None if nobody is ever alive."""
    time = np.concatenate([track.time for track in tracks])
    points = np.concatenate([track.position for track in tracks]).astype(np.float64)
    alive = np.concatenate([track.alive for track in tracks])
    follows = np.concatenate([np.append(False, track.alive[:-1]) for track in tracks])[alive]
    time, points = time[alive], points[alive]
    if not len(time):
        return None
    gaps = np.diff(time, prepend=time[0])
    dx, dy, dz = np.diff(points, axis=0, prepend=points[:1]).T
    ground, moved = np.sqrt(dx * dx + dy * dy), np.sqrt(dx * dx + dy * dy + dz * dz)
    moving = follows & (ground > 0) & (gaps > 0)
    pace, jumped = 1.0, np.zeros_like(follows)
    if moving.any():
        paces = ground[moving] / gaps[moving]
        running = paces > _FIDGET * np.percentile(paces, 90, method="higher")
        pace = float(f"{np.median(paces[running]):.2g}")
        # Clocks jitter, so no gap counts as shorter than the usual one.
        speed = moved / np.maximum(gaps, np.median(gaps[moving]))
        jumped = follows & (speed > _JUMP * np.percentile(speed[moving], 90, method="lower"))
    first = ~follows | jumped
    # A lone sample between two jumps is a glitch, and may be far off the level.
    keep = ~(jumped & np.append(first[1:], True))
    points, first, jumped, moved = points[keep], first[keep], jumped[keep], moved[keep]
    moved[first] = 0

    cell = cell or pace / _CELLS_A_SECOND
    while cells_needed(points, cell) > MOST_CELLS or moved.sum() > _LONGEST_WALK * cell:
        cell *= 1.25
    counts = np.where(first, 1, np.ceil(moved / cell)).astype(np.int64)
    rows = np.repeat(np.arange(len(points)), counts)
    left = (counts.cumsum()[rows] - 1 - np.arange(len(rows))) / counts[rows]
    filled = points[rows] + (points[rows - 1] - points[rows]) * left[:, None]
    spawned = (first & ~jumped)[rows]
    return Walks(pace, cell, filled, first[rows], jumped[rows], spawned, not alive.all())
