"""Where players were when things happened."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from breakplay.ghosts.matches.model import DEATHS, Event, Point, Track


def place_events(events: Sequence[Event], tracks: Sequence[Track]) -> tuple[Event, ...]:
    """Fill in the positions that events lack, from each player's tracks."""
    stays: dict[str, list[Track]] = {}
    for track in tracks:
        stays.setdefault(track.player, []).append(track)
    wanted: dict[str, list[tuple[int, int]]] = {player: [] for player in stays}
    for index, event in enumerate(events):
        if event.actor_at is None and event.actor in wanted:
            wanted[event.actor].append((index, 0))
        if event.victim_at is None and event.victim in wanted:
            wanted[event.victim].append((index, 1))
    places = [[event.actor_at, event.victim_at] for event in events]
    for player, slots in wanted.items():
        found = _places(stays[player], [events[index] for index, _ in slots])
        for (index, role), place in zip(slots, found, strict=True):
            places[index][role] = place
    return tuple(
        Event(*event[:5], actor, victim)
        for event, (actor, victim) in zip(events, places, strict=True)
    )


def _places(stays: list[Track], events: list[Event]) -> list[Point]:
    time = np.concatenate([stay.time for stay in stays])
    position = np.concatenate([stay.position for stay in stays]).astype(np.float64)
    cut = np.concatenate([stay.cut for stay in stays])
    when = np.array([event.time for event in events])
    arrives = np.array([e.kind in ("join", "spawn", "jump_cut") for e in events], np.bool_)
    departs = np.array([e.kind == "leave" or e.kind in DEATHS for e in events], np.bool_)
    after = np.minimum(np.searchsorted(time, when), len(time) - 1)
    before = np.maximum(after - 1, 0)
    span = np.maximum(time[after] - time[before], 1e-12)
    share = np.clip((when - time[before]) / span, 0, 1)
    # Across a cut there is no path: an arrival is on its far side, and a death on its near side,
    # even if the victim spawns again in the same instant.
    share = np.where(cut[after], arrives | ((share == 1) & ~departs), share)[:, None]
    places = position[before] + (position[after] - position[before]) * share
    return [(x, y, z) for x, y, z in places.tolist()]
