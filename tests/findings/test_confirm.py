"""The tests of a candidate, by simulation."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from breakplay.errors import SpecError
from breakplay.findings.confirm import PaperFilter, SequentialTest, error_share, new_test
from tests.support import quick, spec_for

SPEC = spec_for()


def decide(test, hits):
    """The verdict, and the runs that it took."""
    for runs, hit in enumerate(hits, 1):
        test.add(hit)
        if test.passed is not None:
            return test.passed, runs
    return None


def coin(rng, chance):
    return itertools.chain.from_iterable(
        (rng.random(64) < chance).tolist() for _ in itertools.count()
    )


def hunt(rng, chance, candidates):
    """Whether any of these equal candidates passes."""
    return any(decide(new_test(SPEC, failed), coin(rng, chance))[0] for failed in range(candidates))


def test_a_sure_exploit_takes_23_runs_and_a_hopeless_one_2():
    assert decide(new_test(SPEC, 0), itertools.repeat(True)) == (True, 23)
    assert decide(new_test(SPEC, 0), itertools.repeat(False)) == (False, 2)
    assert decide(new_test(SPEC, 10), itertools.repeat(True)) == (True, 38)


def test_the_shares_of_all_candidates_stay_within_5_percent():
    assert 0.049 < sum(map(error_share, range(100_000))) < 0.05


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.8, 0.95])
@pytest.mark.parametrize("error", [0.2, 0.05])
def test_a_candidate_at_the_rate_passes_within_its_error(rate, error):
    rng = np.random.default_rng(0)
    passes = [decide(SequentialTest(rate, error), coin(rng, rate))[0] for _ in range(600)]
    assert error / 5 < np.mean(passes) <= error


def test_a_whole_hunt_of_candidates_at_the_rate_errs_within_5_percent():
    rng = np.random.default_rng(1)
    assert np.mean([hunt(rng, 0.8, 30) for _ in range(150)]) <= 0.05


def test_an_exploit_at_85_percent_is_proved_with_more_runs():
    rng = np.random.default_rng(2)
    assert all(hunt(rng, 0.85, 40) for _ in range(20))


def test_reruns_sets_the_fewest_runs():
    test = new_test(spec_for(search={"reruns": 100}), 0)
    assert decide(test, itertools.repeat(True)) == (True, 100)
    test = new_test(spec_for(rate=0.99, search={"reruns": 299}), 0)
    assert decide(test, itertools.repeat(True))[0]


@quick
@given(st.lists(st.booleans(), min_size=10, max_size=10), st.integers(1, 10))
def test_the_papers_filter_asks_for_no_run_that_it_may_not_need(hits, needed):
    passed, runs = decide(PaperFilter(10, needed), hits)
    assert passed == (sum(hits) >= needed)
    test = PaperFilter(10, needed)
    for played, hit in enumerate(hits[:runs]):
        assert 1 <= test.wanted() <= runs - played
        test.add(hit)


def test_the_papers_filter_is_80_of_100():
    for misses, passed in ((20, True), (21, False)):
        test = new_test(spec_for(search={"keep_hits": 80}), 0)
        assert decide(test, [False] * misses + [True] * 100)[0] is passed


def test_a_rate_that_cannot_be_proved_is_refused():
    with pytest.raises(SpecError, match="over 10,000 runs"):
        new_test(spec_for(rate=0.9999), 0)
    assert decide(new_test(spec_for(rate=0.999), 0), itertools.repeat(True))[0]


@pytest.mark.parametrize("chance", [0.82, 0.9, 1.0])
def test_cutting_at_the_latest_hit_keeps_the_proof(chance):
    """The worst case: hit times are spread evenly, so a run's time is its own quantile."""
    rng, errors = np.random.default_rng(0), 0
    for _ in range(300):
        times = rng.random(2000)
        passed, runs = decide(SequentialTest(0.8, 0.05), (times <= chance).tolist())
        errors += passed and times[:runs][times[:runs] <= chance].max() < 0.8
    assert errors <= 15
