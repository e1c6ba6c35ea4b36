"""Formations, and how each team defends."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np


class Tactic(NamedTuple):
    line: float
    """The back line's distance from its goal, as a share of the ball's."""
    gap: float
    """Metres between the lines."""
    marking: float
    """A player marks an opponent who comes this near to his place."""
    engage: float
    """The ball is attacked once it is this near to the goal."""
    pressers: float


_FOUR, _FIVE = (-21, -7, 7, 21), (-24, -11, 0, 11, 24)
_TEAMS = {
    "balanced": (Tactic(0.55, 11.0, 7.0, 70.0, 1), (_FOUR, _FOUR, (-6, 6))),
    "pressing": (Tactic(0.64, 10.0, 9.0, 105.0, 2), (_FOUR, (-14, 0, 14), (-19, 0, 19))),
    "deep": (Tactic(0.42, 9.0, 6.0, 45.0, 1), (_FIVE, _FOUR, (0,))),
}

TACTICS = tuple(_TEAMS)
HOME_TACTIC = TACTICS.index("balanced")
LINE, GAP, MARKING, ENGAGE, PRESSERS = range(len(Tactic._fields))
STYLES = np.array([tactic for tactic, _ in _TEAMS.values()], dtype=np.float64)

ROW, SIDE = range(2)
PLACES = np.array(
    [
        [(0, 0), *((row, y) for row, line in enumerate(lines) for y in line)]
        for _, lines in _TEAMS.values()
    ],
    dtype=np.float64,
)
"""For each tactic and player, his line (0 is the back) and his y. The keeper comes first."""
