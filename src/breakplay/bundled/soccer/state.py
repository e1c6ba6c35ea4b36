"""The pitch, and the whole state of a play as one flat record.

Units are metres and seconds. The centre spot is (0, 0), the home team attacks towards +x, and +y
is up on the screen.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import numpy as np

GOAL_LINE, TOUCHLINE, POST = 52.5, 34.0, 3.66
BOX_DEPTH, BOX_SIDE = 16.5, 20.16

STEPS_PER_SECOND, TICKS_PER_STEP = 6, 5
TICK = 1 / (STEPS_PER_SECOND * TICKS_PER_STEP)

TEAM = 11
HOME, AWAY = 0, TEAM
"""A team goes by the index of its first player, the keeper."""
NOBODY = -1
PLAYING, SCORED, CONCEDED, OUT = range(4)

SPRINT, DRIBBLE, RUN, JOG = 7.2, 7.0, 6.0, 2.5
DRAG = 0.5
"""The share of its speed that the ball loses in a second: it rolls `speed / DRAG` metres."""
TRAIL = 18


class Point:
    x: float
    y: float


class Footballer:
    x: float
    y: float
    vx: float
    vy: float
    want_x: float
    want_y: float
    """The velocity that he is trying to reach."""
    busy: float
    """Seconds until he can play the ball again, after a kick or a miss."""


class Rules:
    tactic: int
    keeper_stays_up: bool
    defenders_chase: bool
    rising_interceptions: bool


class Play:
    players: Annotated[Sequence[Footballer], 2 * TEAM]
    ball: Footballer
    trail: Annotated[Sequence[Point], TRAIL]
    """The ball after each of the last steps, as a ring."""
    held: Point
    """Where a home player last had the ball at his feet."""
    stick: Point
    """The direction last pressed, which also aims kicks."""
    since_kick: float
    since_touch: float
    keeper_down: float
    """Seconds until the away keeper is back on his feet."""
    key: int
    draws: int
    steps: int
    ending: int
    carrier: int
    team: int
    """The team in possession. It stays so while a pass or a shot travels."""
    kicker: int
    receiver: int
    controlled: int
    switched: int
    """Steps for which a SWITCH still overrides the nearest player."""
    passes: int
    rules: Rules
    lost: bool
    """Whether the away team has had the ball in this step, however briefly."""
    leaving: bool
    """Whether the away team has judged that this loose ball will go out."""
    easing: bool
    """Whether that judgement now holds back a defender who would be well first to it."""


def _dtype(kind: Any) -> Any:
    if get_origin(kind) is Annotated:
        sequence, length = get_args(kind)
        return _dtype(get_args(sequence)[0]), (length,)
    if kind in (float, int, bool):
        return {float: np.float64, int: np.int64, bool: np.bool_}[kind]
    hints = get_type_hints(kind, include_extras=True)
    fields = np.dtype([(name, _dtype(hint)) for name, hint in hints.items()], align=True)
    return np.dtype((np.record, fields))


PLAY = _dtype(Play)
"""The classes above are never instantiated: they give this record its fields and their types."""
