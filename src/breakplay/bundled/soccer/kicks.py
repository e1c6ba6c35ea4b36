"""Passes and shots. `aim` runs from -1 to 1 and `power` from 0 to 1; 0 and 0.5 change nothing."""

from __future__ import annotations

from breakplay.bundled.soccer.compiler import rule
from breakplay.bundled.soccer.maths import apart, clamp, forward, length, nearest, unit, wobble
from breakplay.bundled.soccer.positions import offside_line
from breakplay.bundled.soccer.state import (
    AWAY,
    DRAG,
    GOAL_LINE,
    NOBODY,
    POST,
    TEAM,
    TOUCHLINE,
    Play,
)

SHOOTING_RANGE = 30.0
_SHOT_SPEED, _LONG_BALL_SPEED, _KNOCK_ON_SPEED, _FASTEST_PASS = 26.0, 21.0, 12.0, 24.0
_PASS_ERROR, _SHOT_ERROR = 0.01, 0.025  # Radians, one deviation.
_WIDEST_AIM = 0.3
_CONE = 0.7
"""The cosine of the widest angle between the stick and a team-mate who gets the pass."""


@rule
def _kick(
    play: Play, x: float, y: float, speed: float, error: float, aim: float, power: float
) -> None:
    ball = play.ball
    x, y = unit(x, y)
    turn = aim * _WIDEST_AIM + error * wobble(play)
    x, y = unit(x - turn * y, y + turn * x)
    speed *= (0.6 + 0.8 * power) * (1.0 + 0.01 * wobble(play))
    ball.vx, ball.vy = x * speed, y * speed
    play.players[play.carrier].busy = 0.5
    play.kicker, play.carrier, play.since_kick = play.carrier, NOBODY, 0.0


@rule
def pass_ball(play: Play, way_x: float, way_y: float, aim: float, power: float) -> None:
    """To the team-mate who best fits the direction. With nobody there, into the space."""
    ball, ahead = play.ball, forward(play.team)
    chosen, best = NOBODY, -1e9
    for index in range(play.team, play.team + TEAM):
        mate = play.players[index]
        distance = apart(mate, ball) + 1e-9
        cosine = ((mate.x - ball.x) * way_x + (mate.y - ball.y) * way_y) / distance
        fit = cosine - distance / 100.0
        if index != play.carrier and cosine > _CONE and 3.0 < distance < 40.0 and fit > best:
            chosen, best = index, fit
    play.receiver = chosen
    if chosen == NOBODY:
        _kick(play, way_x, way_y, _KNOCK_ON_SPEED, _PASS_ERROR, aim, power)
        return
    mate = play.players[chosen]
    flight = apart(mate, ball) / 20.0
    x, y = mate.x + mate.vx * flight, mate.y + mate.vy * flight
    # A runner on the last defender's shoulder gets it played in behind.
    through = clamp(1.0 - (offside_line(play, play.team) - ahead * mate.x) / 6.0, 0.0, 1.0)
    through *= clamp((GOAL_LINE - 10.0 - ahead * mate.x) / 10.0, 0.0, 1.0)
    x = clamp(x + ahead * 6.0 * through, 2.0 - GOAL_LINE, GOAL_LINE - 2.0) - ball.x
    y = clamp(y, 2.0 - TOUCHLINE, TOUCHLINE - 2.0) - ball.y
    speed = min(DRAG * length(x, y) + 11.0 - 3.0 * through, _FASTEST_PASS)
    _kick(play, x, y, speed, _PASS_ERROR, aim, power)


@rule
def shoot(play: Play, way_x: float, way_y: float, aim: float, power: float) -> None:
    """At the corner on the stick's side, else the more open one. From afar, a long ball."""
    ball, others = play.ball, AWAY - play.team
    x = forward(play.team) * GOAL_LINE - ball.x
    play.receiver = NOBODY
    if length(x, ball.y) > SHOOTING_RANGE:
        _kick(play, way_x, way_y, _LONG_BALL_SPEED, _PASS_ERROR, aim, power)
        return
    keeper = play.players[others]
    side = way_y
    if abs(side) < 0.3:
        side = ball.y * (1.0 - (keeper.x - ball.x) / (x + 1e-9)) - keeper.y
    y = (POST - 1.3) * (1.0 if side > 0.0 else -1.0) - ball.y
    marker = play.players[nearest(play, others + 1, others + TEAM, ball.x, ball.y)]
    hurried = clamp(1.0 - apart(marker, ball) / 3.0, 0.0, 1.0)
    twisted = clamp(-way_x * forward(play.team), 0.0, 1.0)
    error = _SHOT_ERROR * (1.0 + hurried + 2.0 * twisted) * (0.5 + power)
    _kick(play, x, y, _SHOT_SPEED, error, aim, power)
