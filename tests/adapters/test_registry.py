import subprocess
import sys

import pytest
from gymnasium.spaces import Discrete
from pydantic import Field

import breakplay
from breakplay.errors import SpecError
from breakplay.spec import spec_from_tables
from breakplay.spec.adapter import ADAPTERS, Adapter, adapter_for


class Ladder:
    action_space = Discrete(2)

    def __init__(self, rungs):
        self.rungs = rungs

    def reset(self, seed):
        self.height = 0
        return {"height": 0}

    def step(self, action):
        self.height = self.height + 1 if action else 0
        return {"height": self.height}, 0.0, self.height == self.rungs


class LadderAdapter(Adapter):
    ladder: str = Field(pattern=r"^#+$", examples=['"###"'])

    def open(self, folder):
        return Ladder(len(self.ladder))


@pytest.fixture
def registered(monkeypatch):
    monkeypatch.setitem(ADAPTERS, "ladder", f"{__name__}:LadderAdapter")


def test_one_class_and_one_line_make_a_kind_that_init_hunt_and_replay_take(registered, tmp_path):
    starter = breakplay.init_spec("#########", kind="ladder", out=tmp_path, steps=12)
    starter.file.write_text(starter.file.read_text().replace(starter.unwanted, "height == 9"))
    hunt = breakplay.run_hunt(starter.file, budget=20_000, workers=1, seed=1, out=tmp_path / "out")
    finding = hunt.findings[0]
    assert finding.spec["game"] == {"ladder": "#########"}
    assert list(finding.actions) == [1] * 9
    assert breakplay.replay_finding(finding.file, runs=3, workers=1).rate.hits == 3


def test_the_adapter_checks_its_own_value(registered, tmp_path):
    tables = {"game": {"ladder": "tall"}, "target": {"unwanted": "done", "steps": 1}}
    with pytest.raises(SpecError, match=r"\[game\] ladder: .* For example: ladder = \"###\""):
        spec_from_tables(tables, "ladder.toml", tmp_path)


@pytest.mark.parametrize("kind", ADAPTERS)
def test_an_adapter_adds_only_its_key(kind):
    assert adapter_for(kind).model_fields.keys() - Adapter.model_fields.keys() == {kind}


def test_the_key_comes_first_in_a_stored_table(tmp_path):
    tables = {"game": {"timeout": 2, "atari": "pong"}, "target": {"unwanted": "done", "steps": 1}}
    assert list(spec_from_tables(tables, "a", tmp_path).tables()["game"]) == ["atari", "timeout"]


def test_the_registry_loads_no_game():
    script = (
        "import sys; from breakplay.spec.adapter import ADAPTERS, adapter_for;"
        "list(map(adapter_for, ADAPTERS)); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    heavy = {"numpy", "gymnasium", "ale_py", "playwright", "breakplay.bundled"}
    assert not heavy & set(loaded)
