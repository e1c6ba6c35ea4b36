"""A recorded match of any game. Times are seconds from its start; z is up."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Point = tuple[float, float, float]
Box = tuple[float, float, float, float]
"""Least x, least y, greatest x, greatest y."""

KEYS = ("shot", "left", "right", "up", "down")
"""The bits of `Track.keys`, lowest first."""
DEATHS = ("kill", "teamkill", "suicide")
"""The kinds of event in which the victim dies."""


@dataclass(frozen=True, eq=False)
class Track:
    """One stay of one player, from joining to leaving: at least one sample, in order of time."""

    player: str
    time: NDArray[np.float64]
    position: NDArray[np.float32]
    """A row of x, y and z for each sample. In a flat game z is 0."""
    facing: NDArray[np.float32]
    """Where the player aims, in degrees anticlockwise from +x."""
    alive: NDArray[np.bool_]
    cut: NDArray[np.bool_]
    """True where the player spawned or teleported: never interpolate from the sample before."""
    heading: NDArray[np.float32] | None = None
    """Where the body points, if it turns apart from the aim."""
    keys: NDArray[np.uint8] | None = None
    team: str | None = None
    """None is everyone's opponent."""
    bot: bool = False

    def at(self, time: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """For each of these times within it: a row of x, y, z and facing; and whether it lives."""
        before = np.maximum(np.searchsorted(self.time, time, side="right") - 1, 0)
        after = np.minimum(before + 1, len(self.time) - 1)
        # There is no path to a spawn or through a teleport, and games put the dead anywhere.
        after = np.where(self.cut[after] | ~self.alive[after], before, after)
        share = (time - self.time[before]) / np.maximum(self.time[after] - self.time[before], 1e-9)
        share[after == before] = 0
        origin, facing = self.position[before].astype(np.float64), self.facing[before].astype(float)
        position = origin + (self.position[after] - origin) * share[:, None]
        facing += ((self.facing[after] - facing + 180) % 360 - 180) * share
        return np.column_stack([position, facing]), self.alive[before]


class Pose(NamedTuple):
    """A player at one moment."""

    position: Point
    alive: bool
    facing: float
    team: str | None


class Event(NamedTuple):
    time: float
    kind: str
    """join, leave, spawn, shot, jump_cut, chat, won, one of `DEATHS`, or a game's own."""
    actor: str | None = None
    victim: str | None = None
    text: str = ""
    """A chat line, or a weapon."""
    actor_at: Point | None = None
    victim_at: Point | None = None


class Shell(NamedTuple):
    """A projectile, which flew in a straight line at a steady speed."""

    owner: str
    start: float
    end: float
    origin: Point
    impact: Point


@dataclass(frozen=True, eq=False)
class Match:
    name: str
    seconds: float
    tracks: tuple[Track, ...]
    events: tuple[Event, ...]
    """In order of time."""
    shells: tuple[Shell, ...] = ()
    """In order of their start."""
    walls: tuple[Box, ...] = ()
    """Empty if the level is not known."""
    game: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Whatever the game needs to apply its rules again, such as the map."""
    seed: int | None = None
    rate: float | None = None
    """Samples a second, if they are even."""
    complete: bool = True
    warnings: tuple[str, ...] = ()
    """What was cut off, damaged or left out in reading it."""
    corrupt: bool = False
    """Whether some of its frames are known to be wrong, but not which."""

    @property
    def players(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(track.player for track in self.tracks))

    def at(self, time: float) -> dict[str, Pose]:
        """Each player who is in the match at that second, dead or alive."""
        poses = {}
        for track in self.tracks:
            if track.time[0] <= time <= track.time[-1]:
                rows, alive = track.at(np.array([time], np.float64))
                x, y, z, facing = rows[0].tolist()
                poses[track.player] = Pose((x, y, z), bool(alive[0]), facing % 360, track.team)
        return poses

    @property
    def bot_played(self) -> bool:
        return bool(self.tracks) and all(track.bot for track in self.tracks)

    @property
    def kills(self) -> tuple[Event, ...]:
        return tuple(event for event in self.events if event.kind == "kill")


@dataclass(frozen=True)
class MatchSummary:
    name: str
    """The name of its folder, where it was recorded."""
    seconds: float = 0.0
    players: tuple[str, ...] = ()
    kills: int = 0
    complete: bool = False
    bot_played: bool = False
    warnings: tuple[str, ...] = ()
    id: str | None = None
    """On a collector: the start of a hash of its files."""
    received: str | None = None
    """On a collector: when, as ISO 8601 in UTC."""
    folder: str | None = None
    """On this machine."""
    error: str | None = None
    """Why it does not open."""


def summarise(match: Match) -> MatchSummary:
    return MatchSummary(
        name=match.name,
        seconds=match.seconds,
        players=match.players,
        kills=len(match.kills),
        complete=match.complete,
        bot_played=match.bot_played,
        warnings=match.warnings,
    )
