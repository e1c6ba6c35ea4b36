import html
import math
import re
from pathlib import Path

import pytest

from breakplay.errors import BreakplayError
from breakplay.exploits.findings.evidence import Replay
from breakplay.exploits.findings.stats import Rate
from breakplay.exploits.hunt.outcome import Progress
from breakplay.report import write_replay, write_report
from tests.report.builders import (
    HOSTILE,
    evidence,
    hostile_evidence,
    hostile_outcome,
    outcome,
    recording,
)


def text_of(path):
    page = re.sub(r"<(style|script).*?</\1>", "", path.read_text("utf-8"), flags=re.S)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", page)).split())


@pytest.fixture
def report(tmp_path):
    def write(**changes):
        write_report(outcome(tmp_path, **changes))
        return text_of(tmp_path / "report.html")

    return write


def test_a_finding(report, tmp_path):
    text = report(evidence=[evidence(group={"route": "left"}, file=Path("my hunts/f.json"))])
    for expected in (
        "Found 1 way to make it happen",
        "hp <= 0",
        "UP for 0.4 s, FIRE once, LEFT for 1.53 s.",
        "97 of 100 runs, at least 92%",
        "required 80%",
        "Random play 3%",
        "1 hit",
        "1 miss",
        "route = left",
        "breakplay replay 'my hunts/f.json'",
        "confirmation 3,000",
    ):
        assert expected in text
    assert "not proved" not in text
    assert "legal actions" not in text
    assert [path.name for path in tmp_path.iterdir()] == ["report.html"]


@pytest.mark.parametrize(("hits", "warned"), [(86, True), (87, False)])
def test_an_unproved_rate_is_called_so(report, hits, warned):
    assert ("rate of 80% is not proved" in report(evidence=[evidence(hits=hits)])) == warned


def test_indices_are_explained(report):
    assert "index into the legal actions" in report(evidence=[evidence(indices=[0] * 30)])


def test_a_crash_is_not_counted_as_the_target(report):
    crash = evidence(kind="crash", recordings=[])
    text = report(evidence=[crash])
    assert "Found 1 way to crash the game" in text
    assert "Random play" not in text
    assert "make it happen, and 1 way to crash" in report(evidence=[evidence(), crash])


def test_a_game_without_pictures_has_no_film(report, tmp_path):
    run = recording(frames=[], render_problem="no display")
    assert "no display" in report(evidence=[evidence(recordings=[run])])
    assert "<img" not in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("stopped", ["budget", "time", "exhausted", "interrupted", "error"])
def test_an_empty_hunt_does_not_reassure(report, stopped):
    run = recording(hit=False)
    text = report(evidence=[], stopped=stopped, nearest_run=run, advice=["Try a longer run."])
    assert "does not show that it cannot happen" in text
    assert "Try a longer run." in text
    assert "The nearest run" in text
    assert "safe" not in text


def test_an_early_stop_is_shown_beside_findings(report):
    assert "was interrupted" in report(stopped="interrupted")
    assert "The game died." in report(stopped="error", error="The game died.")


def test_a_hunt_of_no_steps(report):
    start = Progress(0, 0.0, 0, 0, None, 0, "starting")
    text = report(evidence=[], stopped="time", history=[], last=start, spent={"search": 0})
    assert "No game step was played" in text


def test_odd_series(report):
    series = {"lost": [math.nan] * 31, "far": [math.inf] * 31, "lives": [3.0] * 31, "none": []}
    series["wild"] = [-1e308, math.nan, 1e308]
    text = report(evidence=[evidence(recordings=[recording(series=series)]), evidence([])])
    assert "lost is always missing; far is always ∞; lives is always 3" in text
    assert "gaps are missing or infinite" in text


def test_users_text_stays_text(tmp_path):
    write_report(hostile_outcome(tmp_path))
    write_replay(Replay(hostile_evidence(), Rate(9, 10), None), tmp_path / "replay.html")
    for path in tmp_path.iterdir():
        assert "<b id=injected" not in path.read_text("utf-8")
        assert HOSTILE in text_of(path)


@pytest.mark.parametrize(
    ("today", "expected"),
    [
        (Rate(95, 100), "It still happens, in 95 of 100 runs"),
        (Rate(82, 100), "not proved today"),
        (Rate(40, 100), "no longer reliable: it happened in 40 of 100 runs"),
        (Rate(0, 100), "does not show that the game is fixed"),
        (Rate(0, 0), "Not measured"),
    ],
)
def test_a_replay(tmp_path, today, expected):
    write_replay(Replay(evidence(), today, 15), tmp_path / "new" / "replay.html")
    text = text_of(tmp_path / "new" / "replay.html")
    assert expected in text
    assert "When it was found 97%" in text


def test_a_page_that_cannot_be_written_leaves_nothing_behind(tmp_path):
    (tmp_path / "report.html").mkdir()
    with pytest.raises(BreakplayError, match="Could not write"):
        write_report(outcome(tmp_path))
    assert len(list(tmp_path.iterdir())) == 1
