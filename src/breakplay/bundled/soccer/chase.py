"""Who goes for the ball."""

from __future__ import annotations

from breakplay.bundled.soccer.compiler import rule
from breakplay.bundled.soccer.maths import (
    apart,
    forward,
    head_for,
    in_own_box,
    length,
    nearest,
    unit,
)
from breakplay.bundled.soccer.positions import tactic_of
from breakplay.bundled.soccer.state import (
    AWAY,
    DRAG,
    GOAL_LINE,
    HOME,
    JOG,
    NOBODY,
    POST,
    SPRINT,
    TEAM,
    TOUCHLINE,
    Play,
)
from breakplay.bundled.soccer.tactics import ENGAGE, PRESSERS, STYLES

REACTION = 0.25
"""Seconds before a team responds to the other's kick."""
_GLANCE = 2.5
"""Seconds that a defender looks ahead to judge whether a ball is going out."""


@rule
def press(play: Play, team: int) -> None:
    """The best-placed defender attacks the carrier. The next one covers, or joins in."""
    tactic, carrier = tactic_of(play, team), play.players[play.carrier]
    goal_x = -forward(team) * GOAL_LINE
    to_x, to_y = unit(goal_x - carrier.x, -carrier.y)
    first, second, least, next_least = team + 1, team + 1, 1e9, 1e9
    for index in range(team + 1, team + TEAM):
        player = play.players[index]
        distance = length(carrier.x + 2.0 * to_x - player.x, carrier.y + 2.0 * to_y - player.y)
        if distance < least:
            first, second, least, next_least = index, first, distance, least
        elif distance < next_least:
            second, next_least = index, distance
    engaged = abs(carrier.x - goal_x) < STYLES[tactic, ENGAGE]
    for rank, index in enumerate((first, second)):
        player = play.players[index]
        lead = min(apart(player, carrier) / (2.0 * SPRINT), 0.6)
        x, y = play.ball.x + carrier.vx * lead, play.ball.y + carrier.vy * lead
        if engaged and rank < STYLES[tactic, PRESSERS]:
            way_x, way_y = unit(x - player.x, y - player.y)
            player.want_x, player.want_y = way_x * SPRINT, way_y * SPRINT
        elif engaged or rank == 0:
            behind = min(6.0, 0.4 * length(goal_x - x, y))
            head_for(player, x + behind * to_x, y + behind * to_y, SPRINT)


@rule
def _meeting(play: Play, first: int, end: int) -> tuple[int, float, float, float]:
    """Which of these players can reach the rolling ball soonest; where, and when."""
    ball = play.ball
    x, y, vx, vy, time = ball.x, ball.y, ball.vx, ball.vy, 0.0
    while True:
        index = nearest(play, first, end, x, y)
        if index % TEAM == 0 and end - first > 1 and not in_own_box(index, x, y):
            index = nearest(play, first + 1, end, x, y)
        player = play.players[index]
        needed = (length(x - player.x, y - player.y) - 0.7) / SPRINT
        if max(needed, player.busy) <= time or time > 4.0:
            return index, x, y, time
        if abs(x) > GOAL_LINE or abs(y) > TOUCHLINE:
            return index, x, y, needed
        x, y, time = x + vx * 0.1, y + vy * 0.1, time + 0.1
        vx, vy = vx * (1.0 - DRAG * 0.1), vy * (1.0 - DRAG * 0.1)


@rule
def _looks_out(play: Play) -> bool:
    """A judgement by the ball's line and speed, which forgets that the grass will slow it."""
    ball = play.ball
    x, y = ball.x + ball.vx * _GLANCE, ball.y + ball.vy * _GLANCE
    if x > GOAL_LINE and ball.vx > 0.0:
        return abs(ball.y + ball.vy * (GOAL_LINE - ball.x) / ball.vx) > 3.0 * POST
    return abs(y) > TOUCHLINE


@rule
def chase(play: Play) -> None:
    """Each team sends one player after a loose ball.

    An away defender who expects it to go out for his own throw-in or goal kick jogs after it.
    """
    first, end = play.team, play.team + TEAM
    if play.receiver != NOBODY:
        first, end = play.receiver, play.receiver + 1
    play.receiver, x, y, attacker_time = _meeting(play, first, end)
    head_for(play.players[play.receiver], x, y, SPRINT)
    if play.since_kick < REACTION:
        return
    defender, x, y, time = _meeting(play, AWAY - play.team, AWAY - play.team + TEAM)
    if play.team == HOME and not play.rules.defenders_chase and _looks_out(play):
        play.leaving = True
    eases = play.leaving and defender != AWAY
    play.easing |= eases and time + REACTION < attacker_time
    head_for(play.players[defender], x, y, JOG if eases else SPRINT)
