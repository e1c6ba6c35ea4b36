import numpy as np
import pytest
from scipy import stats

from breakplay.ghosts.bench.intervals import Series, estimate, student
from tests.ghosts.bench.simulated import coverage


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 7, 30, 501])
def test_student_agrees_with_scipy(freedom):
    assert student(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), abs=1e-5)


def test_matches_of_one_length_give_the_paired_t_interval():
    leads = [3.0, -1.0, 4.0, 1.0, 5.0, 2.0]
    found = estimate([Series(n, 0, 60, [(1, lead)]) for n, lead in enumerate(leads)])
    assert (found.low, found.high) == pytest.approx(
        list(stats.ttest_1samp(leads, 0).confidence_interval()), abs=1e-5
    )
    assert (found.value, found.by, found.units) == (pytest.approx(np.mean(leads)), "match", 6)


def test_copies_of_a_match_do_not_narrow_the_interval():
    one = Series(0, 0, 300, [(10, 1), (70, -2), (200, 3)])
    assert estimate([one] * 6) == estimate([one])
    assert estimate([one]).by == "block"


def test_too_little_play_gives_no_interval():
    found = estimate([Series(0, 0, 45, [(3, 1.5)])])
    assert (found.value, found.low, found.high) == (2, None, None)


@pytest.mark.parametrize(("matches", "minutes"), [(1, 1.5), (1, 8), (4, 8), (5, 8), (12, 8)])
def test_the_interval_covers_where_one_over_episodes_does_not(matches, minutes):
    ours, naive = coverage(matches, minutes, trials=2000 // matches + 200)
    assert 0.91 <= ours <= 0.99
    assert naive < 0.85
