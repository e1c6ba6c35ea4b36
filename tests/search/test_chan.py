import math

import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st

from breakplay import Result
from breakplay.game import Controls
from breakplay.search import chan
from tests.support import quick

NAN = math.nan


def run(ending, *near):
    return Result(0, ending, np.array(near, dtype=float), np.ones(len(near)))


@pytest.mark.parametrize(
    ("result", "max_penalty", "expected"),
    [
        (run("hit", 9, 5, 0), None, 3),
        (run("limit", 9, 5, 2, 4), None, 20),
        (run("abandoned", 9, 5), 100.0, 9 + 5 + 100 + 100),
        (run("abandoned", 9, 5), None, 9 + 5 + 9 + 9),
        (run("limit", 3, NAN, 1, 1), 50.0, 55),
        (run("done", NAN), None, 4),
    ],
)
def test_single_fit_is_the_step_of_the_hit_or_the_sum_of_near_goal(result, max_penalty, expected):
    assert chan.single_fit(result, 4, max_penalty) == expected


def test_fit_sums_the_k_runs():
    runs = [run("hit", 9, 0), run("hit", 9, 5, 0), run("limit", 9, 5, 2, 4)]
    assert chan.fit(runs, 4) == (1, 2 + 3 + 20)


_near = st.lists(st.floats(-1e6, 1e6) | st.just(NAN), min_size=1, max_size=6)


@quick
@given(_near, _near, st.sampled_from(["abandoned", "done", "limit"]), st.none() | st.floats(0, 9))
def test_a_hit_ranks_above_a_miss_whatever_near_says(hit, miss, ending, max_penalty):
    other = run("limit", 1, 1)
    with_hit = chan.fit([other, run("hit", *hit)], 6, max_penalty)
    assert with_hit < chan.fit([other, run(ending, *miss)], 6, max_penalty)


@pytest.mark.parametrize(
    ("result", "lose_goal", "from_zero", "expected"),
    [
        (run("limit", 9, 5, 14, 24, 99), 10, False, 4),
        (run("limit", 9, 5, 14, 24, 99), 10, True, 3),
        (run("limit", 9, 5, 14), 10, False, None),
        (run("abandoned", 9, 5), None, False, 2),
        (run("limit", 9, 50), None, False, None),
        (run("hit", 9, 0), None, False, None),
    ],
)
def test_the_first_upset(result, lose_goal, from_zero, expected):
    assert chan.upset(result, lose_goal, from_zero) == expected


@pytest.mark.parametrize(
    ("j", "reach", "expected"), [(7, 1, {6}), (7, 3, {4, 5, 6}), (2, 5, {1}), (1, 1, {1})]
)
def test_a_targeted_position_lies_just_before_the_upset(j, reach, expected):
    rng = np.random.default_rng(0)
    assert {chan.targeted_position(j, reach, rng) for _ in range(100)} == expected


def test_crossover_joins_at_one_point():
    a, b = np.array([[1], [2], [3]]), np.array([[7], [8], [9]])
    assert chan.crossover(a, b, 1).ravel().tolist() == [1, 8, 9]


def test_mutation_puts_another_action_at_one_position():
    controls, rng, parent = Controls(spaces.Discrete(3)), np.random.default_rng(0), np.zeros((3, 1))
    children = {tuple(chan.mutation(parent, 2, controls, rng).ravel()) for _ in range(50)}
    assert children == {(0, 1, 0), (0, 2, 0)}
    assert not chan.mutation(parent, 2, Controls(spaces.Discrete(1)), rng).any()
