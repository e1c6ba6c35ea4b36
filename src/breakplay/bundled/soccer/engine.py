"""The kickoff, and one step of play."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from breakplay.bundled.soccer.chase import chase, press
from breakplay.bundled.soccer.compiler import compiled, rule, source_digest
from breakplay.bundled.soccer.contests import intercept, tackle
from breakplay.bundled.soccer.control import counter_attack, hand_over, press_button, steer
from breakplay.bundled.soccer.keeper import anticipate, keep_goal
from breakplay.bundled.soccer.maths import apart, forward, nearest, uniform
from breakplay.bundled.soccer.motion import move_ball, move_players
from breakplay.bundled.soccer.positions import defend, support, tactic_of
from breakplay.bundled.soccer.state import (
    AWAY,
    GOAL_LINE,
    HOME,
    NOBODY,
    OUT,
    PLAY,
    PLAYING,
    TEAM,
    TICK,
    TICKS_PER_STEP,
    TRAIL,
    Play,
)
from breakplay.bundled.soccer.tactics import GAP, PLACES, ROW, SIDE, STYLES

KICKOFF = -1
"""In place of an action: line up. The record must be all zeros but for `key` and `rules`."""
_KICKER = HOME + TEAM - 1

Report: TypeAlias = tuple[
    int, float, float, float, float, bool, bool, int, int, float, bool, bool, bool
]


@rule
def _line_up(play: Play) -> None:
    for team in range(HOME, 2 * TEAM, TEAM):
        tactic, back = tactic_of(play, team), -forward(team)
        play.players[team].x = back * (GOAL_LINE - 5.0)
        front = 1.5 if team == HOME else 10.0
        for number in range(1, TEAM):
            player = play.players[team + number]
            depth = front + (2.0 - PLACES[tactic, number, ROW]) * STYLES[tactic, GAP]
            player.x = back * depth + 0.5 * (uniform(play) - 0.5)
            player.y = PLACES[tactic, number, SIDE] + 0.5 * (uniform(play) - 0.5)
    play.players[_KICKER].x, play.players[_KICKER].y = -0.5, 0.0
    play.carrier = play.controlled = _KICKER
    play.receiver, play.stick.x = NOBODY, 1.0


@rule
def _tick(play: Play, action: int) -> None:
    defenders = AWAY - play.team
    play.lost |= play.team == AWAY
    support(play, play.team)
    defend(play, defenders)
    keep_goal(play, play.team)
    keep_goal(play, defenders)
    if play.carrier == NOBODY:
        chase(play)
    else:
        press(play, defenders)
        if play.team == AWAY:
            counter_attack(play)
    steer(play, action)
    anticipate(play)
    move_players(play)
    move_ball(play)
    if play.ending != PLAYING:
        return
    if play.carrier == NOBODY:
        intercept(play)
    else:
        tackle(play)
    hand_over(play)
    play.since_kick += TICK
    play.since_touch += TICK


@rule
def advance(play: Play, action: int, aim: float, power: float) -> Report:
    """Play one step. Returns the ending and the values that `Soccer` reports."""
    ball = play.ball
    if action == KICKOFF:
        _line_up(play)
    else:
        play.steps += 1
        play.switched, play.easing, play.lost = max(0, play.switched - 1), False, False
        press_button(play, action, aim, power)
        for _ in range(TICKS_PER_STEP):
            if play.ending == PLAYING:
                _tick(play, action)
    play.trail[play.steps % TRAIL].x, play.trail[play.steps % TRAIL].y = ball.x, ball.y
    on_ball = play.carrier == play.controlled
    if on_ball:
        play.held.x, play.held.y = play.players[play.carrier].x, play.players[play.carrier].y
    space = apart(play.players[nearest(play, AWAY, AWAY + TEAM, ball.x, ball.y)], ball)
    possession = play.team == HOME and not play.lost and play.ending != OUT
    return (
        play.ending, ball.x, ball.y, play.held.x, play.held.y,
        possession, on_ball, play.controlled + 1, play.passes, space,
        play.keeper_down > 0.0, play.easing, play.ending == OUT,
    )  # fmt: skip


def _entry(digest: str) -> Callable[[Any, int, float, float], Report]:
    # numba notices changes to this file only, but its cache key includes a closure's values.
    def advance_bytes(memory: Any, action: int, aim: float, power: float) -> Report:
        _ = digest
        return advance(memory.view(PLAY)[0], action, aim, power)

    return compiled(advance_bytes)


advance_bytes = _entry(source_digest())
"""`advance` as machine code, on the record's bytes: numba takes those faster than a record."""
