"""Refuses files that can be read, and that cannot be what was played."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np

from breakplay.errors import BreakplayError
from breakplay.ghosts.matches.model import DEATHS, Event
from breakplay.ghosts.matches.telemetry.columns import FILE, Columns
from breakplay.ghosts.matches.telemetry.events import GRACE, two_spellings
from breakplay.ghosts.matches.telemetry.samples import Samples
from breakplay.ghosts.matches.telemetry.table import squash
from breakplay.ghosts.matches.telemetry.values import Floats

_FEWEST_SAMPLES, _FEWEST_EVENTS, _MOST_MERGED = 20, 3, 8
_ZIGZAG, _FLAT = 8, 0.5
"""A step, over the way to a later sample; and the motion along y, over that along x or z."""


def check_players(file: Path, players: Mapping[str, Samples], columns: Columns) -> None:
    alike: dict[str, list[str]] = {}
    for name, samples in players.items():
        if name not in columns.players:
            alike.setdefault(squash(name) or name, []).append(name)
        if (moment := _zigzag(samples)) is not None:
            raise BreakplayError(
                f'{file}: from {moment:.1f} s, "{name:.60}" jumps back and forth between places, '
                "as if several players share that name or id. Give each its own."
            )
    for names in alike.values():
        for rare, usual in combinations(sorted(names, key=lambda n: len(players[n].time))[:50], 2):
            if not _play_together(players[rare], players[usual]):
                raise BreakplayError(f"{file}: {two_spellings(rare, usual)}")
    x, y, z = sum((np.abs(_usual_steps(own)).sum(axis=0) for own in players.values()), np.zeros(3))
    is_told = columns.up or columns.tracks.keys() & {"y", "z"}
    is_enough = max(len(own.time) for own in players.values()) >= _FEWEST_SAMPLES
    if not is_told and is_enough and y < _FLAT * min(x, z):
        raise BreakplayError(
            f"{file}: players move far more along x and z than along y, so y may be up. At the top "
            f'of {FILE}, add up = "y", or else up = "z".'
        )


def check_events(file: Path, events: Sequence[Event], players: Mapping[str, Samples]) -> None:
    """Deaths must be when the tracks have them, and events where the tracks have their players."""
    deaths = [event for event in events if event.kind in DEATHS and event.victim]
    falls = {name: _falls(samples) for name, samples in players.items()}
    if min(len(deaths), sum(map(len, falls.values()))) >= _FEWEST_EVENTS:
        missed = _not_dying(deaths, "victim", falls, players)
        if missed and not _not_dying(deaths, "actor", falls, players):
            raise BreakplayError(
                f"{file}: it is the actor who dies in the tracks, and not the victim. Under "
                f'[events] in {FILE}, add actor = "victim" and victim = "actor".'
            )
        if missed:
            raise _clocks(file, missed[0], f'"{missed[0].victim:.60}" does not die then')
    placed = [
        (event, name, at)
        for event in events
        for name, at in ((event.actor, event.actor_at), (event.victim, event.victim_at))
        if at and name and name in players and len(players[name].time) >= _FEWEST_SAMPLES
    ]
    placed = placed[:: 1 + len(placed) // 200]
    astray = [(e, name) for e, name, at in placed if not _is_near(players[name], e.time, at)]
    if len(astray) >= max(_FEWEST_EVENTS, 0.7 * len(placed)):
        raise _clocks(file, astray[0][0], f'"{astray[0][1]:.60}" is somewhere else')


def _clocks(file: Path, event: Event, what: str) -> BreakplayError:
    return BreakplayError(
        f"{file}: most events do not fit the tracks. At the {event.kind} at {event.time:.1f} s, "
        f"{what}. Both files must have one clock, with the same start and unit, and the same axes."
    )


def _falls(samples: Samples) -> Floats:
    alive = samples.alive
    return samples.time[:0] if alive is None else samples.time[1:][alive[:-1] & ~alive[1:]]


def _not_dying(
    deaths: Sequence[Event],
    role: str,
    falls: Mapping[str, Floats],
    players: Mapping[str, Samples],
) -> list[Event]:
    """The deaths at which the player in that role does not fall, if that is most of them."""
    slack = {name: _slack(samples) for name, samples in players.items()}
    missed = [
        death
        for death in deaths
        if not (name := getattr(death, role))
        or not (np.abs(falls[name] - death.time) <= slack[name]).any()
    ]
    most = min(len(deaths), sum(map(len, falls.values())))
    return missed if 2 * (len(deaths) - len(missed)) < most else []


def _slack(samples: Samples) -> float:
    return GRACE + (float(np.median(np.diff(samples.time))) if len(samples.time) > 1 else 0)


def _is_near(samples: Samples, time: float, at: tuple[float, float, float]) -> bool:
    """On the ground, and to within a tenth of the level: an event may give the eye's place."""
    first, stop = np.searchsorted(samples.time, (time - GRACE, time + GRACE)).tolist()
    ground = samples.position[:, :2]
    gaps = np.linalg.norm(ground[max(first - 1, 0) : stop + 1] - at[:2], axis=1)
    size = np.ptp(ground[:: 1 + len(ground) // 500], axis=0).max()
    return bool(not size or gaps.min() <= size / 10)


def _usual_steps(samples: Samples) -> Floats:
    """Without the longest, which may be teleports."""
    steps = np.diff(samples.position, axis=0)
    lengths = np.linalg.norm(steps, axis=1)
    return steps[lengths <= np.quantile(lengths, 0.95)] if len(steps) else steps


def _zigzag(samples: Samples) -> float | None:
    """When a track begins to leap away and come straight back, time after time."""
    position, count = samples.position, len(samples.time) - _MOST_MERGED
    if count < _FEWEST_SAMPLES:
        return None
    gaps = [
        np.linalg.norm(position[n : n + count] - position[:count], axis=1)
        for n in range(1, _MOST_MERGED + 1)
    ]
    # Jitter on the spot is small beside the level, and two players who are apart are not.
    is_far = gaps[0] > np.ptp(position, axis=0).max() / 20
    leaps = is_far & (gaps[0] > _ZIGZAG * np.min(gaps[1:], axis=0))
    runs = np.convolve(leaps, np.ones(_FEWEST_SAMPLES), "valid") >= 0.8 * _FEWEST_SAMPLES
    return float(samples.time[runs.argmax()]) if runs.any() else None


def _play_together(rare: Samples, usual: Samples) -> bool:
    """Whether both have rows through the same time, and are not one track between them."""
    inside = (rare.time >= usual.time[0]) & (rare.time <= usual.time[-1])
    if inside.sum() < min(_FEWEST_SAMPLES, len(usual.time) / 2):
        return False
    step = _slack(usual) - GRACE
    after = np.searchsorted(usual.time, rare.time[inside]).clip(1, len(usual.time) - 1)
    return bool(np.median(usual.time[after] - usual.time[after - 1]) < 1.5 * step)
