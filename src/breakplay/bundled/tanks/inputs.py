"""What players did in the arena, as sequences for the tanks game."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import numpy as np

from breakplay.bundled.tanks import rules
from breakplay.bundled.tanks.game import KEYS_OF
from breakplay.bundled.tanks.grid import Map, Spot
from breakplay.bundled.tanks.settings import GAME, BattleSettings
from breakplay.core.maths import snap_angle, turn_between
from breakplay.errors import BreakplayError
from breakplay.ghosts.matches.loading import find_matches, load_match
from breakplay.ghosts.matches.model import KEYS, Track

MOST_LIVES = 200

_ACTION_OF = {keys: action for action, keys in KEYS_OF.items()}
_DRIVES = [sum(keys) for keys in product((0, rules.UP, rules.DOWN), (0, rules.LEFT, rules.RIGHT))]
_DEGREES_A_CELL = 60
"""How far off course is as bad as being a cell away."""


def recorded_actions(folder: Path, chosen: Mapping[str, Any], steps: int) -> list[list[Any]] | None:
    """`Tanks.recorded_actions`, for a game with the `chosen` options.

    Lives are preferred if people played them, and if they began at the game's own `start`: from
    anywhere else the same keys lead into a wall.
    """
    if not (paths := find_matches(folder, required=False)):
        return None
    lives = []
    for path in paths:
        match = load_match(path)
        if match.game != GAME:
            raise BreakplayError(f"{path} is not an arena recording, so it holds no tank inputs.")
        level = BattleSettings.from_settings(match.settings).level
        starts = [level.spawns[n - 1] for n in chosen["start"][:1] if n <= len(level.spawns)]
        lives += [
            ((track.bot, bool(starts) and _spot(track, rows[0]) not in starts), level, track, rows)
            for track in match.tracks
            for rows in _lives(track)
            if len(rows) > chosen["ticks"] and _on_floor(level, _spot(track, rows[0]))
        ]
    if not lives:
        raise BreakplayError(f"Nobody in {folder} lives for a whole step.")
    best = min(life[0] for life in lives)
    return [
        list(_actions(level, track, rows[:: chosen["ticks"]][: steps + 1], chosen["aim"]))
        for _, level, track, rows in [life for life in lives if life[0] == best][:MOST_LIVES]
    ]


def _spot(track: Track, row: int) -> Spot:
    return float(track.position[row, 0]), float(track.position[row, 1])


def _on_floor(level: Map, spot: Spot) -> bool:
    return (int(spot[0]), int(spot[1])) in level.floor


def _lives(track: Track) -> Iterator[range]:
    edges = np.flatnonzero(np.diff(track.alive, prepend=False, append=False)).tolist()
    return map(range, edges[::2], edges[1::2])


def _actions(level: Map, track: Track, rows: range, aim: str) -> Iterator[Any]:
    """A step holds its keys for longer than a player did, so the recorded ones would drift off.

    Each step takes the keys that end nearest to where the player was, from where it really is.
    """
    assert track.keys is not None and track.heading is not None
    pose = (*_spot(track, rows[0]), snap_angle(float(track.heading[rows[0]])))
    for row, end in pairwise(rows):
        pressed = track.keys[row + 1 : end + 1].tolist()
        (to_x, to_y), heading = _spot(track, end), float(track.heading[end])
        tries = []
        for keys in _DRIVES:
            x, y, rotation = pose
            for _ in pressed:
                x, y, rotation = rules.move(level, x, y, rotation, keys)
            off = turn_between(rotation, heading) / _DEGREES_A_CELL
            miss = (x - to_x) * (x - to_x) + (y - to_y) * (y - to_y) + off * off
            tries.append((miss, keys != pressed[0] & ~rules.SHOT, keys, (x, y, rotation)))
        _, _, keys, pose = min(tries)
        keys |= max(held & rules.SHOT for held in pressed)
        if aim == "manual":
            turret = snap_angle(float(track.facing[end]))
            yield [keys >> bit & 1 for bit in range(len(KEYS))], [turret]
        else:
            yield _ACTION_OF[keys]
