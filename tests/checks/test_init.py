import json
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from breakplay import BreakplayError, check_spec, init_spec, load_spec
from breakplay.checks import starter
from breakplay.checks.naming import identify
from tests import games
from tests.checks import broken
from tests.support import ROOT, hunt_here, quick, run


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(starter, "_RUNS", 10)
    return tmp_path


@pytest.mark.parametrize(
    ("game", "listed"),
    [
        ("CartPole-v1", "obs[3]"),
        ("Pendulum-v1", "from -2"),
        ("pong", "a list of 128"),
        ("soccer", "ball_x"),
        ("tanks", "enemy_distance"),
        (f"{games.FILE}:Cards", "14 ace"),
        (f"{broken.__file__}:Awkward", "an array of 64x64x3"),
        (f"{ROOT}/examples/pettingzoo/bazaar.py:Bazaar", "scores['rival']"),
    ],
)
def test_the_spec_lists_the_game_passes_the_check_and_hunts(inline, here, game, listed):
    file = init_spec(game, out="specs/a.toml", steps=40).file
    assert listed in file.read_text("utf-8")
    assert check_spec(file, time=1).problems == []
    assert hunt_here(load_spec(file), here / "out", "default", budget=500).error is None


def test_the_commented_keys_work_too(inline, here):
    file = init_spec(f"{broken.__file__}:Walk").file
    lines = file.read_text().splitlines()
    file.write_text("\n".join(line.removeprefix("# ") if " = " in line else line for line in lines))
    assert load_spec(file).target.near == "-x"
    assert check_spec(file).ok


def test_hostile_names_stay_text(inline, here):
    written = init_spec(f"{broken.__file__}:Hostile", out="a.toml")
    text = written.file.read_text("utf-8")
    assert all(line.isprintable() for line in text.split("\n"))
    tables = tomllib.loads(text)
    assert (list(tables["game"]), tables["watch"], tables["target"]["steps"]) == (
        ["python"],
        {},
        100,
    )
    assert check_spec(written.file, time=2).ok
    assert "cannot read this name" in written.values["class"]


@quick
@given(st.dictionaries(st.text(), st.text() | st.integers(-9, 9) | st.lists(st.booleans())))
def test_any_options_are_written_as_they_are(options):
    assert tomllib.loads(f"a = {starter._toml(options)}") == {"a": options}


@pytest.mark.parametrize(
    ("game", "out", "named"),
    [
        ("ALE/Pong-v5", None, ("gymnasium", "ALE/Pong-v5", "pong.toml")),
        ("CartPole", None, ("gymnasium", "CartPole", "cartpole.toml")),
        ("my_envs:Boss-v0", None, ("gymnasium", "my_envs:Boss-v0", "my_envs.toml")),
        ("web/env.py:Boss-v0", None, ("gymnasium", "env:Boss-v0", "web/env.toml")),
        ("web/env.py:make", "out/a.toml", ("python", "../web/env.py:make", "out/a.toml")),
        ("pack.duel_v3:env", None, ("python", "pack.duel_v3:env", "duel.toml")),
        ("web/index.html", None, ("browser", "web/index.html", "web.toml")),
        ("godot --path 'my game'", None, ("command", ["godot", "--path", "my game"], "godot.toml")),
        (["py", "web/env.py"], "web", ("command", ["py", "./env.py"], "web/env.toml")),
    ],
)
def test_a_game_is_known_by_its_name(here, game, out, named):
    (here / "web").mkdir()
    (here / "web/env.py").touch()
    kind, value, file = identify(game, None, out and Path(out))
    assert (kind, value, file.as_posix()) == named


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ("socer", 'Did you mean "soccer"?'),
        ("mine.py", '"mine.py:make"'),
        ("gone.py:make", "there is no file"),
        ("a.toml", "is a spec"),
        ([], "No game was named"),
    ],
)
def test_a_bad_name_is_explained_and_nothing_is_written(inline, here, game, message):
    with pytest.raises(BreakplayError) as caught:
        init_spec(game)
    assert message in str(caught.value)
    assert not any(here.iterdir())


def test_the_command_writes_once_and_never_over_a_file(tmp_path):
    shutil.copy(ROOT / "examples/locked_door.py", tmp_path)
    arguments = "init", "locked_door.py:LockedDoor-v0", "--option", "slip=0.5", "--json"
    done = run(*arguments, cwd=tmp_path)
    result = json.loads(done.out)
    assert (done.status, result["values"]["dashes"]) == (0, "0 to 1")
    assert load_spec(result["file"]).game.options == {"slip": 0.5}
    Path(result["file"]).write_text("mine")
    again = run(*arguments, cwd=tmp_path)
    assert (again.status, Path(result["file"]).read_text()) == (2, "mine")
    assert "exists already" in again.err
