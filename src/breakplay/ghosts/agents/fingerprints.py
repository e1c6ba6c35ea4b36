"""How a match is known again, after it has been renamed, cut or shifted."""

from __future__ import annotations

import hashlib
from collections.abc import Set
from itertools import pairwise

import numpy as np

from breakplay.ghosts.agents.deaths import KillHistory
from breakplay.ghosts.matches.model import Match

_DEATHS_OF_A_COPY = 3
"""This many deaths in common, each at the same place and interval, make two matches one."""


def fingerprint(history: KillHistory, match: Match | None = None) -> frozenset[str]:
    """Of the places and intervals of its deaths, or with none, of its tracks."""
    deaths = history.deaths
    marks: list[object] = [(death.time, _place(death.victim_at)) for death in deaths[:1]]
    marks += [(round(b.time - a.time, 2), _place(b.victim_at)) for a, b in pairwise(deaths)]
    texts = [repr(mark).encode() for mark in marks]
    if not texts and match:
        texts = [np.sort(np.concatenate([t.position.ravel() for t in match.tracks])).tobytes()]
    return frozenset(hashlib.sha256(text).hexdigest()[:12] for text in texts)


def is_copy(a: Set[str], b: Set[str]) -> bool:
    return len(a & b) >= max(1, min(_DEATHS_OF_A_COPY, len(a), len(b)))


def _place(point: tuple[float, ...] | None) -> list[str]:
    return [f"{value:.4g}" for value in point or ()]
