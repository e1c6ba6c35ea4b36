import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, binomtest

from breakplay.findings.stats import Rate, hits_needed
from tests.support import quick


@quick
@given(st.integers(1, 200).flatmap(lambda runs: st.tuples(st.integers(0, runs), st.just(runs))))
def test_the_bounds_equal_scipys(counts):
    lower = binomtest(*counts, alternative="greater").proportion_ci().low
    upper = binomtest(*counts, alternative="less").proportion_ci().high
    assert (Rate(*counts).lower, Rate(*counts).upper) == pytest.approx((lower, upper), abs=1e-9)


@quick
@given(st.floats(0.001, 0.999), st.integers(1, 500))
def test_the_hits_needed_are_the_fewest_that_luck_rarely_gives(rate, runs):
    needed = hits_needed(rate, runs)
    assert binom.sf(needed - 1, runs, rate) <= 0.05 + 1e-9
    assert binom.sf(needed - 2, runs, rate) > 0.05 - 1e-9


def test_the_manuals_figures():
    rates = (0.1, 0.5, 0.8, 0.9, 0.95, 0.97)
    assert [hits_needed(rate, 100) for rate in rates] == [16, 59, 87, 96, 99, 100]
    assert str(Rate(80, 100)) == "80 of 100 runs (at least 72%)"
    assert str(Rate(100, 100)) == "100 of 100 runs (at least 97%)"
