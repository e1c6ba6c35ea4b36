"""Each question of the check has a broken game that trips it, and sound games pass."""

import json
import os

import pytest

from breakplay import BreakplayError, check_spec
from breakplay.spec import spec_from_tables
from tests.checks import broken
from tests.support import PATIENCE, ROOT, run, spec_file, spec_for

TARGET = {"unwanted": "x > 1000", "near": "-x", "steps": 30}


def checked(game, options=None, time=PATIENCE, **keys):
    return check_spec(spec_for(game, options, **TARGET | keys), time=time)


def only(remarks, code):
    assert [remark.code for remark in remarks] == [code], remarks
    return remarks[0].message


@pytest.mark.parametrize("game", [broken.Walk, broken.Saves])
def test_a_sound_game_gets_no_remark(inline, game):
    checkup = checked(game)
    assert (checkup.ok, checkup.problems, checkup.notes) == (True, [], [])
    assert any("Restore equals" in line for line in checkup.passed) == (game is broken.Saves)


@pytest.mark.parametrize(
    ("game", "keys", "code", "seen"),
    [
        (broken.Unseeded, {}, "not-repeatable", "at step 1, x is "),
        (broken.DivergesLate, {"steps": 200}, "not-repeatable", "at step 180, x is "),
        (broken.DivergesLate, {"steps": 200, "abandon": "step == 5"}, "not-repeatable", "step 180"),
        (broken.DivergesInAnArray, {}, "not-repeatable", "at step 9, obs['pose'][2] is 0."),
        (broken.ReportsTheTime, {"near": "now"}, "not-repeatable", "at step 0, now is "),
        (broken.ReportsNoise, {}, "not-repeatable", "Only wind differed"),
        (broken.FixedSeed, {}, "seed-ignored", "FixedSeed.random is in the same state"),
        (broken.FixedSeedEnv, {}, "seed-ignored", "FixedSeedEnv._np_random"),
        (broken.FixesTheGlobalSeed, {}, "seed-ignored", "numpy.random"),
        (broken.UsesTheGlobalGenerator, {}, "global-random", "at step 1, x is "),
        (broken.SeedsOnce, {}, "state-leak", "at step 1, x is "),
        (broken.KeepsItsFirstLevel, {}, "state-leak", "at step 1, x is "),
        (broken.ForgetsTheGenerator, {}, "restore-differs", "restored at step 7, at step 8, x"),
        (broken.ForgetsALateBonus, {"steps": 200}, "restore-differs", "at step 151, x"),
        (broken.SavingDraws, {}, "restore-differs", "Saving changes play"),
        (broken.SavesInItself, {}, "restore-fails", "IndexError"),
        (broken.DrawingDraws, {}, "render-differs", "at step 1, x is "),
        (broken.NanReward, {}, "contract", "at step 4, the reward must be a finite number"),
        (broken.OffersIllegalActions, {}, "contract", "[7] are not all actions"),
        (broken.EndsAtOnce, {}, "ends-at-once", "the game was done"),
        (broken.Walk, {"abandon": "wall > 0"}, "ends-at-once", "abandon held"),
        (broken.Walk, {"near": "wal"}, "unknown-name", 'Did you mean "wall"?'),
        (broken.Walk, {"near": "x[0]"}, "bad-expression", "[target] near: at step 0"),
        (broken.Walk, {"near": "wall"}, "near-constant", "was always 5"),
        (broken.Awkward, {"near": "picture[99, 0, 0]"}, "no-value", "near never had a value"),
        (broken.Awkward, {"unwanted": "dict['two'] > 1"}, "no-value", "neither true nor false"),
        (broken.Walk, {"unwanted": "x < 1000"}, "holds-at-start", "in 100 of 100 runs"),
        (broken.Walk, {"unwanted": "step > 3"}, "too-easy", "as early as step 4"),
        (broken.Fails, {"options": {"how": "raise"}}, "crash", "at step 12 of random inputs"),
    ],
)
def test_a_fault_is_a_problem_that_says_what_was_seen(inline, game, keys, code, seen):
    checkup = checked(game, **keys)
    assert seen in only(checkup.problems, code)
    assert not checkup.ok


@pytest.mark.parametrize(
    ("game", "keys", "code"),
    [
        (broken.Quiet, {}, "no-noise"),
        (broken.Deaf, {}, "no-effect"),
        (broken.CannotDraw, {}, "no-pictures"),
        (broken.Walk, {"unwanted": "x > 15"}, "random-hits"),
        (broken.Awkward, {"watch": {"ghost": "dict['two']"}}, "no-value"),
        (broken.Fails, {"options": {"how": "raise"}, "abandon": "step == 5"}, "fails-later"),
    ],
)
def test_what_may_be_meant_is_only_a_note(inline, game, keys, code):
    checkup = checked(game, **keys)
    assert only(checkup.notes, code)
    assert checkup.ok, checkup.problems


@pytest.mark.parametrize(
    ("game", "code", "seen"),
    [
        (broken.KeepsItsRecord, "state-leak", "at step 0, record is "),
        (broken.FollowsHashOrder, "hash-order", "at step 21, x is "),
        (broken.FollowsItsProcess, "process-differs", "at step 1, x is "),
    ],
)
def test_fresh_processes_tell_the_cause(game, code, seen):
    before = os.environ.get("PYTHONHASHSEED")
    assert seen in only(checked(game).problems, code)
    assert os.environ.get("PYTHONHASHSEED") == before


def test_addresses_and_the_order_of_sets_are_no_difference(tmp_path):
    done = run("check", spec_file(tmp_path, broken.Awkward, **TARGET), "--json", cwd=tmp_path)
    result = json.loads(done.out)
    assert (done.status, result["ok"], result["problems"]) == (0, True, [])
    assert result["speed"]["budget_seconds"] > 0


@pytest.mark.parametrize(
    ("how", "timeout", "code", "seen"),
    [("segfault", 60, "crash", "SIGSEGV"), ("hang", 2, "hang", "2 s")],
)
def test_a_game_that_dies_or_hangs_is_a_problem(tmp_path, how, timeout, code, seen):
    spec = spec_file(tmp_path, broken.Fails, {"how": how}, timeout=timeout, **TARGET)
    done = run("check", spec, "--json", cwd=tmp_path)
    (problem,) = json.loads(done.out)["problems"]
    assert (done.status, problem["code"]) == (1, code)
    assert seen in problem["message"]
    assert "last words" in problem["message"]
    assert "Traceback" not in done.err
    assert done.leaves_no_process()


def test_a_game_that_does_not_start_is_a_problem_and_a_bad_spec_is_bad_input(tmp_path):
    (tmp_path / "a.toml").write_text(
        'game.python = "gone.py:make"\ntarget = { unwanted = "done", steps = 5 }'
    )
    done = run("check", "a.toml", cwd=tmp_path)
    assert done.status == 1
    assert "PROBLEM  no-start: a.toml, [game] python: there is no file" in done.out
    done = run("check", "b.toml", "--json", cwd=tmp_path)
    assert (done.status, list(json.loads(done.out))) == (2, ["error"])


def test_a_slow_game_gets_shorter_runs_and_an_estimate(inline):
    spec = spec_for(broken.Slow, {"seconds": 0.002}, **TARGET | {"steps": 100_000})
    checkup = check_spec(spec, time=2, budget=10**8, workers=2)
    assert {note.code for note in checkup.notes} >= {"short-runs", "slow"}
    assert checkup.speed.budget_seconds >= 10**8 * 0.002 / 2
    assert checkup.steps < 2000


def test_a_game_too_slow_to_check_is_not_called_fit():
    checkup = checked(broken.Slow, {"seconds": 30}, time=0.5)
    assert "raise --time" in only(checkup.problems, "unfinished")


def test_steps_are_counted_truly(inline, tmp_path):
    checkup = check_spec(spec_for("SavingLock", {"log": str(tmp_path / "log")}), time=PATIENCE)
    assert checkup.steps == (tmp_path / "log").read_text().count(".")


@pytest.mark.parametrize("arguments", [{"time": 0}, {"budget": 0}, {"workers": 0}])
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(BreakplayError, match=next(iter(arguments))):
        check_spec(spec_for(), **arguments)


@pytest.mark.parametrize(
    "example",
    sorted([*ROOT.glob("examples/*.toml"), *ROOT.glob("examples/pettingzoo/*.toml")]),
    ids=lambda path: path.stem,
)
def test_the_examples_pass(inline, example):
    # In this process nothing cuts a check short: less time only means fewer runs.
    assert check_spec(example, time=2).problems == []


@pytest.mark.parametrize("game", [{"atari": "pong"}, {"gymnasium": "Taxi-v4"}])
def test_other_peoples_games_pass(inline, game):
    tables = {"game": game, "target": {"unwanted": "score > 100", "steps": 50}}
    assert check_spec(spec_from_tables(tables, "a.toml", ROOT), time=2).problems == []
