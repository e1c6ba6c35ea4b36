"""Vectors and seeded noise."""

from __future__ import annotations

import math

from breakplay.bundled.soccer.compiler import rule
from breakplay.bundled.soccer.state import (
    BOX_DEPTH,
    BOX_SIDE,
    GOAL_LINE,
    HOME,
    TEAM,
    Footballer,
    Play,
)

_MASK = 0xFFFFFFFF


@rule
def length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@rule
def unit(x: float, y: float) -> tuple[float, float]:
    size = length(x, y) + 1e-9
    return x / size, y / size


@rule
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@rule
def apart(a: Footballer, b: Footballer) -> float:
    return length(a.x - b.x, a.y - b.y)


@rule
def team_of(index: int) -> int:
    return index // TEAM * TEAM


@rule
def forward(team: int) -> float:
    """The sign of x towards the goal that this team attacks."""
    return 1.0 if team == HOME else -1.0


@rule
def in_own_box(team: int, x: float, y: float) -> bool:
    return -forward(team) * x > GOAL_LINE - BOX_DEPTH and abs(y) < BOX_SIDE


@rule
def nearest(play: Play, first: int, end: int, x: float, y: float) -> int:
    """Of the players from `first` to before `end`, the one nearest to a point."""
    best, least = first, 1e9
    for index in range(first, end):
        player = play.players[index]
        squared = (player.x - x) * (player.x - x) + (player.y - y) * (player.y - y)
        if squared < least:
            best, least = index, squared
    return best


@rule
def head_for(player: Footballer, x: float, y: float, pace: float) -> None:
    """Run to a point, and slow down on arrival."""
    distance = length(x - player.x, y - player.y) + 1e-9
    scale = min(pace / distance, 3.0)
    player.want_x, player.want_y = (x - player.x) * scale, (y - player.y) * scale


@rule
def _mix(bits: int) -> int:
    """A 32-bit hash whose products fit in 63 bits."""
    bits = (bits ^ bits >> 16) * 0x21F0AAAD & _MASK
    bits = (bits ^ bits >> 15) * 0x735A2D97 & _MASK
    return bits ^ bits >> 15


@rule
def uniform(play: Play) -> float:
    """From 0 to below 1: a hash of the seed and the number of draws so far."""
    play.draws += 1
    return _mix(_mix(play.key & _MASK) ^ _mix((play.draws + (play.key >> 32)) & _MASK)) / (
        _MASK + 1
    )


@rule
def wobble(play: Play) -> float:
    """Bell-shaped, with mean 0 and deviation 1."""
    return 2.0 * (uniform(play) + uniform(play) + uniform(play)) - 3.0
