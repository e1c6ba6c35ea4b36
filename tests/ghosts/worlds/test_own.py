"""A user's own world, in Python and in a real Godot."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from breakplay import BreakplayError, load_match, run_ghosts, tune_agent
from tests.adapters.bridge_support import blocks, need
from tests.ghosts.builders import LADDER, QUAKE, ladder, match_of, needs_quake, walker
from tests.support import ROOT

ESCORT = f"{ROOT / 'examples/ghosts/escort.py'}:Escort"
WORLD = """\
import os
class World:
    ticks_per_second = {}
    def __init__(self, match): self.match = match
    def begin(self, ghosts, seed): pass
    def tick(self, ghosts): return {}
"""


def world(folder, returns, rate=4):
    (folder / "world.py").write_text(WORLD.format(rate, returns))
    return f"{folder / 'world.py'}:World"


def test_a_match_gives_each_pose_at_any_time():
    late = walker("bob", LADDER, 3, start=2, team="red")
    match = match_of([walker("ann", [(0, 0), (100, 0)], 3), late])
    assert list(match.at(1.25)) == ["ann"]
    assert match.at(1.25)["ann"].position == pytest.approx((12.51, 0, 0))
    assert match.at(2.5)["bob"][1:] == (True, 0, "red")
    assert match.at(-1) == match.at(4) == {}


def test_a_world_gets_the_ghosts_at_its_own_rate_and_its_scores_add_up(tmp_path):
    same = "abs(ghosts['ann'].position[0] - self.match.at(ghosts.time)['ann'].position[0]) < 1e-4"
    result = run_ghosts(ladder(10), world=world(tmp_path, f"0.5 * ({same})", 5), workers=1)
    assert (result.episodes, result.score, result.floor) == (25, 12.5, None)


@pytest.mark.parametrize(
    ("returns", "words"),
    [
        ("1 / 0", "at tick 1 (0.25 s): it raised ZeroDivisionError"),
        ("True", "tick must return None or a finite number, not True"),
        ("os.getpid()", "is not deterministic"),
    ],
)
def test_a_broken_world_is_named(tmp_path, returns, words):
    with pytest.raises(BreakplayError, match=re.escape(words)):
        run_ghosts(ladder(10), world=world(tmp_path, returns), workers=1)


def test_the_example_is_tuned_to_its_planted_best_and_the_docs_show_it(tmp_path):
    assert blocks("worlds.md", "python")[0].split("class ")[1].splitlines()[-1] in (
        ROOT / "examples/ghosts/escort.py"
    ).read_text(encoding="utf-8")
    slow = ladder(240)
    match = replace(slow, tracks=tuple(replace(t, position=t.position * 20) for t in slow.tracks))
    tuning = tune_agent(match, world=ESCORT, workers=1, out=tmp_path)
    assert json.loads((tmp_path / "agent.json").read_text())["parameters"] == {"leash": 300}
    assert tuning.held_out.verdict == "better"
    assert "scored" in tuning.report.read_text(encoding="utf-8")
    again = run_ghosts(match, agent=tmp_path / "agent.json", workers=1)
    assert again.digest == run_ghosts(match, world=ESCORT, parameters={"leash": 300.0}).digest


@needs_quake
def test_the_example_on_a_real_match():
    assert tune_agent(QUAKE / "dm4_duel", world=ESCORT).best.parameters == {"leash": 300}


def test_a_godot_project_records_matches_and_tunes_its_own_bot_on_them(tmp_path):
    need("godot4")
    folder = shutil.copytree(ROOT / "examples/godot4_world", tmp_path / "yard")
    shutil.copy(ROOT / "src/breakplay/clients/breakplay_recorder.gd", folder)
    flags = ["--headless", "--fixed-fps", "60", "--quit-after", "2700"]
    (folder / "luck.gd").write_text("extends Node\nfunc _init():\n\tseed(1)\n")
    (folder / "override.cfg").write_text('[autoload]\nLuck="res://luck.gd"\n')
    subprocess.run(["godot4", "--path", folder, *flags], check=True, env=_own_home(tmp_path))
    (folder / "override.cfg").unlink()
    match = load_match(folder / "matches" / "match-001")
    assert (match.players, match.bot_played) == (("Left", "Right"), True)
    assert 44 < match.seconds <= 45
    spec = folder / "turret.toml"
    tuning = tune_agent(match, world=spec, grid=3, runs=1, workers=1, out=tmp_path / "tuned")
    assert tuning.best.parameters == {"lead": 1}
    assert tuning.held_out.score > tuning.held_out.against.score


def _own_home(folder):
    return os.environ | {"HOME": str(folder)}
