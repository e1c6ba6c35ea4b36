import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, fisher_exact

from breakplay.findings.stats import Rate, chance_of_lead
from tests.support import quick


@quick
@given(st.integers(1, 200).flatmap(lambda runs: st.tuples(st.integers(0, runs), st.just(runs))))
def test_the_bounds_equal_scipys(counts):
    lower = binomtest(*counts, alternative="greater").proportion_ci().low
    upper = binomtest(*counts, alternative="less").proportion_ci().high
    assert (Rate(*counts).lower, Rate(*counts).upper) == pytest.approx((lower, upper), abs=1e-9)


rates = st.integers(1, 100).flatmap(lambda n: st.builds(Rate, st.integers(0, n), st.just(n)))


@quick
@given(rates, rates)
def test_the_chance_of_a_lead_is_fishers(first, second):
    table = [[rate.hits, rate.runs - rate.hits] for rate in (first, second)]
    assert chance_of_lead(first, second) == pytest.approx(fisher_exact(table, "greater").pvalue)


def test_a_rate_in_words():
    assert str(Rate(23, 23, proved=0.8)) == "23 of 23 runs (at least 80%)"
    assert str(Rate(80, 100)) == "80 of 100 runs (at least 72%)"
    assert str(Rate(100, 100)) == "100 of 100 runs (at least 97%)"
