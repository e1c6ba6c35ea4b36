import copy
import enum
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from breakplay.checks.take import Take, parting
from tests.support import quick

leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary()
values = st.recursive(
    leaves,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)
runs = st.lists(st.dictionaries(st.sampled_from("abc"), values), min_size=1, max_size=6)


def take_of(states, first=0):
    take = Take(first)
    for state in states:
        take.add(state)
    return pickle.loads(pickle.dumps(take))


@quick
@given(runs, st.data())
def test_runs_part_exactly_where_one_was_changed(states, data):
    step = data.draw(st.integers(0, len(states) - 1))
    assert parting(take_of(states), take_of(copy.deepcopy(states))) is None
    assert parting(take_of(states), take_of(states[step:], step)) is None
    changed = copy.deepcopy(states)
    changed[step]["b"] = {"changed": [0.25, "here"]}
    assert parting(take_of(states), take_of(changed)).at == (step, ["b"])


Mood = enum.Enum("Mood", "CALM ANGRY")


@pytest.mark.parametrize(
    ("one", "other", "seen"),
    [
        (1e9, 1e9 + 1e-6, "v is 1000000000 against 1000000000.000001"),
        (2**60, 2**60 + 1, "against 1152921504606846977"),
        (Mood.CALM, Mood.ANGRY, "v is 'CALM' against 'ANGRY'"),
        (np.eye(2), np.ones((2, 2)), "v[0][1] is 0 against 1"),
        (np.eye(99), np.ones((99, 99)), "v is '<array 99x99 #"),
        ({1, 2}, {1, 3}, "v[1] is 2 against 3"),
        (b"ab", b"ac", "v[1] is 98 against 99"),
        (float("nan"), 0.0, "v is nan against 0"),
    ],
)
def test_a_difference_is_narrowed_down_and_quoted(one, other, seen):
    assert seen in str(parting(take_of([{"v": one}]), take_of([{"v": other}])))


def test_a_run_that_ends_sooner_differs():
    apart = parting(take_of([{"v": 1}] * 3), take_of([{"v": 1}] * 5))
    assert str(apart) == "at step 2, one run is done and the other goes on"


def test_a_name_cannot_add_a_line_to_a_message():
    assert "\n" not in str(parting(take_of([{"a\nok": 1}]), take_of([{"a\nok": 2}])))
