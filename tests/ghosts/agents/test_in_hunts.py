import json
from pathlib import Path

import pytest

from breakplay import BreakplayError, load_match, run_arena
from breakplay.bundled import open_bundled
from breakplay.bundled.tanks import rules
from breakplay.bundled.tanks.game import KEYS_OF, Tanks
from breakplay.bundled.tanks.grid import load_map
from breakplay.bundled.tanks.pilot import DriverFactory
from breakplay.bundled.tanks.roads import roads_of
from breakplay.core.loading import load_callable
from breakplay.core.maths import snap_angle
from breakplay.ghosts.agents.adaptive import Plain
from breakplay.spec import spec_from_tables
from tests.support import ROOT, hunt_here

CROSSFIRE = load_map("crossfire")


def tanks(*opponents, folder=Path(), **options):
    options = {"map": "crossfire", "opponents": list(opponents), **options}
    return open_bundled("tanks", options, folder, load_callable)


def states(game, steps=300, seed=1):
    if seed is not None:
        game.reset(seed)
    return [game.step(9)[0] for _ in range(steps)]


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    played = run_arena(
        tmp_path_factory.mktemp("arena"), headless=True, map="crossfire", bots=2, time=40, seed=1
    )
    return played.matches[0].folder


def test_an_agent_fights_and_its_parameters_matter():
    hiding, seeking = (states(tanks({"risk": risk, "memory": 0}, "hunter")) for risk in (0, 1))
    assert hiding != seeking
    assert states(tanks("adaptive")) == states(tanks({"agent": "adaptive", "risk": 0.5}))
    assert states(tanks("plain"), 800)[-1]["deaths"] > 0


def test_a_game_with_an_agent_is_saved_and_restored():
    game = tanks("adaptive", "hunter")
    states(game, 150)
    saved, after = game.save(), states(game, seed=None)
    game.reset(5)
    game.restore(saved)
    assert states(game, seed=None) == after


def test_an_agent_hears_of_every_kill_but_not_of_its_own_part():
    heard = []

    class Listener(Plain):
        def act(self, view):
            heard.extend(view.kills)
            assert set(view.players) <= {"player", "opponent 2"}
            return super().act(view)

    game = tanks(DriverFactory("listener", Listener, CROSSFIRE, ()), "hunter")
    states(game, 600)
    me = game.battle.tanks["opponent 1"]
    assert 0 <= sum(tank.kills for tank in game.battle.tanks.values()) - len(heard) <= 2
    assert sum(kill.killer is None for kill in heard) == pytest.approx(me.kills, abs=1)
    assert sum(kill.victim is None for kill in heard) == pytest.approx(me.deaths, abs=1)
    assert me.kills > 1 < me.deaths


def test_a_users_agent_is_found_from_the_specs_folder():
    folder = ROOT / "examples" / "ghosts"
    game = tanks({"agent": "ambusher.py:Ambusher", "patience": 2}, folder=folder, start=[1, 4])
    last = states(game, 40)[-1]
    assert (last["enemy_x"], last["enemy_y"]) != CROSSFIRE.spawns[3]


def test_a_tuned_agent_remembers_only_its_own_map(tmp_path):
    deaths = [[1, "a", "b", [12.5, 6.5, 0], [12.5, 6.5, 0]]] * 9
    stored = {"format": "breakplay-agent", "version": 1, "agent": "adaptive"}
    stored |= {"parameters": {"risk": 0, "memory": 1}}
    stored |= {"earlier": {CROSSFIRE.text: [[["a", "b"], deaths]]}}
    (tmp_path / "agent.json").write_text(json.dumps(stored))

    def corridor_crossings(game):
        seen = [state for seed in range(8) for state in states(game, 200, seed)]
        return sum(abs(s["enemy_x"] - 10.5) < 1 and abs(s["enemy_y"] - 6.5) < 1 for s in seen)

    assert roads_of(CROSSFIRE).place((12.5, 6.5, 0)) is not None
    assert corridor_crossings(tanks("agent.json", folder=tmp_path)) == 0
    assert corridor_crossings(tanks("plain")) > 0
    assert states(tanks("agent.json", folder=tmp_path, map="depot")) == states(
        tanks("plain", map="depot")
    )


@pytest.mark.parametrize(
    ("opponent", "words"),
    [
        ("adaptiv", 'Did you mean "adaptive"?'),
        ({"risk": 2}, "risk must be from 0 to 1"),
        ({"agent": "hunter"}, "There are: adaptive, plain"),
        ({"agent": ["plain"]}, "no such agent"),
        ("nobody.py:make", "there is no file"),
    ],
)
def test_a_wrong_opponent_is_named(opponent, words):
    with pytest.raises(BreakplayError) as caught:
        tanks(opponent)
    assert words in str(caught.value)


def _starts(recording, steps, **options):
    return Tanks(options).recorded_actions(recording, steps)


def test_recorded_inputs_drive_the_game_along_the_recorded_track(recording):
    track = load_match(recording).tracks[0]
    spawn = 1 + CROSSFIRE.spawns.index(tuple(track.position[0, :2].tolist()))
    options = {"map": "crossfire", "aim": "manual", "ticks": 1, "start": [spawn]}
    actions, game = _starts(recording, 60, **options)[0], Tanks(options)
    assert len(actions) == 60
    for row, action in enumerate(actions, 1):
        state = game.step(action)[0]
        assert [state["x"], state["y"]] == track.position[row, :2].tolist()
        assert state["turret"] == track.facing[row]


def test_longer_steps_keep_to_the_recorded_track(recording):
    track, actions = load_match(recording).tracks[0], _starts(recording, 999)[0]
    pose = (*track.position[0, :2].tolist(), snap_angle(float(track.heading[0])))
    assert len(actions) > 15
    for step, action in enumerate(actions, 1):
        for _ in range(8):
            pose = rules.move(CROSSFIRE, *pose, KEYS_OF[action])
        assert pose[:2] == pytest.approx(track.position[8 * step, :2], abs=1)


def test_a_folder_without_matches_holds_no_recorded_actions(tmp_path):
    assert Tanks().recorded_actions(tmp_path, 10) is None


def test_a_hunt_starts_from_a_recording_and_finds_a_way_to_beat_an_agent(recording, tmp_path):
    options = {"map": "#########\n#S.....S#\n#########", "opponents": ["adaptive"], "start": [1, 2]}
    tables = {
        "game": {"bundled": "tanks", "options": options},
        "target": {"unwanted": "kills >= 1", "abandon": "deaths >= 1", "steps": 12},
    }
    spec = spec_from_tables(tables, "test.toml", tmp_path)
    assert hunt_here(spec, tmp_path, "default", start=[recording]).findings
