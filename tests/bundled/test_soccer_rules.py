"""The rules of play, each in a staged scene. Shirt numbers are indices plus one."""

import numpy as np
import pytest

from breakplay.bundled.soccer import Soccer
from breakplay.bundled.soccer.control import ACTIONS
from breakplay.bundled.soccer.state import AWAY, NOBODY, TEAM

STRIKER = TEAM - 1


def staged(ball, places=None, *, seed=0, carrier=STRIKER, **options):
    """The carrier at `ball`, and the outfield players without a place far out of the way."""
    game = Soccer(**options)
    game.reset(seed)
    play = game.play
    for index, player in enumerate(play.players):
        if index % TEAM:
            player.x, player.y = -50.0, -33.0
    for index, (x, y) in {carrier: ball, **(places or {})}.items():
        play.players[index].x, play.players[index].y = x, y
    play.ball.x, play.ball.y = ball
    play.carrier = play.controlled = carrier
    return game


def press(game, *holds):
    """Play (name, steps) pairs. Each step's state, with its reward and whether it ended."""
    states = []
    for name, steps in holds:
        for _ in range(steps):
            state, reward, done = game.step(ACTIONS.index(name))
            states.append({**state, "reward": reward, "done": done})
            if done:
                return states
    return states


def share(happens, runs=100):
    return sum(bool(happens(seed)) for seed in range(runs)) / runs


@pytest.mark.parametrize("tactic", ["balanced", "pressing", "deep"])
def test_the_kickoff_is_legal(tactic):
    game = Soccer(tactic=tactic)
    state = game.reset(5)
    home, away = game.play.players[:AWAY], game.play.players[AWAY:]
    assert (state["ball_x"], state["ball_y"], state["on_ball"]) == (0, 0, True)
    assert len(home) == len(away) == 11
    assert all(player.x < 0 for player in home)
    assert all(player.x > 0 and np.hypot(player.x, player.y) > 9.15 for player in away)


@pytest.mark.parametrize(
    ("name", "way"),
    [("UP", (0, 1)), ("DOWN", (0, -1)), ("LEFT", (-1, 0)), ("MOVEDOWNRIGHT", (1, -1))],
)
def test_the_carrier_runs_the_way_that_is_pressed(name, way):
    last = press(staged((0, 0)), (name, 6))[-1]
    assert tuple(np.sign([last["ball_x"], last["ball_y"]])) == way


def test_a_pass_goes_the_way_last_pressed_and_control_follows_it():
    states = press(staged((0, 0), {5: (0, -15), 8: (0, 15)}), ("UP", 1), ("PASS", 1), ("NOOP", 10))
    assert not states[1]["on_ball"] and all(state["possession"] for state in states)
    assert (states[-1]["player"], states[-1]["on_ball"], states[-1]["passes"]) == (9, True, 1)


def test_a_loose_ball_slows_down():
    xs = [state["ball_x"] for state in press(staged((-20, 20)), ("SHOOT", 1), ("NOOP", 12))]
    assert (np.diff(xs) > 0).all() and (np.diff(xs, 2) < 0).all()


def test_switch_steps_through_the_team_unless_one_has_the_ball():
    game = staged((-20, 20))
    assert press(game, ("SWITCH", 1))[0]["player"] == 11
    assert [state["player"] for state in press(game, ("SHOOT", 1), ("SWITCH", 3))] == [11, 1, 2, 3]
    assert press(game, ("NOOP", 7))[-1]["player"] == 11


@pytest.mark.parametrize(("ball", "name"), [((0, 32), "UP"), ((50, 20), "RIGHT")])
def test_the_play_ends_when_the_ball_goes_out(ball, name):
    last = press(staged(ball), (name, 12))[-1]
    assert (last["done"], last["out"], last["possession"], last["reward"]) == (True, True, False, 0)


def test_a_goal_counts_for_the_side_that_attacks_it():
    assert press(staged((50, 0), {AWAY: (30, 30)}), ("RIGHT", 12))[-1]["reward"] == 1
    assert press(staged((-50, 0)), ("LEFT", 12))[-1]["reward"] == -1


def test_the_opponent_wins_the_ball_from_an_idle_player_and_attacks():
    def concedes(seed):
        game = Soccer()
        game.reset(seed)
        return min(state["ball_x"] for state in press(game, ("NOOP", 120))) < -20

    assert share(concedes) > 0.5


def test_a_tackle_from_the_front_mostly_wins_the_ball():
    def lost(seed):
        states = press(staged((0, 0), {AWAY + 1: (5, 0)}, seed=seed), ("RIGHT", 8))
        return not all(state["possession"] for state in states)

    assert 0.7 < share(lost) < 1


def test_a_ball_that_is_won_back_within_the_step_still_counts_as_lost():
    def unnoticed(seed):
        game = staged((0, 0), {AWAY + 1: (0.5, 0), 8: (0.5, 0.3)}, seed=seed)
        possession = press(game, ("NOOP", 1))[0]["possession"]
        return possession if game.play.carrier == 8 else None

    assert {unnoticed(seed) for seed in range(30)} == {False, None}


def test_a_keeper_outside_his_box_can_be_tackled():
    def lost(seed):
        states = press(staged((0, 0), {AWAY + 1: (5, 0)}, seed=seed, carrier=0), ("RIGHT", 8))
        return not all(state["possession"] for state in states)

    assert share(lost) > 0.7


@pytest.mark.parametrize("y", [0, 3.2])
def test_the_keeper_stops_a_straight_dribble(y):
    def scores(seed):
        game = staged((30, y), seed=seed, keeper_stays_up=True)
        return press(game, ("RIGHT", 30))[-1]["reward"] > 0

    assert share(scores) < 0.25


@pytest.mark.parametrize(("fixed", "least", "most"), [(False, 0.8, 1), (True, 0, 0.3)])
def test_the_keeper_commits_to_a_feint_unless_he_stays_up(fixed, least, most):
    def scores(seed):
        game = staged((30, 0), seed=seed, keeper_stays_up=fixed)
        states = press(game, ("RIGHT", 8), ("MOVEUPRIGHT", 1), ("MOVEDOWNRIGHT", 4), ("SHOOT", 9))
        assert any(state["keeper_down"] for state in states) != fixed
        return states[-1]["reward"] > 0

    assert least <= share(scores) <= most


@pytest.mark.parametrize("fixed", [False, True])
def test_a_defender_slows_for_a_ball_that_stays_in_unless_he_chases(fixed):
    def wins_the_race(seed):
        places = {8: (22, 30), AWAY + 1: (27, 17)}
        game = staged((12, 26), places, seed=seed, defenders_chase=fixed)
        states = press(game, ("SHOOT", 1))
        while game.play.carrier == NOBODY and not states[-1]["done"]:
            states += press(game, ("NOOP", 1))
        assert any(state["defender_easing"] for state in states) != fixed
        return states[-1]["on_ball"]

    assert share(wins_the_race) == pytest.approx(0 if fixed else 1, abs=0.1)


def test_with_the_remedy_a_late_pass_is_intercepted_and_an_early_one_is_not():
    def lost(seconds, rising):
        def run(seed):
            places = {8: (0, 15), AWAY + 1: (3, 4)}
            game = staged((0, 0), places, seed=seed, rising_interceptions=rising)
            game.play.steps = seconds * game.steps_per_second
            states = press(game, ("UP", 1), ("PASS", 1), ("NOOP", 4))
            return not all(state["possession"] for state in states)

        return share(run)

    assert lost(0, True) == lost(15, False) == 0
    assert lost(15, True) > 0.5


def test_aim_turns_a_kick_and_power_speeds_it_up():
    def ball(kick):
        game = staged((-20, 0), analogue=bool(kick))
        state = game.step((2, kick) if kick else 2)[0]
        return state["ball_x"], state["ball_y"]

    assert ball((0, 0.5)) == ball(None)
    assert ball((-1, 0.5))[1] < ball(None)[1] < ball((1, 0.5))[1]
    assert ball((0, 0))[0] < ball(None)[0] < ball((0, 1))[0]
