"""Where each recorded player is at each tick of a world. Episodes never change it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from breakplay.errors import BreakplayError
from breakplay.ghosts.matches.model import Match, Track

Ghost = tuple[str, float, float, float, float]
"""A name, x, y, z, and facing in degrees, snapped as `maths.direction` wants it."""

_CHUNK = 512
"""Ticks unpacked at a time, so that a long match takes no more memory than its arrays."""


class GhostTrack(NamedTuple):
    """One stay of one player, from joining to leaving, with a pose for each tick from `start`."""

    name: str
    team: str | None
    start: int
    poses: NDArray[np.float32]
    """A row for each tick: x, y, z and facing."""
    alive: NDArray[np.bool_]

    @property
    def stop(self) -> int:
        return self.start + len(self.alive)


@dataclass(frozen=True)
class GhostTracks:
    rate: int
    ticks: int
    stays: tuple[GhostTrack, ...]

    def frames(self, start: int, stop: int) -> Iterator[list[Ghost]]:
        """For each tick, the ghosts who are alive."""
        for low in range(start, stop, _CHUNK):
            high = min(stop, low + _CHUNK)
            frames: list[list[Ghost]] = [[] for _ in range(low, high)]
            for name, _, first, poses, alive in self.stays:
                if first < high and first + len(alive) > low:
                    skipped = max(0, low - first)
                    rows = np.flatnonzero(alive[skipped : high - first]) + skipped
                    ticks = (rows + first - low).tolist()
                    for tick, x, y, z, facing in zip(ticks, *poses[rows].T.tolist(), strict=True):
                        frames[tick].append((name, x, y, z, facing))
            yield from frames

    def rosters(self) -> dict[int, tuple[str, ...]]:
        """Who is in the match, dead or alive, from each tick at which that changes."""
        changes = sorted({0, *(tick for stay in self.stays for tick in (stay.start, stay.stop))})
        return {
            tick: tuple(sorted({p.name for p in self.stays if p.start <= tick < p.stop}))
            for tick in changes
        }

    def tick_at(self, time: float) -> int:
        """The first tick that is not before `time`."""
        return math.ceil(time * self.rate)


def resample(match: Match, rate: int) -> GhostTracks:
    """The match's tracks at `rate` ticks a second."""
    ticks = math.ceil(match.seconds * rate)
    resampled = (_resampled(track, rate, ticks) for track in match.tracks)
    stays = tuple(stay for stay in resampled if len(stay.alive))
    if ticks < 2 or not stays:
        raise BreakplayError(f"{match.name} is too short: nobody is recorded for two ticks.")
    return GhostTracks(rate, ticks, stays)


def _resampled(track: Track, rate: int, ticks: int) -> GhostTrack:
    start = math.ceil(track.time[0] * rate)
    time = np.arange(start, min(ticks, math.floor(track.time[-1] * rate) + 1)) / rate
    before = np.searchsorted(track.time, time, side="right") - 1
    after = np.minimum(before + 1, len(track.time) - 1)
    # There is no path to a spawn or through a teleport, and games put the dead anywhere.
    after = np.where(track.cut[after] | ~track.alive[after], before, after)
    share = (time - track.time[before]) / np.maximum(track.time[after] - track.time[before], 1e-9)
    share[after == before] = 0
    origin, facing = track.position[before].astype(np.float64), track.facing[before].astype(float)
    position = origin + (track.position[after] - origin) * share[:, None]
    facing += ((track.facing[after] - facing + 180) % 360 - 180) * share
    poses = np.column_stack([position, np.round(facing * 8) % (360 * 8) / 8]).astype(np.float32)
    return GhostTrack(track.player, track.team, start, poses, track.alive[before])
