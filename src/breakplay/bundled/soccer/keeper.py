"""The goalkeepers."""

from __future__ import annotations

from breakplay.bundled.soccer.chase import REACTION
from breakplay.bundled.soccer.compiler import rule
from breakplay.bundled.soccer.maths import (
    apart,
    clamp,
    forward,
    head_for,
    in_own_box,
    length,
    unit,
)
from breakplay.bundled.soccer.state import AWAY, GOAL_LINE, HOME, NOBODY, RUN, TICK, Play

_DIVE_SPEED, _DIVE_TIME, _DOWN_TIME = 7.0, 0.4, 1.6
_READING_RANGE, _SMOTHER_RANGE = 13.0, 5.0


@rule
def keep_goal(play: Play, team: int) -> None:
    """Stand between the ball and the goal, narrow the angle, and smother a dribble."""
    keeper, ball = play.players[team], play.ball
    goal_x = -forward(team) * GOAL_LINE
    if play.carrier == NOBODY and play.since_kick < REACTION:
        return
    distance = length(ball.x - goal_x, ball.y)
    out = clamp(distance / 10.0, 2.0, 6.0)
    if play.carrier != NOBODY and play.team != team and in_own_box(team, ball.x, ball.y):
        if apart(keeper, ball) < _SMOTHER_RANGE:
            head_for(keeper, ball.x + ball.vx * 0.3, ball.y + ball.vy * 0.3, RUN)
            return
        out = min(distance * 0.5, 5.0) * clamp(abs(ball.x - goal_x) / (distance + 1e-9), 0.5, 1.0)
    lead = 0.0 if play.carrier == NOBODY else 0.35  # He moves with a dribbler, not after him.
    way_x, way_y = unit(ball.x - goal_x, ball.y + ball.vy * lead)
    head_for(keeper, goal_x + way_x * out, way_y * out, RUN)


@rule
def anticipate(play: Play) -> None:
    """When an attacker close by shapes to go round him, the away keeper dives that way."""
    keeper = play.players[AWAY]
    if play.keeper_down > 0.0:
        play.keeper_down = max(0.0, play.keeper_down - TICK)
        keeper.want_x = keeper.want_y = 0.0
        if play.keeper_down < _DOWN_TIME - _DIVE_TIME:
            keeper.vx = keeper.vy = 0.0
        else:
            keeper.want_x, keeper.want_y = keeper.vx, keeper.vy
        return
    if play.rules.keeper_stays_up or play.carrier == NOBODY or play.team != HOME:
        return
    carrier = play.players[play.carrier]
    if apart(carrier, keeper) > _READING_RANGE or not in_own_box(AWAY, carrier.x, carrier.y):
        return
    side_y, side_x = unit(keeper.x - carrier.x, carrier.y - keeper.y)
    shaping = carrier.want_x * side_x + carrier.want_y * side_y
    moving = carrier.vx * side_x + carrier.vy * side_y
    if abs(shaping) > 3.0 and abs(shaping - moving) > 3.0:
        x = min(carrier.x + carrier.want_x * 1.5, GOAL_LINE - 1.0)
        way_x, way_y = unit(x - keeper.x, carrier.y + carrier.want_y * 1.5 - keeper.y)
        keeper.vx = keeper.want_x = way_x * _DIVE_SPEED
        keeper.vy = keeper.want_y = way_y * _DIVE_SPEED
        play.keeper_down = _DOWN_TIME
