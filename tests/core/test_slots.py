import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given, strategies as st

from breakplay.core import Controls
from breakplay.core.controls import plain
from breakplay.recipes.translate import slots_of, translate
from tests.support import quick

NAMES = ["up", "down", "fire", "jump"]


def moved(then, now, rows):
    return translate(plain(then.actions(rows)), slots_of(then), now)


def pad(moves, buttons, axes, first):
    parts = [
        (spaces.Discrete(len(moves)), moves),
        (spaces.MultiBinary(len(buttons)), buttons),
        (spaces.Box(-1, 1, (len(axes),)), axes),
    ]
    parts = parts[first:] + parts[:first]
    return Controls(spaces.Tuple([space for space, _ in parts]), [names for _, names in parts])


@quick
@given(
    st.permutations([*NAMES, "new"]),
    st.permutations(["a", "b", "c", "d"]),
    st.permutations(["x", "y"]),
    st.integers(0, 2),
)
def test_reordered_and_added_controls_play_the_same(moves, buttons, axes, first):
    then, now = pad(NAMES, ["a", "b", "c"], ["x", "y"], 0), pad(moves, buttons, axes, first)
    rows = then.inputs(then.actions(then.sample(np.random.default_rng(0), 12)))
    (guess,), doubt, _ = moved(then, now, rows)
    today = guess.rows
    assert not doubt
    assert moved(now, then, today).guesses[0].rows.tolist() == rows.tolist()
    assert all(
        old.split(",")[0] in new
        for old, new in zip(then.labels(rows), now.labels(today), strict=True)
    )


def test_a_renamed_action_is_named_and_guessed():
    then = Controls(spaces.Discrete(4), NAMES)
    now = Controls(spaces.Discrete(5), ["shoot", "down", "up", "jump", "duck"])
    guesses, doubt, is_whole = moved(then, now, then.inputs(["fire", "up"]))
    assert [guess.labels(now) for guess in guesses] == [["shoot", "up"], ["duck", "up"]]
    assert ('no longer has the action "fire"' in doubt, is_whole) == (True, False)
    assert not moved(then, now, then.inputs(["up", "jump"])).doubt


@pytest.mark.parametrize(
    ("then", "now"),
    [(spaces.Discrete(3), spaces.Discrete(4)), (spaces.MultiBinary(2), spaces.MultiBinary(3))],
)
def test_changed_controls_without_names_leave_a_doubt(then, now):
    then, now = Controls(then), Controls(now)
    assert moved(then, now, then.high[None]).doubt
