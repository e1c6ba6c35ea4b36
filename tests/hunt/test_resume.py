"""Hunts that are killed, stopped or starved of disk, and go on."""

import json
import random
import resource
import shutil
import subprocess
import time
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.inline import InlinePool
from breakplay import BreakplayError, Trial, accept_finding, load_finding, load_spec, run_hunt
from breakplay.hunt.journal import codec, log, replaying
from breakplay.hunt.loop import Hunt
from breakplay.hunt.plan import Plan
from breakplay.play.faults import GameFault
from breakplay.search import STRATEGIES
from breakplay.search.protocol import Fault
from tests import planted
from tests.support import COMMAND, ROOT, Command, eventually, quick, run, spec_file, spec_for

KEYS = {"steps": 12, "kinds": ["door"], "search": {"shrink_runs": 200}}
FIXTURE = ROOT / "tests/fixtures/journal-v1"


class Killed(BaseException):
    pass


def findings(folder):
    return {file.name: file.read_text() for file in folder.glob("finding-*.json")}


def hunt(folder, spec=None, *, life=None, strategy="default", played=None, **more):
    """In this process. It dies after `life` calls, and what it has not written by then is lost."""

    class Mortal(InlinePool):
        calls = 0

        def take(self):
            self.calls += 1
            if self.calls == life:
                raise Killed
            if played is not None:
                played.append(self.calls)
            return super().take()

    folder.mkdir(exist_ok=True)
    spec = spec or spec_for(planted.Safe, {"bug": "raise"}, **KEYS)
    make = STRATEGIES.get(strategy, strategy)
    plan = Plan(spec, folder, "test", make, 0, 40_000, None, 3, 1, quarry="any")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(replaying, "_BLOCK_BYTES", 10_000)
        if life:
            patch.setattr(replaying.Journal, "close", replaying.Journal._stop_writing)
        try:
            return Hunt(replace(plan, journal=folder / "answers", **more)).run(Mortal)
        except Killed:
            return None


def hunt_through_kills(folder, lives, **more):
    kills, dice = 0, random.Random(0)
    while not (outcome := hunt(folder, life=dice.randrange(2, lives), **more)):
        kills += 1
        with (folder / "answers").open("ab") as file:
            file.write(dice.randbytes(dice.randrange(40)))  # A torn block.
    return outcome, kills


@pytest.mark.parametrize(
    "more",
    [
        {"strategy": "default"},
        {"strategy": "paper", "budget": 15_000},
        {"strategy": "random"},
        {"epoch": (200_000, 0), "findings": 4, "budget": 15_000},
        {"spec": spec_for(planted.Safe, **KEYS | {"kinds": []}), "budget": 15_000},
    ],
    ids=["default", "paper", "random", "epochs", "no kinds"],
)
def test_a_hunt_that_is_killed_again_and_again_ends_as_an_unbroken_one(tmp_path, more):
    unbroken = hunt(tmp_path / "a", **more)
    resumed, kills = hunt_through_kills(tmp_path / "b", 700, **more)
    assert kills >= 3
    assert findings(tmp_path / "b") == findings(tmp_path / "a") != {}
    assert (resumed.spent, resumed.stopped) == (unbroken.spent, unbroken.stopped)
    assert resumed.advice == unbroken.advice


def test_twenty_kills_at_random_moments(tmp_path):
    """Each comes a random number of runs after the last, or at a random time in the start."""
    played = tmp_path / "log"
    options = {"bug": "segfault", "log": str(played), "pause": 0.002}
    spec = spec_file(tmp_path, planted.Safe, options, **KEYS)
    unbroken = run_hunt(spec, out=tmp_path / "a", findings=3, workers=2)
    whole, dice = played.stat().st_size, random.Random(0)
    arguments = ["hunt", spec, "--findings", 3, "--workers", 1, "--out", "b", "--resume", "--json"]
    for kill in range(20):
        confirmed, due = (
            findings(tmp_path / "b"),
            played.stat().st_size + dice.random() * whole / 12,
        )
        doomed = Command(*arguments, cwd=tmp_path)
        if kill % 5:
            eventually(lambda: played.stat().st_size > due or doomed.process.poll() == 0)  # noqa: B023
        else:
            time.sleep(dice.random())
        doomed.process.kill()
        assert doomed.finish().status == -9, doomed.err
        assert confirmed.keys() <= findings(tmp_path / "b").keys()
    assert findings(tmp_path / "b")
    last = run(*arguments, cwd=tmp_path)
    assert json.loads(last.out)["spent"] == unbroken.spent
    assert findings(tmp_path / "b") == findings(tmp_path / "a")
    assert last.leaves_no_process()


def test_epochs_bound_the_journal(tmp_path):
    spec = spec_for(planted.Safe, unwanted="score > 1", steps=12)
    hunt(tmp_path / "one", spec)
    hunt(tmp_path / "many", spec, epoch=(500_000, 0))
    one, many = ((tmp_path / name / "answers").stat().st_size for name in ("one", "many"))
    checkpoint = codec.unpack(next(log.read_blocks(tmp_path / "many/answers")).tally)
    assert checkpoint["epoch"] > 10
    assert many < one / 3


def test_a_finished_hunt_is_not_played_again_and_keeps_its_marks(tmp_path):
    spec = load_spec(spec_file(tmp_path, planted.Safe, **KEYS))
    first, played = hunt(tmp_path / "out", spec, findings=2), []
    accept_finding(first.findings[0].file, "fine")
    before = findings(tmp_path / "out")
    first.findings[1].file.unlink()
    again = hunt(tmp_path / "out", spec, findings=2, played=played)
    assert (again.spent, len(played)) == (first.spent, 1)  # The first look.
    assert findings(tmp_path / "out") == before
    assert again.findings[0].accepted == "fine"


@pytest.mark.parametrize("less", [{"budget": 2000}, {"findings": 1}])
def test_larger_limits_end_as_if_they_had_been_there_from_the_start(tmp_path, less):
    unbroken = hunt(tmp_path / "a")
    assert len(hunt(tmp_path / "b", **less).findings) < 3
    assert hunt(tmp_path / "b").spent == unbroken.spent
    assert findings(tmp_path / "b") == findings(tmp_path / "a")


def test_a_game_that_ignores_its_seed_keeps_its_findings(tmp_path):
    spec = spec_for(planted.Safe, {"seeded": False}, **KEYS)
    hunt(tmp_path, spec, findings=1, budget=10**6)
    first = findings(tmp_path)
    outcome, _ = hunt_through_kills(tmp_path, 700, spec=spec, findings=2, budget=10**6)
    assert first.items() < findings(tmp_path).items()
    assert not any("new search" in note for note in outcome.advice)


def test_a_strategy_that_does_not_repeat_keeps_its_findings_and_its_count(tmp_path):
    class Wayward:
        def __init__(self, problem):
            self.controls, self.rng, self.asked = problem.controls, np.random.default_rng(), []

        def ask(self, count):
            self.asked.append(self.controls.sample(self.rng, 12))
            return [Trial(0, self.asked[-1])]

        def tell(self, result):
            inputs = self.asked.pop(0)
            return inputs if result.hit else None

    spec = spec_for(planted.Safe, **KEYS)
    before = hunt(tmp_path, spec, strategy=Wayward, findings=1, budget=10**6)
    first = findings(tmp_path)
    after = hunt(tmp_path, spec, strategy=Wayward, findings=2, budget=10**6)
    assert first.items() < findings(tmp_path).items()
    assert {finding.group["door"] for finding in after.findings} == {"front", "back"}
    assert load_finding(tmp_path / "finding-2.json").found_at_step > before.steps
    assert "began a new search" in after.advice[0]


def test_time_counts_across_resumes(tmp_path):
    spec = spec_for(planted.Safe, **KEYS | {"kinds": [], "unwanted": "score > 1"})

    def timed(seconds):
        plan = Plan(spec, tmp_path, "", STRATEGIES["default"], 0, 2**62, seconds, 2, 1)
        return Hunt(replace(plan, journal=tmp_path / "answers")).run(InlinePool)

    first, same, longer = timed(0.5), timed(0.5), timed(2)
    assert first.stopped == same.stopped == longer.stopped == "time"
    assert first.last.runs == same.last.runs <= longer.last.runs


def test_a_full_disk_is_explained_and_costs_nothing(tmp_path):
    spec = spec_file(tmp_path, planted.Safe, **KEYS)
    run_hunt(spec, out=tmp_path / "a", findings=2, workers=1)
    room = (tmp_path / "a/journal/answers").stat().st_size // 2
    full = subprocess.run(
        [*COMMAND, "hunt", spec, "--findings", "2", "--workers", "1", "--out", tmp_path / "b"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    assert full.returncode == 2
    assert "Make room, and go on with --resume" in full.stderr
    assert "Traceback" not in full.stderr
    run_hunt(spec, out=tmp_path / "b", resume=True, workers=1)
    assert findings(tmp_path / "b") == findings(tmp_path / "a")


def test_two_hunts_cannot_share_a_folder_and_the_lock_dies_with_its_hunt(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    spec = spec_file(tmp_path, planted.Safe, unwanted="score > 1")
    first = Command("hunt", spec, "--seed", 5, "--time", "1h", "--workers", 1, cwd=tmp_path)
    try:
        assert eventually((tmp_path / "hunts/test-1/journal/answers").exists)
        for resume in (False, True):
            with pytest.raises(BreakplayError, match="Another hunt is running"):
                run_hunt(spec, out="hunts/test-1", resume=resume)
    finally:
        first.process.kill()
        first.finish()
    with pytest.raises(BreakplayError, match=r"earlier hunt\. Go on with it by --resume"):
        run_hunt(spec, out="hunts/test-1")
    with pytest.raises(BreakplayError, match="--seed was 5, and is now 6"):
        run_hunt(spec, resume=True, seed=6)
    outcome = run_hunt(spec, resume=True, budget=500, workers=1)
    assert (str(outcome.folder), outcome.seed, outcome.stopped) == ("hunts/test-1", 5, "budget")
    changed = spec_file(tmp_path, planted.Safe, unwanted="score > 2", watch={"a": "front"})
    with pytest.raises(BreakplayError) as refusal:
        run_hunt(changed, resume=True)
    assert '[target] unwanted was "score > 1", and is now "score > 2"' in str(refusal.value)
    assert '[watch] a was not set, and is now "front"' in str(refusal.value)


def test_a_journal_of_version_1_is_resumed(tmp_path):
    shutil.copytree(FIXTURE, tmp_path / "project")
    folder = tmp_path / "project/out"
    before = findings(folder)
    outcome = run_hunt(tmp_path / "project/safe.toml", out=folder, resume=True, workers=1)
    assert sorted(finding.kind for finding in outcome.findings) == ["crash", "target"]
    assert findings(folder).keys() == before.keys()
    (folder / "journal/plan.json").write_text('{"version": 2}')
    with pytest.raises(BreakplayError, match=r"version 2.*Upgrade"):
        run_hunt(tmp_path / "project/safe.toml", out=folder, resume=True)


plain = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
nested = st.recursive(
    plain | st.binary() | st.builds(Fault, st.just("crash"), st.text(), line=st.integers()),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(plain, inner),
    max_leaves=8,
)


@quick
@given(nested)
def test_answers_come_back_as_they_were(value):
    assert repr(codec.unpack(codec.pack(value))) == repr(value)


def test_a_fault_comes_back_as_an_error():
    fault = Fault("hang", "timeout", step=3)
    assert codec.unpack(codec.pack(GameFault(fault))).fault == fault


def test_damage_anywhere_leaves_the_blocks_before_it(tmp_path):
    path = tmp_path / "answers"
    appender = log.Appender(path, log.begin(path, b"0"))
    for number in range(1, 4):
        appender.add(number, b"data" * number)
        appender.write(b"%d" % number, durably=False)
    appender.close()
    whole, blocks = path.read_bytes(), list(log.read_blocks(path))
    assert [block.records() for block in blocks[1:]] == [[(n, b"data" * n)] for n in (1, 2, 3)]
    for at in range(blocks[0].start, len(whole)):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x80]) + whole[at + 1 :]):
            path.write_bytes(damaged)
            assert list(log.read_blocks(path)) == [block for block in blocks if block.stop <= at]
