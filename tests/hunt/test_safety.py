"""What a finding may start, which game it plays, and which files a hunt may touch."""

import json
import shutil
import sys
import time
import tracemalloc
from xml.etree import ElementTree

import numpy as np
import pytest
from gymnasium import spaces

from benchmarks.inline import InlinePool
from breakplay import BreakplayError, accept_finding, load_finding, recheck_findings, run_hunt
from breakplay.findings.project import spec_of
from breakplay.hunt import epoch
from breakplay.hunt.loop import Hunt
from breakplay.hunt.plan import Plan
from breakplay.search import STRATEGIES
from tests.support import run, spec_file, spec_for

GAME = """
from gymnasium.spaces import Discrete
from pathlib import Path
from rules import PAYING

class Till:
    action_space, action_names = Discrete(3), ("wait", "sell", "refund")

    def reset(self, seed):
        self.gold, self.most = 0, int(Path(__file__).with_name("most.txt").read_text())
        return {"gold": 0}

    def step(self, action):
        self.gold = min(self.gold + (action in PAYING), self.most)
        return {"gold": self.gold}, 0.0, False
"""
SPEC = '[game]\npython = "till.py:Till"\n[target]\nunwanted = "gold >= 12"\nsteps = 16\n'
QUICK = {"workers": 1, "budget": 20_000}


def make_game(folder, paying="[1]", most=99, spec=SPEC):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "till.py").write_text(GAME)
    (folder / "rules.py").write_text(f"PAYING = {paying}\n")
    (folder / "most.txt").write_text(str(most))
    if spec:
        (folder / "till.toml").write_text(spec)
    shutil.rmtree(folder / "__pycache__", ignore_errors=True)
    return folder / "till.toml"


@pytest.fixture(scope="module")
def hunted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hunted")
    run_hunt(make_game(folder), out=folder / "hunts/till-1", **QUICK)
    (folder / "findings").mkdir()
    shutil.copy(folder / "hunts/till-1/finding-1.json", folder / "findings")
    return folder


@pytest.fixture
def repo(hunted, tmp_path, monkeypatch):
    folder = shutil.copytree(hunted, tmp_path / "repo")
    (folder / ".git").mkdir()
    monkeypatch.chdir(folder)
    return folder


def edit(file, **game):
    document = json.loads(file.read_text())
    document["spec"]["game"] = game
    file.write_text(json.dumps(document))


def test_a_moved_finding_plays_the_repositorys_game_and_says_so(repo):
    make_game(repo.parent, paying="[]")
    done = run("recheck", "findings", "--workers", 1, cwd=repo)
    assert (done.status, "present" in done.out, "(till.py)" in done.out) == (1, True, True)


def test_the_game_is_found_anywhere_in_the_repository_and_nowhere_else(repo):
    make_game(repo.parent, paying="[]")
    finding = load_finding(repo / "findings/finding-1.json")
    for name in ("till.py", "till.toml"):
        (repo / name).unlink()
    with pytest.raises(BreakplayError, match=r"till\.py, is not in this repository"):
        spec_of(finding)
    assert make_game(repo / "games/till").parent == spec_of(finding).folder


@pytest.mark.parametrize("kind", ["command", "python"])
def test_a_strangers_program_is_shown_and_not_run(repo, kind):
    command = [sys.executable, "-c", "open('ran', 'w')"]
    game = {"python": "subprocess:run", "options": {"args": command}}
    edit(repo / "findings/finding-1.json", **game if kind == "python" else {"command": command})
    for arguments in (["recheck", "findings"], ["replay", "findings/finding-1.json"]):
        done = run(*arguments, cwd=repo)
        assert (done.status, "no spec in the project" in done.err) == (2, True)
        assert "open(" in done.err
    assert not (repo / "ran").exists()


def test_a_command_that_a_spec_names_may_run(repo):
    edit(repo / "findings/finding-1.json", command=["./till"])
    (repo / "build").mkdir()
    (repo / "build/a.toml").write_text(
        SPEC.replace('python = "till.py:Till"', 'command=["./till"]')
    )
    assert spec_of(load_finding("findings/finding-1.json")).folder == repo / "build"


def test_junit_is_written_on_errors_and_holds_no_absolute_path(repo):
    (repo / "till.py").write_text("open(__file__ + '.missing')")
    with pytest.raises(BreakplayError):
        recheck_findings(repo / "findings", junit="out.xml", workers=1)
    (error,) = ElementTree.parse("out.xml").iter("error")
    assert "till.py.missing" in error.get("message")
    assert str(repo) not in (repo / "out.xml").read_text()


def test_a_game_that_now_crashes_fails_the_gate(repo):
    (repo / "till.py").write_text(GAME.replace("min(", "mni("))
    done = run("recheck", "findings", "--workers", 1, "--junit", "out.xml", cwd=repo)
    assert (done.status, "inconclusive" in done.out) == (1, True)
    assert len(list(ElementTree.parse("out.xml").iter("failure"))) == 1


def test_an_accepted_finding_hides_no_other_way(repo):
    accept_finding("findings/finding-1.json")
    assert not run_hunt("till.toml", **QUICK).findings
    (finding,) = run_hunt(make_game(repo, paying="[1, 2]"), **QUICK).findings
    assert finding.actions == [2] * 12


@pytest.mark.parametrize("broken", [{"paying": "[]"}, {"most": 5}])
def test_a_resumed_hunt_speaks_of_todays_game(tmp_path, broken):
    def hunt(**game):
        return run_hunt(make_game(tmp_path, **game), out=tmp_path / "out", resume=True, **QUICK)

    first, again = hunt(**broken), hunt(**broken)
    assert (first.findings, again.steps, again.inconclusive) == ([], first.steps, None)
    assert len(hunt().findings) == 1
    fixed = hunt(**broken)
    assert (fixed.findings, "began again" in fixed.advice[0]) == ([], True)
    (kept,) = (tmp_path / "out").rglob("finding-*.json")
    assert spec_of(load_finding(kept)).folder == tmp_path


def test_a_hunt_that_never_played_fails_the_gate(repo):
    done = run("hunt", "till.toml", "--fail-on-finding", "--time", "0.001s", cwd=repo)
    assert (done.status, "before it played" in done.out + done.err) == (1, True)


@pytest.mark.parametrize("name", ["journal/answers", "journal/lock", "journal", "report.html"])
@pytest.mark.parametrize("resume", [False, True])
def test_a_hunt_leaves_the_users_own_files(repo, name, resume):
    own = repo / "mine" / name
    own.parent.mkdir(parents=True)
    own.write_text("mine")
    with pytest.raises(BreakplayError, match="another --out"):
        run_hunt("till.toml", out="mine", resume=resume, **QUICK)
    assert own.read_text() == "mine"


class Cards:
    action_space = spaces.Discrete(6)

    def __init__(self, pause):
        self.pause = pause

    def reset(self, seed):
        self.hand = list(range(6))
        return {"score": 0}

    def legal_actions(self):
        return self.hand

    def step(self, action):
        time.sleep(self.pause)
        self.hand.remove(action)
        return {"first": self.hand[0]}, 0.0, False


@pytest.mark.parametrize("seconds", [3, 5])
def test_a_crash_that_is_cut_short_still_has_playable_actions(tmp_path, seconds):
    spec = spec_file(tmp_path, Cards, {"pause": 0.03})
    outcome = run_hunt(spec, out=tmp_path / "out", time=seconds, workers=1)
    assert all(sorted(finding.actions) == list(range(6)) for finding in outcome.findings)


class Wide:
    action_space = spaces.Discrete(2)

    def __init__(self, noise):
        self.noise = noise

    def reset(self, seed):
        self.x, self.rng, self.tiles = 0, np.random.default_rng(seed), np.zeros(1000)
        return {"x": 0, "tiles": self.tiles}

    def step(self, action):
        self.x += action
        return {"x": self.x, "tiles": self.rng.random(1000) if self.noise else self.tiles}, 0, False


def test_telling_long_wide_runs_apart_takes_little_memory(tmp_path):
    spec = spec_for(
        Wide, {"noise": False}, unwanted="x >= 1500", steps=1600, search={"shrink_runs": 0}
    )
    plan = Plan(
        spec, tmp_path, "", STRATEGIES["default"], 0, 200_000, None, 2, 1, illustrated=False
    )
    tracemalloc.start()
    try:
        assert len(Hunt(plan).run(InlinePool).findings) == 1
        assert tracemalloc.get_traced_memory()[1] < 100 << 20
    finally:
        tracemalloc.stop()


def test_noise_does_not_fill_the_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(epoch, "_JOURNAL_BYTES", 1 << 20)
    spec = spec_for(Wide, {"noise": True}, unwanted="x < 0", steps=20)
    plan = Plan(
        spec, tmp_path, "", STRATEGIES["default"], 0, 5000, None, 1, 1, journal=tmp_path / "j"
    )
    assert Hunt(plan).run(InlinePool).steps > 4900
    assert (tmp_path / "j").stat().st_size < 2 << 20
