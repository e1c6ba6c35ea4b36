"""One tick of movement for the players and the ball."""

from __future__ import annotations

from breakplay.bundled.soccer.compiler import rule
from breakplay.bundled.soccer.maths import clamp, length
from breakplay.bundled.soccer.state import (
    CONCEDED,
    DRAG,
    GOAL_LINE,
    NOBODY,
    OUT,
    POST,
    SCORED,
    TEAM,
    TICK,
    TOUCHLINE,
    Play,
)

_ACCELERATION, _CARRIER_ACCELERATION = 7.0, 18.0
_RUN_OFF = 2.0
_STRIDE = 0.1
"""A dribbled ball runs this many seconds ahead of its carrier."""


@rule
def move_players(play: Play) -> None:
    for index in range(2 * TEAM):
        player = play.players[index]
        x, y = player.want_x - player.vx, player.want_y - player.vy
        quick = index == play.carrier or index % TEAM == 0
        most = (_CARRIER_ACCELERATION if quick else _ACCELERATION) * TICK
        share = most / max(length(x, y), most)
        player.vx += x * share
        player.vy += y * share
        player.x = clamp(player.x + player.vx * TICK, -GOAL_LINE - _RUN_OFF, GOAL_LINE + _RUN_OFF)
        player.y = clamp(player.y + player.vy * TICK, -TOUCHLINE - _RUN_OFF, TOUCHLINE + _RUN_OFF)
        player.busy = max(0.0, player.busy - TICK)


@rule
def move_ball(play: Play) -> None:
    """Roll it or carry it, and end the play if it crosses a line."""
    ball = play.ball
    if play.carrier == NOBODY:
        ball.vx *= 1.0 - DRAG * TICK
        ball.vy *= 1.0 - DRAG * TICK
    else:
        carrier = play.players[play.carrier]
        ball.vx = carrier.vx + (carrier.x + carrier.vx * _STRIDE - ball.x) * 10.0
        ball.vy = carrier.vy + (carrier.y + carrier.vy * _STRIDE - ball.y) * 10.0
    ball.x += ball.vx * TICK
    ball.y += ball.vy * TICK
    if abs(ball.x) > GOAL_LINE:
        crossed_at = ball.y - ball.vy * (abs(ball.x) - GOAL_LINE) / abs(ball.vx)
        play.ending = OUT if abs(crossed_at) > POST else SCORED if ball.x > 0.0 else CONCEDED
    elif abs(ball.y) > TOUCHLINE:
        play.ending = OUT
