import sys

import pytest

from breakplay.adapters import open_game
from breakplay.errors import GameError
from breakplay.spec import spec_from_tables

SOURCE = """\
import json, sys
from tests.games import Lock
def make(slip=0.0): return Lock(slip=slip)
def nothing(): pass
def broken(): json.loads("{")
def quits(): sys.exit("no licence")
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    for name in ("mine.py", "random.py"):
        (tmp_path / name).write_text(SOURCE)
    target = {"unwanted": "done", "steps": 5}
    yield lambda **game: open_game(
        spec_from_tables({"game": game, "target": target}, "my.toml", tmp_path)
    )
    sys.modules.pop("mine", None)


@pytest.mark.parametrize("reference", ["mine.py:make", "mine:make", "random.py:make"])
def test_a_python_game_is_found_beside_the_spec_and_gets_its_options(start, reference):
    assert start(python=reference, options={"slip": 0.5}).slip == 0.5
    assert hasattr(sys.modules["random"], "Random")


@pytest.mark.parametrize(
    ("game", "message"),
    [
        ({"python": "mine.py"}, "should be a file and a name in it"),
        ({"python": "mien.py:make"}, 'Did you mean "mine.py"?'),
        ({"python": "mine.py:mak"}, 'Did you mean "make"?'),
        ({"python": "mine.py:nothing"}, "got None, which has no action_space or reset or step"),
        ({"python": "mine.py:broken"}, "(mine.py, line 5)"),
        ({"python": "mine.py:quits"}, "SystemExit: no licence"),
        ({"python": "mine.py:make", "options": {"slp": 1}}, "unexpected keyword argument 'slp'"),
        ({"gymnasium": "CartPol-v1"}, "Did you mean: `CartPole`?"),
        ({"gymnasium": "Boss-v0"}, 'the module that registers it: "my_envs:Boss-v0"'),
        ({"gymnasium": "mine.py:Boss-v0"}, 'not a file: "mine:Boss-v0"'),
        ({"gymnasium": "absent:Boss-v0"}, "No module named 'absent'"),
        ({"browser": "index.html"}, "index.html"),
    ],
)
def test_a_game_that_cannot_start_is_explained(start, game, message):
    with pytest.raises(GameError) as caught:
        start(**game)
    assert str(caught.value).startswith(f"my.toml, [game] {next(iter(game))}: ")
    assert message in str(caught.value)
    assert "registration.py" not in str(caught.value)
