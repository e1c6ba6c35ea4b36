"""Nothing of this machine gets into a hunt's results: no path, no secret and no hash seed."""

import json

import numpy as np
import pytest

from breakplay import load_finding, load_spec, run_hunt
from breakplay.errors import GameError
from breakplay.play.player import Job, Player
from breakplay.play.pool import ProcessPool

GAME = """\
import os
from gymnasium.spaces import Discrete
from breakplay.errors import EngineFault, GameError

class Leaky:
    action_space = Discrete(4)

    def __init__(self, token):
        self.text = f"{__file__} {token}"

    def reset(self, seed):
        return {}

    def step(self, action):
        print(self.text, flush=True)
        if action == 0:
            raise OSError("." * 980 + " " + self.text)
        if action == 1:
            raise EngineFault("lost", self.text, where=__file__, traceback=self.text)
        if action == 2:
            os.abort()
        raise GameError(self.text)

class Wired:
    action_space = Discrete(6)

    def __init__(self, order):
        self.wiring = {"set": list, "sorted": sorted}[order](set("abcdef"))

    def reset(self, seed):
        self.gold = 0
        return {"gold": 0}

    def step(self, action):
        self.gold = self.gold + 1 if self.wiring[action] == "a" else 0
        return {"gold": self.gold}, 0.0, False
"""


def spec_in(folder, name, options):
    (folder / "game.py").write_text(GAME)
    (folder / "spec.toml").write_text(
        f'[game]\npython = "game.py:{name}"\noptions = {{ {options} }}\n'
        '[target]\nunwanted = "gold >= 4"\nsteps = 20\n'
    )
    return load_spec(folder / "spec.toml")


def test_no_fault_or_error_holds_a_path_or_a_secret(tmp_path, monkeypatch):
    monkeypatch.setenv("GAME_TOKEN", "sesame-123456789")
    jobs = [(Job(0, 0, np.full((1, 1), float(action))),) for action in range(4)]
    with ProcessPool(spec_in(tmp_path, "Leaky", 'token = "${env:GAME_TOKEN}"'), 1) as pool:
        faults = [played.result.fault for played in pool.map(Player.play, jobs[:3])]
        with pytest.raises(GameError, match=r": game\.py \$\{env:GAME_TOKEN\}$"):
            pool.map(Player.play, jobs[3:])
    assert [fault.cause for fault in faults] == ["OSError", "lost", "SIGABRT"]
    assert {(fault.file, fault.output) for fault in faults} == {("game.py", "game.py <hidden>")}
    assert faults[0].message.endswith(". game.py <hidden>")
    assert not any(word in json.dumps(faults) for word in (tmp_path.name, "sesame"))


def test_a_game_that_follows_set_order_has_one_recipe_and_a_warning(tmp_path, monkeypatch):
    def hunt(order, hash_seed):
        monkeypatch.setenv("PYTHONHASHSEED", hash_seed)
        out = tmp_path / f"{order}-{hash_seed}"
        outcome = run_hunt(spec_in(tmp_path, "Wired", f'order = "{order}"'), out=out, workers=1)
        warnings = [line for line in outcome.advice if "process" in line]
        return load_finding(out / "finding-1.json").actions, warnings

    actions, (warning,) = hunt("set", "2")
    assert hunt("set", "3") == (actions, [warning])
    assert warning.startswith("Play depends on Python's hash seed")
    assert "differ in gold" in warning
    assert hunt("sorted", "2")[1] == []
