"""Crashes and hangs as findings. Exceptions are played in this process, where they cost least."""

import json
import signal
from dataclasses import replace

import pytest

from benchmarks.inline import InlinePool
from breakplay import (
    BreakplayError,
    accept_finding,
    load_finding,
    load_spec,
    recheck_findings,
    replay_finding,
    run_hunt,
)
from breakplay.hunt.loop import Hunt
from breakplay.hunt.plan import Plan
from breakplay.hunt.recheck import Settings, recheck_one
from breakplay.search import STRATEGIES
from tests import faulty, planted
from tests.support import ROOT, hunt_here, run, spec_file, spec_for

each_strategy = pytest.mark.parametrize("strategy", list(STRATEGIES))
NEVER = "score > 9"


def hunt_for_any(spec, folder, count=1, strategy="random", budget=50_000, **more):
    make = STRATEGIES[strategy]
    plan = Plan(spec, folder, "test", make, 0, budget, None, count, 1, quarry="any")
    return Hunt(replace(plan, **more)).run(InlinePool)


def recheck(finding, spec, folder):
    return recheck_one(finding, spec, [], folder, Settings(0, 5000, None, 1, InlinePool))


def test_a_segfault_a_hang_and_an_exception_are_three_short_findings(tmp_path):
    spec = spec_file(tmp_path, planted.Planted, steps=40, timeout=1)
    hunt = run("hunt", spec, "--findings", 3, "--workers", 2, "--json", cwd=tmp_path)
    summary = json.loads(hunt.out)
    found = {item["group"]["cause"]: item for item in summary["findings"]}
    assert (hunt.status, summary["stopped"], len(summary["findings"])) == (0, "findings", 3)
    assert {cause: (item["kind"], item["actions"]) for cause, item in found.items()} == {
        "SIGSEGV": ("crash", [1, 2, 3]),
        "timeout": ("hang", [3, 3, 1]),
        "ValueError": ("crash", [2, 1, 1]),
    }
    assert all(item["hits"] == item["runs"] >= 10 for item in found.values())
    assert found["SIGSEGV"]["fault"]["output"].endswith("C was given 3")
    assert "ctypes.string_at(0)" in found["SIGSEGV"]["fault"]["traceback"]
    assert found["timeout"]["fault"]["code"].startswith("while self.last")
    assert "count toward --findings" in summary["advice"][0]
    assert "no ammo in &lt;object" in (tmp_path / "hunts/test-1/report.html").read_text()
    assert "chatter" not in hunt.err
    assert "Traceback" not in hunt.err
    assert hunt.leaves_no_process()


def test_steps_and_findings_do_not_depend_on_the_workers(tmp_path):
    spec = spec_for(faulty.Mined, {"bug": "exit", "presses": 2, "at_pins": 0}, steps=12)
    one, three = (run_hunt(spec, out=tmp_path / str(n), workers=n) for n in (1, 3))
    assert [finding.kind for finding in one.findings] == ["target", "crash"]
    assert one.spent == three.spent
    assert [f.file.read_text() for f in one.findings] == [
        f.file.read_text() for f in three.findings
    ]
    played = replay_finding(one.findings[1].file, runs=3, workers=1, page=tmp_path / "page.html")
    assert (played.rate.hits, played.fault.cause) == (3, "exit status 3")
    assert "last words" in (tmp_path / "page.html").read_text()


@each_strategy
def test_an_easy_crash_is_reported_and_then_avoided(tmp_path, strategy):
    options = {"log": str(tmp_path / "log")}
    spec = spec_for(faulty.Mined, options, steps=30, near="3 - pins")
    outcome = hunt_here(spec, tmp_path, strategy, budget=10**6)
    target, crash = outcome.findings
    assert (target.actions, crash.actions, crash.rate.share) == ([2, 0, 1], [3], 1)
    log = (tmp_path / "log").read_text()
    assert log.count("!") < 110  # Forty are for its rate.
    assert outcome.steps == log.count(".") + log.count("!")


@each_strategy
def test_a_crash_that_needs_a_state_is_avoided_too(tmp_path, strategy):
    options = {"at_pins": 1, "log": str(tmp_path / "log")}
    spec = spec_for(faulty.Mined, options, steps=30, unwanted=NEVER)
    outcome = hunt_here(spec, tmp_path, strategy, budget=40_000)
    assert [finding.actions for finding in outcome.findings] == [[2, 3]]
    assert outcome.last.runs > 1000
    assert (tmp_path / "log").read_text().count("!") < 140
    assert 'No way to "score > 9" was confirmed' in outcome.advice[0]


def test_a_stick_is_kept_out_of_the_whole_range_that_crashes(tmp_path):
    spec = spec_for(faulty.Stick, {"log": str(tmp_path / "log")}, steps=20)
    outcome = hunt_here(spec, tmp_path, budget=30_000)
    assert [len(finding.actions) for finding in outcome.findings] == [1]
    assert outcome.last.runs > 1000
    assert len((tmp_path / "log").read_text()) < 200


def test_steering_gives_way_where_the_crash_does_not_follow(tmp_path):
    """X crashes unless two pins are set, which random play seldom shows. The code needs it."""
    spec = spec_for(faulty.Guarded, {"code": [2, 0, 3]}, near="3 - pins")
    outcome = hunt_here(spec, tmp_path, "default", budget=300_000)
    assert [finding.actions for finding in outcome.findings] == [[2, 0, 3], [3]]


@pytest.mark.parametrize("chance", [0.02, 0.3])
def test_a_rare_crash_has_its_true_rate(tmp_path, chance):
    spec = spec_for(faulty.Mined, {"chance": chance, "presses": 2}, steps=30, unwanted=NEVER)
    (finding,) = hunt_for_any(spec, tmp_path).findings
    assert finding.actions[-2:] == [3, 3]
    assert len(finding.actions) <= 6
    assert finding.runs >= 60
    assert chance / 2 < finding.rate.share < chance * 2
    assert recheck(finding, spec, tmp_path / "again").verdict == "present"


def test_a_crash_that_needs_earlier_runs_is_reported_without_a_rate(tmp_path):
    spec = spec_for(faulty.Worn, {"after": 30_000}, unwanted=NEVER)
    (finding,) = hunt_for_any(spec, tmp_path).findings
    assert (finding.hits, finding.runs) == (0, 1000)
    assert recheck(finding, spec, tmp_path / "again").verdict == "inconclusive"


def test_a_crash_in_some_resets_is_a_finding(tmp_path):
    outcome = hunt_here(spec_for(faulty.BadReset, {"chance": 0.05}), tmp_path)
    target, crash = outcome.findings
    assert (target.kind, crash.fault.step, len(crash.actions)) == ("target", 0, 1)
    assert 0.03 < crash.rate.share < 0.08


def test_a_crash_in_every_reset_stops_the_hunt_at_once(tmp_path):
    with pytest.raises(BreakplayError, match=r"every reset: ValueError: .*faulty\.py, line"):
        hunt_here(spec_for(faulty.BadReset), tmp_path)


def test_a_crash_in_every_first_step_ends_the_search(tmp_path):
    outcome = hunt_here(spec_for(faulty.Worn, {"after": 1}), tmp_path, budget=10**6)
    assert (outcome.stopped, len(outcome.findings)) == ("exhausted", 1)
    assert "failed in their first step" in outcome.advice[0]


def test_a_crash_among_legal_actions_names_the_action_that_was_played(tmp_path):
    (finding,) = hunt_for_any(spec_for(faulty.MarkedCards, steps=5), tmp_path).findings
    assert finding.actions == [10, 13]


def test_a_crash_while_drawing_costs_only_the_pictures(tmp_path):
    (item,) = run_hunt(spec_for(faulty.BadPicture), out=tmp_path, workers=1).evidence
    assert "SIGABRT" in item.recordings[0].render_problem


def test_recheck_follows_a_crash_through_patches(tmp_path):
    def mined(**options):
        return spec_for(faulty.Mined, {"presses": 2, **options}, unwanted=NEVER)

    (finding,) = hunt_for_any(mined(), tmp_path).findings
    patches = [{}, {"presses": 3}, {"chance": 0}, {"bug": "quit"}]
    rechecks = [recheck(finding, mined(**p), tmp_path / str(n)) for n, p in enumerate(patches)]
    assert [item.verdict for item in rechecks] == ["present", "moved", "fixed", "inconclusive"]
    assert rechecks[1].moved_to.finding.actions == [3, 3, 3]


def test_a_recipe_that_now_crashes_is_not_called_fixed(tmp_path):
    options = {"code": [2, 3], "chance": 0}
    (finding,) = hunt_here(spec_for(faulty.Mined, options), tmp_path).findings
    result = recheck(finding, spec_for(faulty.Mined, options | {"chance": 0.5}), tmp_path / "new")
    assert result.verdict == "inconclusive"
    assert "ValueError" in result.doubt


def test_an_accepted_crash_is_not_found_again(tmp_path):
    spec = load_spec(spec_file(tmp_path, faulty.Mined))
    (crash,) = hunt_for_any(spec, tmp_path / "first").findings
    known = [load_finding(accept_finding(crash.file))]
    again = hunt_for_any(spec, tmp_path / "second", known=known)
    assert [finding.kind for finding in again.findings] == ["target"]


def test_the_soft_lock_example_finds_the_pit(tmp_path):
    spec = load_spec(ROOT / "examples/soft_lock.toml")
    (item,) = hunt_here(spec, tmp_path, "default", budget=10**6).evidence
    assert item.recordings[0].series["ways_out"][-1] == 0


def test_two_lines_that_read_the_same_are_two_findings_and_have_a_verdict_each(tmp_path):
    game = tmp_path / "game.py"
    source = """
from gymnasium.spaces import Discrete
class Game:
    action_space = Discrete(3)
    def reset(self, seed):
        return {}
    def step(self, action):
        if action == 1:
            raise KeyError
        if action == 2:
            raise KeyError
        return {}, 0.0, False
"""
    game.write_text(source)
    (tmp_path / "game.toml").write_text(
        'game = { python = "game.py:Game" }\ntarget = { unwanted = "done", steps = 4 }'
    )
    outcome = run_hunt(tmp_path / "game.toml", out=tmp_path / "out", findings=2, workers=1)
    assert sorted(finding.actions for finding in outcome.findings) == [[1], [2]]
    game.write_text("# Patched.\n" + source.replace("action == 1", "False"))
    rechecks = recheck_findings(tmp_path / "out", budget=4000, workers=1, out=tmp_path / "moved")
    verdicts = {item.finding.actions[0]: item.verdict for item in rechecks}
    assert verdicts == {1: "fixed", 2: "present"}


def test_a_hunt_that_is_stopped_in_a_wait_keeps_what_it_saw(tmp_path):
    """The stop comes while the hang is being played again."""
    spec = spec_for(faulty.Mined, {"bug": "sleep"}, timeout=1, unwanted=NEVER)

    def stop(progress):
        if progress.findings and not stops:
            stops.append(signal.raise_signal(signal.SIGINT))

    stops = []
    outcome = run_hunt(spec, out=tmp_path, workers=1, on_progress=stop)
    (item,) = outcome.evidence
    assert (outcome.stopped, item.finding.kind, item.finding.runs) == ("interrupted", "hang", 0)
    assert "Seen once" in outcome.report.read_text()
    assert all(run.fault for run in item.recordings)
