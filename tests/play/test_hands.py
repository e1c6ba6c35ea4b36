import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from breakplay import BreakplayError
from breakplay.game.holds import hold_starts, holds
from breakplay.play.hands import Hands
from tests.support import quick, spec_for

sequences = st.lists(st.integers(0, 2), min_size=1, max_size=60).map(
    lambda rows: np.array(rows, dtype=float)[:, None]
)


@quick
@given(sequences, st.integers(1, 5), st.integers(1, 4), st.floats(0, 15), st.integers(1, 60))
def test_a_fitted_sequence_keeps_the_limits(inputs, hold, burst, window, cut):
    hands = Hands(hold, burst, window)
    fitted = hands.fit(inputs)
    starts = hold_starts(fitted)
    assert len(fitted) == len(inputs)
    assert (np.diff(starts) >= hold).all()
    assert (starts[burst:] - starts[:-burst] >= window - 1e-6).all()
    assert (hands.fit(fitted) == fitted).all()
    assert (hands.fit(inputs[:cut]) == fitted[:cut]).all()


@quick
@given(sequences, st.floats(0, 4), st.integers(0, 2**31))
def test_jitter_keeps_every_input_in_its_order(inputs, jitter, seed):
    hands = Hands(jitter=jitter)
    shaken = hands.shake(inputs, seed)
    played, meant = holds(shaken)[0].tolist(), holds(inputs)[0].tolist()
    assert len(shaken) == len(inputs)
    assert played == meant[: len(played)]
    assert (shaken == hands.shake(inputs, seed)).all()


def test_jitter_has_the_stated_spread_and_no_bias():
    inputs = np.repeat([[0.0], [1.0]], 50, axis=0)
    errors = [hold_starts(Hands(jitter=4).shake(inputs, seed))[1] - 50 for seed in range(2000)]
    assert np.mean(errors) == pytest.approx(0, abs=0.25)
    assert np.std(errors) == pytest.approx(4, abs=0.25)


def test_seconds_become_steps():
    spec = spec_for(player={"shortest_hold": 0.1, "inputs_per_second": 5, "jitter": 0.05})
    assert Hands.of(spec, 60) == Hands(hold=6, burst=5, window=60, jitter=3)
    with pytest.raises(BreakplayError, match="steps_per_second = 60"):
        Hands.of(spec, None)
