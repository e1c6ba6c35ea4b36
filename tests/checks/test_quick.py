"""The quick check at the start of a hunt."""

import re

import pytest

from benchmarks.inline import InlinePool
from breakplay import run_hunt
from breakplay.checks.quick import quick_check
from breakplay.hunt import epoch
from tests.checks import broken
from tests.support import hunt_here, spec_for

TARGET = {"unwanted": "x > 8", "steps": 20}


def quick(spec, budget=10**6):
    return quick_check(InlinePool(spec), spec.target.steps, budget)


def test_a_game_that_cannot_be_seeded_is_hunted_and_the_report_says_what_that_weakens(tmp_path):
    spec = spec_for(broken.Unseeded, search={"shrink_runs": 0}, **TARGET)
    outcome = run_hunt(spec, out=tmp_path, workers=1)
    assert outcome.findings
    (warning,) = [line for line in outcome.advice if "does not repeat" in line]
    assert "at step 1, x is " in warning
    assert "a finding&#39;s seed will not show its run again" in outcome.report.read_text("utf-8")


def test_it_warns_of_a_leak_and_of_a_target_that_holds_at_once_and_not_of_a_sound_game():
    assert quick(spec_for(broken.Walk, unwanted="x > 99", steps=20)) == ([], 120)
    assert "does not repeat" in quick(spec_for(broken.SeedsOnce, **TARGET))[0][0]
    assert "holds at step 0" in quick(spec_for(broken.Walk, unwanted="x < 99"))[0][0]


@pytest.mark.parametrize("budget", [0, 1, 139, 140, 300, 10**6])
def test_it_counts_its_steps_and_takes_a_twentieth_at_most(tmp_path, budget):
    _, steps = quick(spec_for(options={"log": str(tmp_path / "log")}), budget)
    assert steps == (tmp_path / "log").read_text().count(".") <= budget / 20


def test_a_crash_is_counted_and_left_to_the_search():
    assert quick(spec_for(broken.Fails, {"how": "raise"}, unwanted="x > 99", steps=20)) == ([], 12)


def test_the_search_plays_the_same_runs_without_it(tmp_path, monkeypatch):
    def runs(name):
        spec = spec_for(options={"log": str(tmp_path / f"{name}.log")}, near="3 - pins")
        (finding,) = hunt_here(spec, tmp_path / name, "default").findings
        return finding.actions, (tmp_path / f"{name}.log").read_text()

    actions, log = runs("with")
    monkeypatch.setattr(epoch, "quick_check", lambda *_: ([], 0))
    without, count = re.subn(r"<100[02]>\.*", "", log)
    assert (count, (actions, without)) == (6, runs("without"))
