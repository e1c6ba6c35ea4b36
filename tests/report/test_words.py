import math

import pytest

from breakplay.report import recipe
from breakplay.report.words import clock, percent


@pytest.mark.parametrize(
    ("labels", "speed", "expected"),
    [
        (["DOWNFIRE"] * 55, 15, "Hold DOWNFIRE for 3.67 s."),
        (["UP"] * 6 + ["FIRE"], 15, "UP for 0.4 s, FIRE once."),
        (["UP"] * 6 + ["FIRE"], None, "UP for 6 steps, FIRE once."),
        (["UP"] * 2, 60, "Hold UP for 0.03 s."),
        (["UP"] * 2, 0, "Hold UP for 2 steps."),
        (["UP"] * 2, math.nan, "Hold UP for 2 steps."),
        (["left"], 15, "left once."),
        (["3", "3", "1"], None, "Action 3 for 2 steps, action 1 once."),
        ([], 15, "No input is needed."),
    ],
)
def test_recipe(labels, speed, expected):
    assert recipe(labels, speed) == expected


def test_a_long_recipe_is_cut():
    assert recipe([f"K{n}" for n in range(100)], None).endswith("K11 once, and 88 more changes.")
    assert len(recipe([f"{n}" * 500 for n in range(100)], None)) < 300


def test_a_loop_is_told_once():
    assert (
        recipe([*"C", *"ABB" * 20, *"C"], 10) == "C once, 20 times (A once, B for 0.2 s), C once."
    )


def test_a_recipe_is_one_printable_line():
    assert recipe(["a\n\x1b[2J"], None).isprintable()


def test_rounding_never_says_always_or_never():
    shares = (0, 1e-5, 0.8, 0.99999, 1)
    assert [percent(share) for share in shares] == ["0%", "<0.1%", "80%", ">99.9%", "100%"]


def test_clock():
    assert [clock(s) for s in (0, 59.99, 3700)] == ["0 s", "1 min 0 s", "1 h 1 min"]


@pytest.mark.parametrize("speed", [6, 15, 20, 60, 144, 1000])
def test_a_time_gives_its_steps_back(speed):
    for steps in range(2, 400):
        assert round(float(recipe(["A"] * steps, speed).split()[3]) * speed) == steps
