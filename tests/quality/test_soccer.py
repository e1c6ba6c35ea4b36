"""Is soccer a fair test, and does a hunt find its weaknesses?"""

import pytest

from benchmarks.inline import hunt_inline
from benchmarks.soccer.defence import random_play, straight_run
from benchmarks.soccer.setting import example, goals, kept
from breakplay.games.soccer import Soccer
from breakplay.games.soccer.tactics import TACTICS
from breakplay.search import STRATEGIES
from breakplay.spec.monitor import Monitor


@pytest.mark.parametrize("tactic", TACTICS)
def test_play_without_a_plan_seldom_scores(tactic):
    game = Soccer(tactic=tactic)
    assert random_play(game, 300, held=False) < 0.02
    assert random_play(game, 300, held=True) < 0.02
    assert straight_run(game, 50) < 0.2


@pytest.mark.parametrize("tactic", TACTICS)
def test_the_default_confirms_a_goal(tactic):
    spec = example("soccer", tactic)
    hunts = (hunt_inline(spec, STRATEGIES["default"], seed, 600_000) for seed in (2, 1, 0))
    assert any(outcome.findings for outcome in hunts)


@pytest.mark.parametrize(
    ("weakness", "fix"), [("feint", "keeper_stays_up"), ("eased", "defenders_chase")]
)
def test_a_fix_stops_the_stored_recipes_that_use_its_weakness(weakness, fix):
    recipes = [row for row in kept("recipes") if weakness in row.get("used", ())]
    assert recipes
    for row in recipes:
        assert goals(Soccer(tactic=row["tactic"]), row["actions"], 200) >= 160
        assert goals(Soccer(tactic=row["tactic"], **{fix: True}), row["actions"], 200) < 160


def readings(*states):
    """(unwanted, abandon, near_goal) of the paper's spec after each (x, y, possession, score)."""
    monitor = Monitor(example("soccer_paper"))
    memory = monitor.new_memory()
    for step, (x, y, possession, score) in enumerate([(0.0, 0.0, True, 0.0), *states]):
        state = {"holder_x": x, "holder_y": y, "possession": possession}
        unwanted, abandon, numbers, _ = monitor.read(state, 0.0, False, float(step), score, memory)
        if step:
            yield unwanted, abandon, numbers[0]


@pytest.mark.parametrize(
    ("x", "y", "near"),
    [(42.5, 0.0, 10 * 1.3), (42.5, 24.0, 26 * 1.2), (12.5, 0.0, 40 * 1.1), (-7.5, 0.0, 60)],
)
def test_near_goal_is_the_distance_times_the_zones_penalty(x, y, near):
    assert list(readings((x, y, True, 0.0))) == [(False, False, pytest.approx(near))]


def test_near_goal_jumps_one_step_after_a_loss_even_if_the_ball_is_won_back():
    seen = list(readings((-7.5, 0.0, False, 0.0), (-7.5, 0.0, True, 1.0)))
    assert seen == [(False, False, 60), (False, True, 150)]
