import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from breakplay.errors import SpecError
from breakplay.findings.confirm import Gate, Screen, Standard
from tests.support import quick, spec_for


def decide(test, hits):
    """The verdict, and the runs that it took."""
    for runs, hit in enumerate(hits, 1):
        test.add(hit)
        if test.passed is not None:
            return test.passed, runs
    return None


@pytest.mark.parametrize(
    ("hits", "expected"),
    [
        ([True] * 100, (True, 100)),
        ([False] * 13 + [True] * 87, (True, 100)),
        ([False] * 100, (False, 14)),
        ([True] * 86 + [False] * 14, (False, 100)),
    ],
)
def test_the_gate_needs_87_of_100_and_stops_early_only_to_fail(hits, expected):
    assert decide(Standard(spec_for()).tests()[-1], hits) == expected


@quick
@given(st.lists(st.booleans(), min_size=10, max_size=10), st.integers(1, 10))
def test_the_gate_asks_for_no_run_that_it_may_not_need(hits, needed):
    passed, runs = decide(Gate(10, needed), hits)
    assert passed == (sum(hits) >= needed)
    gate = Gate(10, needed)
    for played, hit in enumerate(hits[:runs]):
        assert 1 <= gate.wanted() <= runs - played
        gate.add(hit)


@pytest.mark.parametrize(
    ("chance", "failures", "least", "most"),
    [(0.8, 0, 0, math.exp(-1)), (0.8, 2, 0, math.exp(-3)), (0.5, 0, 0, 0.02), (0.97, 0, 0.95, 1)],
)
def test_how_often_the_screen_passes(chance, failures, least, most):
    runs = np.random.default_rng(0).random((2000, 1000)) < chance
    assert least <= np.mean([decide(Screen(0.8, failures), hits)[0] for hits in runs]) <= most


def test_the_screen_on_sure_things():
    assert decide(Screen(0.8, 0), [True] * 99) == (True, 9)
    assert decide(Screen(0.8, 0), [False] * 99) == (False, 2)


def test_the_papers_filter_is_80_of_100_with_no_screen():
    standard = Standard(spec_for(search={"keep_hits": 80}))
    for misses, passed in ((20, True), (21, False)):
        (gate,) = standard.tests()
        assert decide(gate, [False] * misses + [True] * 100)[0] is passed


def test_a_rate_that_cannot_be_proved_is_refused_with_the_runs_that_can():
    with pytest.raises(SpecError, match=r"at most 0\.97\. .* reruns = 299 or more"):
        Standard(spec_for(rate=0.99))
    assert Standard(spec_for(rate=0.99, search={"reruns": 299})).needed == 299


@pytest.mark.parametrize("chance", [0.8, 0.82, 0.9, 0.97])
def test_cutting_at_the_latest_hit_keeps_the_proof(chance):
    """The worst case: hit times are spread evenly, so a run's time is its own quantile."""
    times = np.random.default_rng(0).random((50_000, 100))
    hits = (times <= chance).sum(axis=1)
    rate_after_cut = np.where(times <= chance, times, 0).max(axis=1)
    assert np.mean((hits >= 87) & (rate_after_cut < 0.8)) <= 0.05
