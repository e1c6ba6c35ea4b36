"""Tackles, interceptions and saves."""

from __future__ import annotations

from breakplay.bundled.soccer.compiler import rule
from breakplay.bundled.soccer.maths import (
    apart,
    clamp,
    in_own_box,
    length,
    team_of,
    uniform,
    wobble,
)
from breakplay.bundled.soccer.state import AWAY, NOBODY, STEPS_PER_SECOND, TEAM, TICK, Play

_FEET, _HANDS, _LYING = 1.0, 1.8, 0.8  # How far a player reaches.
_TOO_HOT = 21.0
"""A ball faster than this can be blocked, but not trapped."""
_RISE = 0.2
"""With `rising_interceptions`, the metres of reach that a defender gains in a second of play."""


@rule
def _reach(play: Play, index: int) -> float:
    player = play.players[index]
    if index == AWAY and play.keeper_down > 0.0:
        return _LYING
    return _HANDS if index % TEAM == 0 and in_own_box(index, player.x, player.y) else _FEET


@rule
def _take(play: Play, index: int) -> None:
    if team_of(index) == play.team and index != play.kicker:
        play.passes += 1
    play.carrier, play.team, play.receiver = index, team_of(index), NOBODY
    play.since_touch, play.leaving = 0.0, False


@rule
def tackle(play: Play) -> None:
    """An opponent in reach goes in. It works best from the front; a miss leaves him behind."""
    carrier, ball = play.players[play.carrier], play.ball
    if play.carrier % TEAM == 0 and in_own_box(play.team, ball.x, ball.y):
        return  # A keeper has it in his limits.
    for index in range(AWAY - play.team, AWAY - play.team + TEAM):
        player = play.players[index]
        if player.busy > 0.0 or apart(player, ball) > _reach(play, index):
            continue
        from_behind = apart(player, carrier) < apart(player, ball)
        if uniform(play) < (0.9 if index % TEAM == 0 else 0.6 if from_behind else 0.85):
            carrier.busy = 1.0
            _take(play, index)
            return
        player.busy = 0.7


@rule
def intercept(play: Play) -> None:
    """Each player gets one try at a loose ball, as it comes closest to him."""
    ball = play.ball
    speed = length(ball.vx, ball.vy)
    rise = _RISE * play.steps / STEPS_PER_SECOND if play.rules.rising_interceptions else 0.0
    for index in range(2 * TEAM):
        player = play.players[index]
        x, y = player.x - ball.x, player.y - ball.y
        if abs(x) > _HANDS + rise or abs(y) > _HANDS + rise or player.busy > 0.0:
            continue
        distance, reach = length(x, y), _reach(play, index)
        if team_of(index) == play.team:
            if distance < reach and (speed < _TOO_HOT or index == play.receiver):
                _take(play, index)
                return
            continue
        if index > AWAY:
            reach += rise
        if distance > reach or (speed > 5.0 and x * ball.vx + y * ball.vy > speed * speed * TICK):
            continue
        stretch = distance / reach
        skill = 1.6 if index % TEAM == 0 else 1.3
        if uniform(play) > clamp(skill - speed / 50.0 - 0.4 * stretch * stretch, 0.1, 0.97):
            player.busy = 0.4
        elif speed < _TOO_HOT or (index % TEAM == 0 and stretch < 0.7):
            _take(play, index)
            return
        else:
            _deflect(play, x, y)
            player.busy = 0.3
            return


@rule
def _deflect(play: Play, x: float, y: float) -> None:
    """Back off a player who stands at (x, y) from the ball, and to the side away from him."""
    ball = play.ball
    aside = (0.3 + 0.1 * wobble(play)) * (-1.0 if ball.vx * y - ball.vy * x > 0.0 else 1.0)
    ball.vx, ball.vy = -0.2 * ball.vx - aside * ball.vy, -0.2 * ball.vy + aside * ball.vx
    play.receiver, play.leaving = NOBODY, False
