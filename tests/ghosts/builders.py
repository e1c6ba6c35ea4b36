"""Matches for the tests: bot-played arena ones, and made-up telemetry."""

import functools
import tempfile
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from breakplay import load_match, run_arena
from breakplay.ghosts.agents.adaptive import Adaptive
from breakplay.ghosts.bench.episodes import play_agent
from breakplay.ghosts.bench.scenario import prepare
from breakplay.ghosts.matches.model import Event, Match, Track
from breakplay.ghosts.worlds.fights import Duel
from breakplay.ghosts.worlds.protocol import WorldOptions
from tests.support import ROOT

QUAKE = ROOT.parent / "shared" / "quake"
needs_quake = pytest.mark.skipif(not QUAKE.is_dir(), reason="the Quake matches are not here")

PACE, RATE = 10.0, 10
LADDER = [(0, 0), (0, 20), (60, 20), (60, 0), (0, 0), (0, -20), (60, -20), (60, 0), (0, 0)]
"""Three corridors side by side, joined at both ends."""


@functools.cache
def arena_match(seed=0, seconds=60, map="depot"):
    with tempfile.TemporaryDirectory() as folder:
        played = run_arena(folder, headless=True, seed=seed, time=seconds, kills=999, map=map)
        return replace(load_match(played.matches[0].folder), name=f"{map}-{seed}")


def walker(name, corners, seconds, *, lead=0.0, start=0.0, team=None, jumps=()):
    """Walks `corners` again and again, `lead` units along. The legs in `jumps` take no time."""
    corners = np.array([(*corner, 0)[:3] for corner in corners], float)
    legs = [np.linalg.norm(b - a) for a, b in pairwise(corners)]
    along = np.cumsum([0, *(1e-6 if n in jumps else leg for n, leg in enumerate(legs))])
    time = np.arange(round(start * RATE), round(seconds * RATE) + 1) / RATE
    gone = (lead + 0.01 + time * PACE) % along[-1]
    leg = np.searchsorted(along, gone) - 1
    position = np.column_stack([np.interp(gone, along, axis) for axis in corners.T])
    dx, dy, _ = (corners[leg + 1] - corners[leg]).T
    facing = np.round(np.degrees(np.arctan2(dy, dx))) % 360
    cut = np.append(True, np.isin((leg[1:] - 1) % len(legs), jumps) & (leg[1:] != leg[:-1]))
    alive = np.ones(len(time), bool)
    return Track(name, time, position.astype("f4"), facing.astype("f4"), alive, cut, team=team)


def match_of(tracks, events=(), name="made-up"):
    seconds = max(float(track.time[-1]) for track in tracks)
    return Match(name, seconds, tuple(tracks), tuple(sorted(events, key=lambda event: event.time)))


def ladder(seconds=120, *, deadly=0, kills=30, lead=0.0, name="ladder"):
    """Two players walk all of `LADDER`. Every kill is in the corridor at y = `deadly`."""
    tracks = [walker("ann", LADDER, seconds, lead=lead), walker("bob", LADDER, seconds, lead=150)]
    dice = np.random.default_rng([int(lead), deadly + 20])
    events = [
        Event(round(time, 2), "kill", "ann", "bob", "", (x, deadly, 0.0), (x + 4, deadly, 0.0))
        for time, x in dice.uniform((1, 8), (seconds / 3, 48), (kills, 2)).tolist()
    ]
    return match_of(tracks, events, name)


def write_csv(match, folder):
    folder.mkdir(parents=True)
    rows = ["time,player,x,y,z,facing,alive"] + [
        f"{time},{track.player},{x},{y},{z},{facing},{int(alive)}"
        for track in match.tracks
        for time, (x, y, z), facing, alive in zip(
            track.time, track.position, track.facing, track.alive, strict=True
        )
    ]
    (folder / "tracks.csv").write_text("\n".join(rows))
    rows = ["time,kind,actor,victim", *(",".join(map(str, event[:4])) for event in match.events)]
    (folder / "events.csv").write_text("\n".join(rows))
    return folder


def scenario_of(match, fire_back=True, **duel):
    return prepare([match], WorldOptions(fire_back, Duel(**duel)))[0]


def run_of(scenario, make=Adaptive, seed=0, **parameters):
    return play_agent(scenario, functools.partial(make, **parameters), seed, detailed=True)
