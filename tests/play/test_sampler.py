from collections import defaultdict

import numpy as np
import pytest

from breakplay.play.sampler import Sampler, learn_layout

NAN = np.nan


def rows(first, *later):
    sampler = Sampler(learn_layout([first]), steps=9, lead=1)
    for step, state in enumerate((first, *later)):
        sampler.add((float(step),), state)
    return sampler.rows()


@pytest.mark.parametrize(
    ("state", "row"),
    [
        ({"a": np.uint8(3), "b": 0.5}, [3, 0.5]),
        ({"b": 4}, [NAN, 4]),
        ({"a": None, "b": 4}, [NAN, 4]),
        ({"a": [7, 8], "b": {}}, [7, NAN]),
        (defaultdict(int, b=4), [NAN, 4]),
    ],
)
def test_a_number_may_go_missing_or_turn_into_something_else(state, row):
    usual = {"a": 1, "b": True}
    table = rows(usual, state, usual)
    assert table.dtype == np.float32
    np.testing.assert_array_equal(table, [[0, 1, 1], [1, *row], [2, 1, 1]])


def test_arrays_follow_the_plain_numbers():
    table = rows({"a": np.array([5, 6]), "b": 1}, {"a": [7], "b": 2})
    np.testing.assert_array_equal(table, [[0, 1, 5, 6], [1, 2, 7, NAN]])


def test_a_run_of_no_steps_has_no_rows():
    assert Sampler(learn_layout([{"a": [1, 2], "b": 1}]), steps=9, lead=1).rows().shape == (0, 4)
