"""How each recorded player fights, fitted to their tracks: where they were, aimed and fired."""

from __future__ import annotations

import math
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from breakplay.bundled.tanks import rules
from breakplay.bundled.tanks.bots import Habit
from breakplay.bundled.tanks.grid import Map
from breakplay.bundled.tanks.pilot import GUNNERY
from breakplay.core.maths import bearing, turn_between
from breakplay.ghosts.matches.model import Match
from breakplay.ghosts.worlds.tracks import Ghost, GhostTracks

GLANCE = 4
"""Ticks between looks around."""
_PRIOR_SHOTS, _LONGEST_REACTION, _WILDEST = 2, 1.5, 30.0
_STOPS, _SEEKS = 0.75, 0.5
"""Its speed in fights, over that otherwise; and how straight it makes for an unseen enemy."""


class Styles(NamedTuple):
    habits: dict[str, Habit]
    targets: list[dict[str, str]]
    """For each glance, the other ghost that each has its eye on."""


class _Evidence:
    def __init__(self) -> None:
        self.noticed: int | None = None
        """When it took up its present target, until it fires at that."""
        self.fired = -rules.RELOAD
        self.reactions: list[float] = []
        self.shots: list[tuple[float, float]] = []
        """In degrees from the target: where a perfect lead would be, and where it shot."""
        self.moved: tuple[list[bool], list[bool]] = [], []
        """Whether it did, with no target and with one."""
        self.closing: list[float] = []

    def habit(self) -> Habit:
        lead, spread = GUNNERY.lead, GUNNERY.spread
        if self.shots:
            ideal, shot = np.array(self.shots).T
            weight = _PRIOR_SHOTS * GUNNERY.spread**2
            lead = float(np.clip((ideal @ shot + weight * lead) / (ideal @ ideal + weight), 0, 1))
            # A stray that is even from -s to s has a median size of s / 2.
            strays = [*np.abs(shot - lead * ideal), *[spread / 2] * _PRIOR_SHOTS]
            spread = 2 * float(np.median(strays))
        calm, fighting = (fmean(moved or [1]) for moved in self.moved)
        return replace(
            GUNNERY,
            goal="enemy" if fmean(self.closing or [0]) > _SEEKS else "circuit",
            halts=fighting < _STOPS * max(calm, 0.5),
            reaction=round(float(np.median([*self.reactions, GUNNERY.reaction])), 2),
            spread=round(spread, 1),
            lead=round(lead, 2),
        )


def fit_styles(match: Match, tracks: GhostTracks, level: Map) -> Styles:
    """It reads no events, so that a later one cannot change what happens earlier."""
    evidence = {stay.name: _Evidence() for stay in tracks.stays}
    triggers = {
        (track.player, round(time * rules.RATE))
        for track in match.tracks
        if track.keys is not None
        for time in track.time[(track.keys & rules.SHOT) > 0].tolist()
    }
    targets: list[dict[str, str]] = []
    now: dict[str, Ghost] = {}
    before, chosen = now, dict[str, str]()
    for tick, ghosts in enumerate(tracks.frames(0, tracks.ticks)):
        if not tick % GLANCE:
            before, now, earlier = now, {ghost[0]: ghost for ghost in ghosts}, chosen
            targets.append(chosen := _chosen(level, ghosts, earlier))
            for name in now.keys() & before.keys():
                own = evidence[name]
                own.noticed = tick if chosen.get(name) != earlier.get(name) else own.noticed
                own.moved[name in chosen].append(now[name][1:3] != before[name][1:3])
                if name not in chosen and own.moved[0][-1] and len(ghosts) > 1:
                    own.closing.append(_closing(before[name], now[name], ghosts))
        for name, x, y, _, turret in ghosts:
            if (name, tick) in triggers and tick - (own := evidence[name]).fired >= rules.RELOAD:
                if (target := chosen.get(name)) in before and target:
                    _note_shot(own, tick, (x, y, turret), before[target], now[target])
                own.fired, own.noticed = tick, None
    return Styles({name: own.habit() for name, own in evidence.items()}, targets)


def apart(a: Ghost, x: float, y: float) -> float:
    return math.sqrt((a[1] - x) * (a[1] - x) + (a[2] - y) * (a[2] - y))


def _chosen(level: Map, ghosts: list[Ghost], earlier: dict[str, str]) -> dict[str, str]:
    """Each keeps its target while that is in sight, and otherwise takes the nearest."""
    seen: dict[str, list[tuple[bool, float, str]]] = {}
    for index, one in enumerate(ghosts):
        for other in ghosts[:index]:
            if rules.in_sight(level, one[1], one[2], other[1], other[2]):
                gap = apart(one, other[1], other[2])
                for a, b in ((one[0], other[0]), (other[0], one[0])):
                    seen.setdefault(a, []).append((earlier.get(a) != b, gap, b))
    return {name: min(others)[2] for name, others in seen.items()}


def _closing(before: Ghost, now: Ghost, ghosts: list[Ghost]) -> float:
    """From 1, for a step straight at the nearest enemy, to -1."""
    enemy = min((g for g in ghosts if g is not now), key=lambda g: apart(g, now[1], now[2]))
    gain = apart(before, enemy[1], enemy[2]) - apart(now, enemy[1], enemy[2])
    return gain / apart(before, now[1], now[2])


def _note_shot(
    own: _Evidence, tick: int, pose: tuple[float, float, float], before: Ghost, target: Ghost
) -> None:
    x, y, turret = pose
    if own.noticed is not None and own.noticed - own.fired >= rules.RELOAD * 0.75:
        own.reactions.append(min((tick - own.noticed) / rules.RATE, _LONGEST_REACTION))
    ahead = apart(target, x, y) / rules.SHELL_SPEED / GLANCE
    straight = bearing(target[1] - x, target[2] - y)
    right, up = (target[1] - before[1]) * ahead, (target[2] - before[2]) * ahead
    led = bearing(target[1] + right - x, target[2] + up - y)
    if abs(off := turn_between(straight, turret)) < _WILDEST:
        own.shots.append((turn_between(straight, led), off))
