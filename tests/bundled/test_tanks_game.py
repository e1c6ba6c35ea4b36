import numpy as np
import pytest

from breakplay import load_spec
from breakplay.bundled import open_bundled
from breakplay.bundled.tanks import rules
from breakplay.bundled.tanks.events import Kind
from breakplay.bundled.tanks.tank import Command
from breakplay.errors import BreakplayError
from breakplay.exploits.search import DefaultSearch
from breakplay.testing import GameConformance
from tests.exploits.quality.inline import hunt_inline
from tests.support import ROOT, hunt_here

HALL = "############\n#S........S#\n############"


class TestTanks(GameConformance):
    steps = 120

    def make_game(self):
        return open_bundled("tanks", {"map": "crossfire", "opponents": ["hunter", "sniper"]})


class TestTanksWithManualAim(GameConformance):
    def make_game(self):
        return open_bundled("tanks", {"map": HALL, "aim": "manual", "kills": 2})


class Dummy:
    def __init__(self, level, seed):
        self.killed_by = []

    def drive(self, me, enemies):
        return Command()

    def notice(self, event):
        if event.kind is Kind.DESTROYED:
            self.killed_by.append(event.other)


def test_any_driver_can_be_the_opponent_and_is_saved_with_the_game():
    game = open_bundled("tanks", {"map": HALL, "opponents": [Dummy], "kills": 1, "ticks": 64})
    assert game.reset(3)["enemy_distance"] == 9
    saved = game.save()
    state, reward, done = game.step(game.action_names.index("FIRE"))
    assert (state["kills"], state["won"], reward, done) == (1, True, 1, True)
    assert game.battle.drivers["opponent 1"].killed_by == ["player"]
    game.restore(saved)
    assert game.battle.drivers["opponent 1"].killed_by == []


def test_manual_aim_takes_the_keys_and_turret_of_a_recorded_frame():
    options = {"map": HALL, "opponents": [Dummy], "aim": "manual", "ticks": 1, "start": [1]}
    game = open_bundled("tanks", options)
    state, _, _ = game.step(([1, 1, 0, 0, 0], [357.5]))
    assert (state["x"], state["rotation"], state["turret"]) == (1.5, rules.HULL_TURN, 357.5)
    assert not state["loaded"]
    assert game.steps_per_second == 64


def test_a_death_costs_a_point_and_the_picture_shows_it():
    game = open_bundled("tanks", {"map": HALL, "opponents": "sniper", "kills": 1})
    before, done = game.render(), False
    while not done:
        state, reward, done = game.step(0)
    assert (reward, state["alive"], state["won"]) == (-1, False, False)
    blue = [
        np.all(picture == (0x4C, 0xC2, 0xFF), axis=2).any() for picture in (before, game.render())
    ]
    assert blue == [True, False]


def test_a_map_file_is_seen_from_the_given_folder(tmp_path):
    (tmp_path / "hall.map").write_text(HALL)
    assert open_bundled("tanks", {"map": "hall.map"}, tmp_path).reset(0)["y"] == 1.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"opponent": []}, 'Did you mean "opponents"'),
        ({"opponents": ["hunta"]}, 'Did you mean "hunter"'),
        ({"opponents": ["hunter"] * 5}, "1 to 4 habits"),
        ({"opponents": [[]]}, "no bot with the habit"),
        ({"map": "depo"}, 'Did you mean "depot"'),
        ({"map": 3}, "map is a name"),
        ({"start": [9]}, "spawn point, 1 to 8"),
        ({"ticks": 0}, "from 1 to 64"),
        ({"aim": True}, '"auto" or "manual"'),
        ({"kills": "3"}, "whole number"),
        ({"seconds": 1501}, "25 minutes"),
    ],
)
def test_a_bad_option_names_its_cause(options, message):
    with pytest.raises(BreakplayError, match=message):
        open_bundled("tanks", options)


@pytest.mark.parametrize(("aim", "action"), [("auto", 18), ("auto", []), ("manual", ([1], [0]))])
def test_a_bad_action_names_its_cause(aim, action):
    with pytest.raises(BreakplayError, match="action"):
        open_bundled("tanks", {"aim": aim}).step(action)


def test_the_examples_target_can_be_reached_but_not_reliably_by_chance(tmp_path):
    spec = load_spec(ROOT / "examples/tanks.toml")
    outcome = hunt_here(spec, tmp_path, "random", budget=6000)
    assert outcome.last.hits > 0
    assert not outcome.findings


def test_the_example_finds_a_way_to_beat_the_hunter():
    spec = load_spec(ROOT / "examples/tanks.toml")
    [finding] = hunt_inline(spec, DefaultSearch, 0, 300_000).findings
    assert finding.rate.lower >= 0.8
