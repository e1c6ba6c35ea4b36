"""A match as bytes for the page, with every sample exact. `assets/unpack.js` is the reader.

One zlib stream: the length of a JSON header (4 bytes), the header, then the columns of all the
tracks end to end. It is always made together with the page that reads it, so it has no version.
"""

from __future__ import annotations

import dataclasses
import json
import math
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from breakplay.ghosts.matches.model import DEATHS, KEYS, Match, Point, Track
from breakplay.report.viewer.level import GROUND, HEIGHTS, WALL, level_of


def pack(match: Match) -> bytes:
    header = json.dumps(_header(match), separators=(",", ":"), allow_nan=False).encode()
    parts = [len(header).to_bytes(4, "little"), header]
    if tracks := match.tracks:
        parts += [
            _planes((t.time for t in tracks), "<f8"),
            _planes((t.position for t in tracks), "<f4"),
            _planes((t.facing for t in tracks), "<f4"),
            _planes(np.zeros(len(t.time)) if t.heading is None else t.heading for t in tracks),
            *(t.alive.astype(np.uint8).tobytes() for t in tracks),
            *(t.cut.astype(np.uint8).tobytes() for t in tracks),
            *(_keys(t) for t in tracks),
        ]
    return zlib.compress(b"".join(parts))


def _planes(pieces: Iterable[ArrayLike], dtype: str = "<f4") -> bytes:
    """Each 32-bit word less the one in the row before, with bytes of like rank side by side.

    Neighbouring samples share their high bits, so most planes are long runs that deflate well.
    """
    values = np.ascontiguousarray(np.concatenate(list(pieces)), dtype=dtype)
    words = values.reshape(len(values), -1).view("<u4")
    steps = np.diff(words, axis=0, prepend=np.zeros_like(words[:1]))
    return steps.view(np.uint8).T.tobytes()


def _keys(track: Track) -> bytes:
    return bytes(len(track.time)) if track.keys is None else track.keys.astype(np.uint8).tobytes()


def _point(point: Point | None) -> list[float] | None:
    if point is None or not all(map(math.isfinite, point)):
        return None
    return [float(value) for value in point]


def _radius(match: Match) -> float | None:
    """The size of a body, if the game states one."""
    radius = match.settings.get("radius")
    return float(radius) if isinstance(radius, int | float) and 0 < radius < 1e30 else None


def _header(match: Match) -> dict[str, Any]:
    return {
        "seconds": float(match.seconds),
        "radius": _radius(match),
        "keys": KEYS,
        "deaths": DEATHS,
        "level": dataclasses.asdict(level_of(match)),
        "paint": {"ground": GROUND, "wall": WALL, "heights": HEIGHTS},
        "tracks": [
            {
                "player": track.player,
                "team": track.team,
                "bot": bool(track.bot),
                "samples": len(track.time),
                "hasHeading": track.heading is not None,
                "hasKeys": track.keys is not None,
            }
            for track in match.tracks
        ],
        "events": [
            (float(e.time), e.kind, e.actor, e.victim, e.text, *map(_point, e[-2:]))
            for e in match.events
        ],
        "shells": [
            (shell.owner, float(shell.start), float(shell.end), *ends)
            for shell in match.shells
            if all(ends := (_point(shell.origin), _point(shell.impact)))
        ],
    }
