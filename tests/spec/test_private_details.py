"""Neither a token nor the author's folders get into what is stored."""

import json

import pytest

from breakplay.adapters import open_game
from breakplay.errors import GameError
from breakplay.spec import secrets_of, spec_from_tables

GAME = """
from gymnasium.spaces import Discrete

class Online:
    action_space, reset, step = Discrete(2), print, print

    def __init__(self, server):
        self.header = server["headers"][0]
        if "wrong" in self.header:
            raise ValueError(f"refused {self.header!r}")
"""


def spec_in(folder, **game):
    target = {"unwanted": "done", "steps": 1}
    return spec_from_tables({"game": game, "target": target}, "test.toml", folder)


def test_a_variable_reaches_the_game_and_nothing_else(tmp_path, monkeypatch):
    (tmp_path / "online.py").write_text(GAME)
    options = {"server": {"headers": ["Bearer ${env:GAME_TOKEN}"]}}
    spec = spec_in(tmp_path, python="online.py:Online", options=options)
    monkeypatch.delenv("GAME_TOKEN", raising=False)
    with pytest.raises(GameError, match="variable GAME_TOKEN, which is not set"):
        open_game(spec)
    monkeypatch.setenv("GAME_TOKEN", "s3cret")
    assert (open_game(spec).header, secrets_of(spec)) == ("Bearer s3cret", ["s3cret"])
    assert "s3cret" not in json.dumps(spec.tables()) + repr(spec)
    monkeypatch.setenv("GAME_TOKEN", "wrong\\s3cret")
    with pytest.raises(GameError, match=r"refused 'Bearer \$\{env:GAME_TOKEN\}'"):
        open_game(spec)


def test_absolute_paths_become_relative_to_the_spec(tmp_path):
    project = tmp_path / "project"
    folder, outside = project / "specs", str(tmp_path / "engine")
    (project / ".git").mkdir(parents=True)
    folder.mkdir()
    assert str(spec_in(folder, python=f"{project}/a.py:make").game) == "python: ../a.py:make"
    assert spec_in(folder, browser=f"{folder}/a.html").tables()["game"] == {"browser": "a.html"}
    spec = spec_in(folder, command=[f"{folder}/run", f"--path={project}", outside, "/fast"])
    assert spec.tables()["game"]["command"] == ["./run", "--path=..", outside, "/fast"]
