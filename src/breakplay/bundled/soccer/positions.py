"""Where outfield players go while others have the ball."""

from __future__ import annotations

from breakplay.bundled.soccer.compiler import rule
from breakplay.bundled.soccer.maths import clamp, forward, head_for, length, nearest, unit
from breakplay.bundled.soccer.state import AWAY, GOAL_LINE, HOME, RUN, SPRINT, TEAM, Play
from breakplay.bundled.soccer.tactics import (
    GAP,
    HOME_TACTIC,
    LINE,
    MARKING,
    PLACES,
    ROW,
    SIDE,
    STYLES,
)

_FORWARDS_STAY = 36.0
"""Forwards come no nearer to their own goal line than this."""


@rule
def tactic_of(play: Play, team: int) -> int:
    return HOME_TACTIC if team == HOME else play.rules.tactic


@rule
def offside_line(play: Play, team: int) -> float:
    """How far forward this team's players may stand, from the halfway line."""
    ahead = forward(team)
    line = max(0.0, ahead * play.ball.x)
    for index in range(AWAY - team + 1, AWAY - team + TEAM):
        line = max(line, ahead * play.players[index].x)
    return line


@rule
def support(play: Play, team: int) -> None:
    """The backs follow, the middle offers a pass, and wingers and forwards run the offside line."""
    ahead, tactic, ball = forward(team), tactic_of(play, team), play.ball
    front = ahead * ball.x
    limit = min(offside_line(play, team) - 0.5, GOAL_LINE - 6.0)
    for number in range(1, TEAM):
        row, side = PLACES[tactic, number, ROW], PLACES[tactic, number, SIDE]
        if row == 0:
            x, y, pace = clamp(front - 20.0, -42.0, 10.0), 1.1 * side + 0.2 * ball.y, RUN
        elif row == 2:
            x, y, pace = front + 24.0, 1.3 * side + 0.15 * ball.y, SPRINT
        elif abs(side) > 15.0:
            # The far winger comes in to the back post as the ball nears the goal line.
            tuck = clamp((front - 25.0) / 20.0, 0.0, 1.0) * clamp(-side * ball.y / 300.0, 0.0, 1.0)
            x, y, pace = front + 14.0, side * (1.25 - 0.7 * tuck), SPRINT
        else:
            x, y, pace = front - 7.0, 1.3 * side + 0.3 * ball.y, RUN
        head_for(play.players[team + number], ahead * min(x, limit), y, pace)


@rule
def defend(play: Play, team: int) -> None:
    """Lines that drop and shift with the ball. Each player marks whoever enters his zone."""
    ahead, tactic, ball = forward(team), tactic_of(play, team), play.ball
    goal_x, others = -ahead * GOAL_LINE, AWAY - team
    danger = abs(ball.x - goal_x)
    back = max(5.0, STYLES[tactic, LINE] * danger)
    squeeze = clamp(0.55 + danger / 100.0, 0.75, 1.0)
    for number in range(1, TEAM):
        row = PLACES[tactic, number, ROW]
        depth = max(back + row * STYLES[tactic, GAP] * squeeze, _FORWARDS_STAY * (row - 1.0))
        x, y = goal_x + ahead * depth, PLACES[tactic, number, SIDE] * squeeze * 0.9 + 0.3 * ball.y
        man = play.players[nearest(play, others + 1, others + TEAM, x, y)]
        tight = clamp(2.0 - 2.0 * length(man.x - x, man.y - y) / STYLES[tactic, MARKING], 0.0, 1.0)
        to_x, to_y = unit(goal_x - man.x, -man.y)
        x += tight * (man.x + 2.0 * to_x - x)
        y += tight * (man.y + 2.0 * to_y - y)
        head_for(play.players[team + number], x, y, RUN)
