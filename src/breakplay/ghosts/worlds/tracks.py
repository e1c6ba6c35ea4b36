"""Where each recorded player is at each tick of a world. Episodes never change it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from breakplay.errors import BreakplayError
from breakplay.ghosts.matches.model import Match, Pose, Track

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
    rate: float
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

    def ghosts(self, ticks: range) -> Iterator[Ghosts]:
        for tick, living in zip(ticks, self.frames(ticks.start, ticks.stop), strict=True):
            yield Ghosts(self, tick, living)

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


class Ghosts(Mapping[str, Pose]):
    """The players who are in the match at one tick, dead or alive, by name."""

    __slots__ = ("_poses", "_tracks", "living", "tick")

    def __init__(self, tracks: GhostTracks, tick: int, living: list[Ghost]) -> None:
        self._tracks, self.tick, self.living = tracks, tick, living
        self._poses: dict[str, Pose] | None = None

    @property
    def time(self) -> float:
        return self.tick / self._tracks.rate

    def __getitem__(self, name: str) -> Pose:
        return self._all()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._all())

    def __len__(self) -> int:
        return len(self._all())

    def _all(self) -> dict[str, Pose]:
        if self._poses is None:
            self._poses = {}
            for name, team, start, poses, alive in self._tracks.stays:
                if 0 <= (row := self.tick - start) < len(alive):
                    x, y, z, facing = poses[row].tolist()
                    self._poses[name] = Pose((x, y, z), bool(alive[row]), facing, team)
        return self._poses


def resample(match: Match, rate: float) -> GhostTracks:
    """The match's tracks at `rate` ticks a second."""
    ticks = math.ceil(match.seconds * rate)
    resampled = (_resampled(track, rate, ticks) for track in match.tracks)
    stays = tuple(stay for stay in resampled if len(stay.alive))
    if ticks < 2 or not stays:
        raise BreakplayError(f"{match.name} is too short: nobody is recorded for two ticks.")
    return GhostTracks(rate, ticks, stays)


def _resampled(track: Track, rate: float, ticks: int) -> GhostTrack:
    start = math.ceil(track.time[0] * rate)
    time = np.arange(start, min(ticks, math.floor(track.time[-1] * rate) + 1)) / rate
    poses, alive = track.at(time)
    poses[:, 3] = np.round(poses[:, 3] * 8) % (360 * 8) / 8
    return GhostTrack(track.player, track.team, start, poses.astype(np.float32), alive)
