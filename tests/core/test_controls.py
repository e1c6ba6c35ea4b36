import json

import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given, strategies as st

from breakplay.core import Controls
from breakplay.core.controls import plain
from breakplay.errors import BreakplayError, GameError
from tests.support import quick

_shapes = st.sampled_from([(), (1,), (3,), (2, 2)])
_leaves = st.one_of(
    st.builds(spaces.Discrete, st.integers(1, 9), start=st.integers(-5, 5)),
    st.lists(st.tuples(st.integers(1, 5), st.integers(-3, 3)), min_size=1, max_size=3).map(
        lambda slots: spaces.MultiDiscrete([n for n, _ in slots], start=[s for _, s in slots])
    ),
    st.builds(spaces.MultiBinary, st.sampled_from([1, 4, (2, 3)])),
    st.builds(
        spaces.Box,
        st.sampled_from([-np.inf, -7.3, 0.1]),
        st.sampled_from([0.1, 0.7, np.inf]),
        _shapes,
        st.sampled_from([np.float32, np.float64]),
    ),
    st.builds(spaces.Box, st.just(0), st.just(255), _shapes, st.sampled_from([np.uint8, np.int64])),
)
_spaces = st.recursive(
    _leaves,
    lambda parts: (
        st.lists(parts, min_size=1, max_size=3).map(spaces.Tuple)
        | st.dictionaries(st.sampled_from("abc"), parts, min_size=1).map(spaces.Dict)
    ),
    max_leaves=5,
)


@quick
@given(_spaces, st.integers(0, 1000))
def test_samples_are_actions_and_survive_json(space, seed):
    controls = Controls(space)
    rows = controls.sample(np.random.default_rng(seed), 5)
    actions = controls.actions(rows)
    assert all(action in space for action in actions)
    stored = json.loads(json.dumps(plain(actions)))
    assert plain(controls.actions(controls.inputs(stored))) == stored
    assert len(controls.labels(rows)) == 5


def test_every_choice_is_drawn():
    controls = Controls(spaces.Discrete(4, start=-1))
    assert set(controls.actions(controls.sample(np.random.default_rng(0), 200))) == {-1, 0, 1, 2}


@pytest.mark.parametrize(
    ("low", "high", "searched"),
    [(-np.inf, np.inf, (-1, 1)), (0, np.inf, (0, 2)), (-np.inf, -5, (-7, -5))],
)
def test_an_open_side_of_a_box_gets_a_bound(low, high, searched):
    controls = Controls(spaces.Box(low, high, (1,)))
    assert (controls.low[0], controls.high[0]) == searched


@pytest.mark.parametrize(
    ("space", "names", "action", "label"),
    [
        (spaces.Discrete(2, start=5), ["duck", "jump"], 6, "jump"),
        (spaces.Discrete(2, start=5), ["duck", "jump"], "JUMP", "jump"),
        (spaces.Discrete(3), None, 2, "2"),
        (spaces.Discrete(3), ["too few"], 2, "2"),
        (spaces.MultiBinary(3), ["up", "fire", "run"], [1, 0, 1], "up+run"),
        (spaces.MultiBinary(2), None, [0, 0], "none"),
        (spaces.MultiDiscrete([3, 3]), ["gear", "lane"], [2, 0], "(gear=2, lane=0)"),
        (spaces.Box(-1, 1, (1,)), ["steer"], [0.25], "steer=0.25"),
        (
            spaces.Tuple((spaces.Discrete(2), spaces.Box(0, 1, (1,)))),
            [["pass", "shoot"], ["power"]],
            [1, [0.5]],
            "shoot, power=0.5",
        ),
        (spaces.Dict(move=spaces.Discrete(2)), {"move": ["in", "out"]}, {"move": 1}, "move=out"),
    ],
)
def test_actions_show_by_name(space, names, action, label):
    controls = Controls(space, names)
    assert controls.labels(controls.inputs([action])) == [label]


@pytest.mark.parametrize(
    ("space", "action"),
    [
        *((spaces.Discrete(3), bad) for bad in (3, -1, 0.5, "fly", None, [1, 2], {}, 10**400)),
        *((spaces.Box(0, 1, (2,)), bad) for bad in ([0, 2], [0], [0, float("nan")])),
        (spaces.Tuple((spaces.Discrete(2),)), [0, 0]),
        (spaces.Dict(a=spaces.Discrete(2)), {"b": 0}),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_an_action_outside_the_space_is_refused(space, action):
    with pytest.raises(BreakplayError, match=r"Action 1, .* is not in the game's action space"):
        Controls(space).inputs([action])


@pytest.mark.parametrize(
    ("space", "message"),
    [
        (spaces.Text(5), "not supported"),
        (4, "not supported"),
        (spaces.Tuple(()), "empty"),
        (spaces.Box(0, 1, (2000,)), "over 1024 numbers"),
    ],
)
def test_an_unusable_space_is_explained(space, message):
    with pytest.raises(GameError, match=message):
        Controls(space)
