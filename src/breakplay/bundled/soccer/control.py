"""The twelve actions, and what the away team does with the ball."""

from __future__ import annotations

import numpy as np

from breakplay.bundled.soccer.compiler import rule
from breakplay.bundled.soccer.kicks import pass_ball, shoot
from breakplay.bundled.soccer.maths import apart, length, nearest, unit
from breakplay.bundled.soccer.state import (
    AWAY,
    DRIBBLE,
    GOAL_LINE,
    HOME,
    SPRINT,
    STEPS_PER_SECOND,
    TEAM,
    Play,
)

_MOVES = {
    "UP": (0, 1),
    "DOWN": (0, -1),
    "RIGHT": (1, 0),
    "LEFT": (-1, 0),
    "MOVEUPLEFT": (-1, 1),
    "MOVEUPRIGHT": (1, 1),
    "MOVEDOWNLEFT": (-1, -1),
    "MOVEDOWNRIGHT": (1, -1),
}
ACTIONS = ("NOOP", "PASS", "SHOOT", "SWITCH", *_MOVES)
_NOOP, _PASS, _SHOOT, _SWITCH, _FIRST_MOVE = range(5)
_WAYS = np.array([unit(x, y) for x, y in _MOVES.values()])


@rule
def press_button(play: Play, action: int, aim: float, power: float) -> None:
    stick = play.stick
    on_ball = play.carrier == play.controlled
    if action >= _FIRST_MOVE:
        stick.x, stick.y = _WAYS[action - _FIRST_MOVE, 0], _WAYS[action - _FIRST_MOVE, 1]
    elif action == _PASS and on_ball:
        pass_ball(play, stick.x, stick.y, aim, power)
    elif action == _SHOOT and on_ball:
        shoot(play, stick.x, stick.y, aim, power)
    elif action == _SWITCH and not on_ball:
        play.controlled, play.switched = (play.controlled + 1) % TEAM, STEPS_PER_SECOND


@rule
def steer(play: Play, action: int) -> None:
    """A carrier stops without a direction. A player whom a pass is meant for goes to meet it."""
    player, stick = play.players[play.controlled], play.stick
    if play.carrier == play.controlled:
        pace = DRIBBLE if action >= _FIRST_MOVE else 0.0
    elif action >= _FIRST_MOVE and play.controlled != play.receiver:
        pace = SPRINT
    else:
        return
    player.want_x, player.want_y = stick.x * pace, stick.y * pace


@rule
def hand_over(play: Play) -> None:
    """Control goes to the home player with the ball, else to the one nearest to it."""
    if HOME <= play.carrier < AWAY:
        play.controlled, play.switched = play.carrier, 0
    elif play.switched == 0:
        play.controlled = nearest(play, HOME, AWAY, play.ball.x, play.ball.y)


@rule
def counter_attack(play: Play) -> None:
    """The away carrier runs at goal, passes when closed down, and shoots when near."""
    carrier = play.players[play.carrier]
    way_x, way_y = unit(-GOAL_LINE - carrier.x, -carrier.y)
    carrier.want_x, carrier.want_y = way_x * DRIBBLE, way_y * DRIBBLE
    if play.since_touch < 0.6:
        return
    marker = play.players[nearest(play, HOME, AWAY, carrier.x + 3.0 * way_x, carrier.y)]
    if length(GOAL_LINE + carrier.x, carrier.y) < 17.0:
        shoot(play, way_x, 0.0, 0.0, 0.5)
    elif play.carrier == AWAY or apart(marker, carrier) < 5.0:
        way_x, way_y = unit(-1.0, 1.0 if marker.y < carrier.y else -1.0)
        pass_ball(play, way_x, way_y, 0.0, 0.5)
