"""Every command on a `command` spec, starting from the docs."""

import json
import shutil
import sys

import pytest

from breakplay import check_spec, init_spec, load_finding, load_spec, replay_finding
from breakplay.exploits.findings.project import spec_of
from tests.adapters.bridge_support import blocks, found_shrunk_and_fixed, replace_in
from tests.support import ROOT, run

PYTHON = json.dumps(sys.executable)


@pytest.fixture
def race(tmp_path):
    (tmp_path / "race.py").write_text(blocks("bridge.md", "python")[0])
    (tmp_path / "race.toml").write_text(blocks("bridge.md", "toml")[0].replace('"python3"', PYTHON))
    return tmp_path / "race.toml"


def test_the_client_in_the_docs_is_short_and_conforms(race):
    assert len([line for line in blocks("bridge.md", "python")[0].splitlines() if line]) <= 30
    assert check_spec(race, time=240).problems == []


def test_init_writes_a_spec_that_is_hunted_and_a_moved_finding_replays(race, monkeypatch):
    monkeypatch.chdir(race.parent)
    starter = init_spec([sys.executable, "race.py"], out="specs/first.toml", steps=20)
    assert starter.actions[1:] == ["0 rest", "1 walk", "2 leap"] and "x" in starter.values
    assert load_spec(starter.file).game.command[1] == "../race.py"

    hunt = run("hunt", race, "--workers", 1, "--out", "a/b/c", "--json", cwd=race.parent)
    (found,) = json.loads(hunt.out)["findings"]
    moved = shutil.copy(race.parent / found["file"], race.parent / "specs")
    assert spec_of(load_finding(moved)).folder == race.parent
    assert replay_finding(moved, workers=1).rate.hits >= 70


def test_the_kitchens_fault_is_found_shrunk_and_fixed(tmp_path):
    shutil.copytree(ROOT / "examples/bridge", tmp_path, dirs_exist_ok=True)
    replace_in(tmp_path / "kitchen.toml", '"python3"', PYTHON)
    fix = 'if game["oven"]:', 'if game["oven"] and ACTIONS[action] != "cancel":'
    finding = found_shrunk_and_fixed(
        tmp_path / "kitchen.toml",
        lambda: replace_in(tmp_path / "kitchen.py", *fix),
        seed=1,
        shrink_runs=300,
    )
    assert 4 in finding.actions  # "cancel"


@pytest.mark.parametrize(("act", "kind", "timeout"), [("exit", "crash", 60), ("hang", "hang", 0.5)])
def test_a_crash_or_hang_is_a_finding_and_no_process_is_left(tmp_path, act, kind, timeout):
    shutil.copy(ROOT / "tests/adapters/bridge_client.py", tmp_path)
    spec = tmp_path / "counter.toml"
    spec.write_text(
        f'[game]\ncommand = [{PYTHON}, "-S", "bridge_client.py"]\ntimeout = {timeout}\n'
        f'options = {{ at = 1, act = "{act}", child = true, socket = true }}\n'
        '[target]\nunwanted = "x > 9"\nsteps = 3\n'
    )
    hunt = run("hunt", spec, "--workers", 1, "--budget", 150, "--out", "o", "--json", cwd=tmp_path)
    (found,) = json.loads(hunt.out)["findings"]
    assert (found["kind"], found["actions"]) == (kind, [1])
    assert hunt.leaves_no_process()
    assert [problem.code for problem in check_spec(spec, time=240).problems] == [kind]

    replace_in(spec, "at = 1", "at = 99")
    replace_in(spec, f"timeout = {timeout}", "timeout = 60")
    recheck = run("recheck", "o", "--spec", spec, "--workers", 1, "--json", cwd=tmp_path)
    assert [found["verdict"] for found in json.loads(recheck.out)["findings"]] == ["fixed"]
    assert recheck.leaves_no_process()
