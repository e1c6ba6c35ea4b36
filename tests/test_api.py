"""The Python calls, on real workers."""

import shutil

import pytest

import breakplay
from breakplay import BreakplayError, replay_finding, run_hunt
from breakplay.exploits.search import STRATEGIES
from tests.support import ROOT, spec_for

V1 = ROOT / "tests/fixtures/finding-v1.json"


def test_every_public_name_loads():
    assert [getattr(breakplay, name).__name__ for name in breakplay.__all__] == breakplay.__all__


@pytest.mark.parametrize("strategy", list(STRATEGIES))
def test_findings_and_steps_are_the_same_for_any_number_of_workers(tmp_path, strategy):
    log, seen = tmp_path / "log", []
    spec = spec_for("SavingLock", {"slip": 0.04, "log": str(log)}, near="3 - pins", steps=10)
    for workers in (1, 2, 3):
        log.write_text("")
        outcome = run_hunt(
            spec,
            out=tmp_path / str(workers),
            seed=3,
            budget=6000,
            findings=1000,
            workers=workers,
            strategy=strategy,
        )
        assert outcome.findings
        assert outcome.steps == log.read_text().count(".")
        files = [finding.file.read_text() for finding in outcome.findings]
        seen.append((files, outcome.spent, outcome.stopped, outcome.random_play))
    assert seen[0] == seen[1] == seen[2]


def test_a_time_limit_ends_the_hunt_and_progress_is_reported(tmp_path):
    moments = []
    outcome = run_hunt(
        spec_for(unwanted="pins > 3"), out=tmp_path, time=1, workers=1, on_progress=moments.append
    )
    assert (outcome.stopped, outcome.report.exists()) == ("time", True)
    assert moments
    assert [moment.steps for moment in moments] == sorted(moment.steps for moment in moments)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"seed": -1}, "seed must be a whole number of 0 or more"),
        ({"budget": 0}, "budget must be"),
        ({"findings": 0}, "findings must be"),
        ({"workers": 0}, "workers must be a whole number from 1 to 60"),
        ({"time": float("nan")}, "time must be above 0"),
        ({"strategy": "papr"}, 'Did you mean "paper"'),
        ({"strategy": "absent.py:Mine"}, "there is no file"),
        ({"strategy": "absent:Mine"}, "The strategy did not load"),
        ({"start": [0, 0, 3]}, "a list of sequences"),
        ({"out": V1}, "is a file"),
        ({"out": V1.parent}, "holds an earlier hunt"),
    ],
)
def test_bad_arguments_are_refused_before_anything_is_written(tmp_path, arguments, message):
    with pytest.raises(BreakplayError, match=message):
        run_hunt(spec_for(), **{"out": tmp_path / "out", **arguments})
    assert not any(tmp_path.iterdir())


def test_a_version_1_finding_replays_and_shows_a_fix():
    assert 85 <= replay_finding(V1, workers=1).rate.hits < 100
    fixed = replay_finding(V1, spec=spec_for(options={"code": [0, 0, 0]}), runs=20, workers=1)
    assert (fixed.rate.hits, fixed.rate.runs) == (0, 20)


def test_a_finding_with_legal_actions_replays(tmp_path):
    spec = spec_for("Cards", unwanted="played == [14, 10]", steps=2)
    (finding,) = run_hunt(spec, out=tmp_path, workers=1, strategy="random").findings
    played = replay_finding(finding.file, runs=10, workers=1)
    assert (played.rate.hits, played.evidence.labels) == (10, ["ace", "ten"])


def test_a_replay_never_writes_over_its_finding(tmp_path):
    finding = shutil.copy(V1, tmp_path)
    with pytest.raises(BreakplayError, match="left as it is"):
        replay_finding(finding, page=finding)
