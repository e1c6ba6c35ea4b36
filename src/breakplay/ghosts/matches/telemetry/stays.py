"""A player's samples and events to tracks: when they were present, alive and teleported."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from breakplay.ghosts.matches.model import DEATHS, Event, Track
from breakplay.ghosts.matches.telemetry.samples import Samples
from breakplay.ghosts.matches.telemetry.values import Floats

_SHORTEST_ABSENCE = 5.0
_TOO_FAST = 8
"""Times a player's brisk pace. Falls and explosions in Quake reach about 3."""


def make_tracks(
    players: dict[str, Samples], events: Sequence[Event], gap: float | None
) -> tuple[Track, ...]:
    times: dict[tuple[str | None, str], list[float]] = {}
    for event in events:
        key = (event.victim, "death") if event.kind in DEATHS else (event.actor, event.kind)
        times.setdefault(key, []).append(event.time)
    kinds = {event.kind for event in events}
    tracks: list[Track] = []
    for name, samples in players.items():
        deaths, spawns, jumps, leaves = (
            np.array(times.get((name, kind), []), float)
            for kind in ("death", "spawn", "jump_cut", "leave")
        )
        step = float(np.median(np.diff(samples.time))) if len(samples.time) > 1 else 0.0
        if "spawn" not in kinds and samples.alive is None:
            deaths = deaths[:0]  # Nothing says when they live again, so take it to be at once.
        samples = _with_deaths(samples, deaths, spawns, step)
        time = samples.time
        alive = _alive(time, deaths, spawns) if samples.alive is None else samples.alive
        cut = _first_at_or_after(time, [*spawns, *jumps])
        cut[1:] |= alive[1:] & ~alive[:-1]
        if "jump_cut" not in kinds:
            cut[1:] |= _too_fast(samples, step)
        starts = _first_at_or_after(time, np.nextafter(leaves, np.inf))
        starts[1:] |= np.diff(time) > (gap or max(_SHORTEST_ABSENCE, 10 * step))
        starts[1:] |= np.diff(samples.team) != 0
        starts[0] = True
        tracks += _split(name, samples, alive, cut | starts, starts)
    return tuple(sorted(tracks, key=lambda track: (track.time[0], track.player)))


def _first_at_or_after(time: Floats, moments: Iterable[float]) -> NDArray[np.bool_]:
    marked = np.zeros(len(time) + 1, np.bool_)
    marked[np.searchsorted(time, np.fromiter(moments, float))] = True
    return marked[:-1]


def _alive(time: Floats, deaths: Floats, spawns: Floats) -> NDArray[np.bool_]:
    died, spawned = (
        np.concatenate([[-np.inf], when])[np.searchsorted(when, time, side="right")]
        for when in (deaths, spawns)
    )
    return np.asarray(spawned >= died)


def _with_deaths(samples: Samples, deaths: Floats, spawns: Floats, step: float) -> Samples:
    """Many games log no rows for the dead. Add one, or the body would stand there as a target."""
    time = samples.time
    after = np.searchsorted(time, deaths)
    inside = (after > 0) & (after < len(time))
    deaths, after = deaths[inside], after[inside]
    unseen = (time[after] - deaths > 3 * step) & ~np.isin(deaths, spawns)
    after, first = np.unique(after[unseen], return_index=True)
    rows = np.insert(np.arange(len(time)), after, after - 1)
    return replace(
        samples,
        time=np.insert(time, after, deaths[unseen][first]),
        position=samples.position[rows],
        facing=samples.facing[rows],
        alive=None if samples.alive is None else np.insert(samples.alive, after, False),
        team=samples.team[rows],
    )


def _too_fast(samples: Samples, step: float) -> NDArray[np.bool_]:
    moved = np.linalg.norm(np.diff(samples.position, axis=0), axis=1)
    speed = moved / np.maximum(np.diff(samples.time), step)
    moving = speed[speed > 0]
    limit = _TOO_FAST * np.percentile(moving, 90) if len(moving) else np.inf
    return np.asarray(speed > limit)


def _facing(samples: Samples, cut: NDArray[np.bool_]) -> Floats:
    """With no angles, a player faces the way they came. A missing angle is the one before."""
    facing = samples.facing
    if np.isnan(facing).all():
        dx, dy, _ = np.diff(samples.position, axis=0, prepend=samples.position[:1]).T
        # Rounded, because arctan2 differs in its last bits from one system to another.
        travel = np.round(np.degrees(np.arctan2(dy, dx)), 3) % 360
        facing = np.where(((dx == 0) & (dy == 0)) | cut, np.nan, travel)
    known = np.maximum.accumulate(np.where(np.isnan(facing), 0, np.arange(len(facing))))
    return np.nan_to_num(facing[known])


def _split(
    name: str,
    samples: Samples,
    alive: NDArray[np.bool_],
    cut: NDArray[np.bool_],
    starts: NDArray[np.bool_],
) -> Iterator[Track]:
    position, facing = samples.position.astype(np.float32), _facing(samples, cut).astype(np.float32)
    for start, stop in pairwise([*np.flatnonzero(starts), len(starts)]):
        stay = slice(start, stop)
        yield Track(
            player=name,
            time=samples.time[stay],
            position=position[stay],
            facing=facing[stay],
            alive=alive[stay],
            cut=cut[stay],
            team=samples.teams[samples.team[start]],
            bot=samples.bot,
        )
