"""The command line, run as a user runs it."""

import json
import re
import shutil
import subprocess
import sys
import time

import psutil
import pytest
from PIL import Image

from breakplay.cli import commands
from tests.support import ROOT, Command, eventually, run, spec_file

V1 = ROOT / "tests/fixtures/finding-v1.json"


def test_json_is_all_that_a_chatty_game_leaves_on_standard_output(tmp_path):
    spec = spec_file(tmp_path, "ChattyLock")
    hunt = run("hunt", spec, "--json", "--fail-on-finding", "--out", "out", cwd=tmp_path)
    summary = json.loads(hunt.out)
    assert (hunt.status, summary["stopped"]) == (1, "findings")
    assert "chatter" not in hunt.out + hunt.err
    (finding,) = summary["findings"]
    stored = json.loads((tmp_path / "out/finding-1.json").read_text())
    for key in ("kind", "group", "actions", "hits", "runs", "found_at_step"):
        assert finding[key] == stored[key]
    assert finding["found_at_step"] < summary["steps"] == sum(summary["spent"].values())
    assert hunt.leaves_no_process()
    replay = run("replay", finding["file"], "--json", "--runs", 5, "--workers", 1, cwd=tmp_path)
    assert json.loads(replay.out)["runs"] == 5


def test_the_example_is_hunted_and_replayed(tmp_path):
    hunt = run("hunt", ROOT / "examples/locked_door.toml", cwd=tmp_path)
    assert hunt.status == 0, hunt.err
    assert re.search(r"Confirmed: x > 21 in \d+ of \d+ runs \(at least 80%\); random", hunt.out)
    assert hunt.out.endswith("Report: hunts/locked_door-1/report.html\n")
    assert "data:image/" in (tmp_path / "hunts/locked_door-1/report.html").read_text()
    finding = "hunts/locked_door-1/finding-1.json"
    replay = run("replay", finding, "--gif", "door.gif", "--out", "pages", cwd=tmp_path)
    assert replay.status == 0, replay.err
    assert re.search(r"Today it hits in \d+ of 100 runs", replay.out)
    assert (tmp_path / "pages/finding-1-replay.html").exists()
    with Image.open(tmp_path / "door.gif") as animation:
        assert animation.n_frames > 5


def test_an_empty_hunt_exits_0_with_advice(tmp_path):
    spec = spec_file(tmp_path, unwanted="pins > 3", near="4 - pins")
    hunt = run("hunt", spec, "--budget", "5k", "--workers", 1, "--fail-on-finding", cwd=tmp_path)
    assert hunt.status == 0
    for words in ("does not show that no exploit exists", "fell to 1", "Try a larger --budget"):
        assert words in hunt.out
    assert (tmp_path / "hunts/test-1/report.html").exists()


def test_the_manuals_strategy_runs_from_a_start(tmp_path):
    manual = (ROOT / "docs/hunting.md").read_text(encoding="utf-8")
    (source,) = re.findall(r"```python\n(# climb\.py.*?)```", manual, re.DOTALL)
    (tmp_path / "climb.py").write_text(source + 'print("chatter")\n')
    (tmp_path / "start.json").write_text('["C", "A", "B"]')
    flags = ["--strategy", "climb.py:Climb", "--start", "start.json", "--workers", 1, "--json"]
    hunt = run("hunt", spec_file(tmp_path, options={"slip": 0}), *flags, cwd=tmp_path)
    assert json.loads(hunt.out)["findings"][0]["actions"] == [2, 0, 1]


def test_ctrl_c_keeps_the_findings_and_writes_the_report(tmp_path):
    spec = spec_file(tmp_path, "Doors", unwanted="out", kinds=["route"])
    flags = ["--findings", 3, "--time", "1h", "--out", "out", "--json"]
    hunt = Command("hunt", spec, *flags, cwd=tmp_path)
    found = eventually((tmp_path / "out/finding-1.json").exists)
    progress = hunt.process.stderr.readline()
    hunt.press_ctrl_c()
    summary = json.loads(hunt.finish().out)
    assert found
    assert re.search(r"steps, [\d,]+/s, nearest .*, findings \d", progress)
    assert (hunt.status, summary["stopped"]) == (0, "interrupted")
    assert summary["findings"][0]["group"]["route"] in (tmp_path / "out/report.html").read_text()
    assert "Traceback" not in hunt.err
    assert hunt.leaves_no_process()


def test_ctrl_c_while_the_workers_start_shows_no_traceback(tmp_path):
    spec = spec_file(tmp_path, unwanted="pins > 3")
    hunt = Command("hunt", spec, "--time", "1h", "--workers", 3, "--json", cwd=tmp_path)
    starting = eventually(lambda: len(psutil.Process(hunt.process.pid).children()) > 3)
    time.sleep(0.1)  # Far enough for Python to handle signals, and not yet at the game.
    hunt.press_ctrl_c()
    assert json.loads(hunt.finish().out)["stopped"] == "interrupted"
    assert starting
    assert "Traceback" not in hunt.err
    assert hunt.leaves_no_process()


def test_a_reader_that_leaves_early_costs_nothing(tmp_path):
    hunt = Command("hunt", spec_file(tmp_path), "--workers", 1, cwd=tmp_path)
    hunt.process.stdout.close()
    assert "Error" not in hunt.finish().err
    assert (hunt.status, (tmp_path / "hunts/test-1/report.html").exists()) == (0, True)


def test_a_killed_hunt_leaves_no_process_even_in_a_stuck_game(tmp_path):
    log = tmp_path / "log"
    spec = spec_file(tmp_path, "FaultyLock", {"fault": "hang", "after": 2, "log": str(log)})
    hunt = Command("hunt", spec, "--workers", 1, cwd=tmp_path)
    stuck = eventually(lambda: log.exists() and "." in log.read_text())
    hunt.process.kill()
    assert stuck
    assert hunt.finish().leaves_no_process()


def test_a_script_without_a_main_guard_is_told_to_add_one(tmp_path):
    spec_file(tmp_path)
    (tmp_path / "script.py").write_text('import breakplay\nbreakplay.run_hunt("test.toml")\n')
    script = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True)
    assert b'under if __name__ == "__main__":' in script.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("hunt", "requires an argument"),
        ("hnut test.toml", 'Did you mean "hunt"?'),
        ("hunt tset.toml", 'Did you mean "test.toml"?'),
        ("hunt test.toml --worker 2", "--workers"),
        ("hunt test.toml --seed x", "--seed"),
        ("hunt test.toml --budget lots", "such as 50000"),
        ("hunt test.toml --workers 1", 'the game has no value "pin". Did you mean "pins"?'),
        ("hunt finding-v1.json", "not a spec"),
        ("replay test.toml", "not a finding"),
        ("replay .", "Name one finding, such as finding-v1.json"),
        ("replay finding-v1.json --runs 0", "runs must be"),
    ],
)
def test_bad_input_exits_2_with_one_message(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    spec_file(tmp_path, near="pin")
    shutil.copy(V1, tmp_path)
    assert commands.run([*arguments.split(), "--json"]) == 2
    out, err = capsys.readouterr()
    assert message in json.loads(out)["error"]
    assert message in err
    assert not (tmp_path / "hunts").exists()
