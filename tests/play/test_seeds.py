from typing import get_args

from hypothesis import given
from hypothesis import strategies as st

from breakplay.play.seeds import Purpose, Seeds
from tests.support import quick

_seeds, _indices = st.integers(0, 2**63 - 1), st.integers(0, 2**28 - 1)


@quick
@given(_seeds, st.sets(_indices, min_size=1))
def test_no_two_runs_of_a_hunt_share_a_seed(seed, indices):
    drawn = [Seeds(seed, purpose)[index] for purpose in get_args(Purpose) for index in indices]
    assert len(set(drawn)) == len(drawn)
    assert all(0 <= value < 2**31 for value in drawn)


def test_fresh_seeds_never_repeat_and_follow_the_hunts_seed():
    seeds = Seeds(1, "confirm")
    drawn = [seeds.fresh() for _ in range(100_000)]
    assert len(set(drawn)) == len(drawn)
    assert drawn[0] == Seeds(1, "confirm").fresh() != Seeds(2, "confirm").fresh()
    assert 0.49 < sum(value % 2 for value in drawn) / len(drawn) < 0.51
