import io
import pickle
import random
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from breakplay.adapters import open_game
from breakplay.errors import GameError, SpecError
from breakplay.play import probe
from breakplay.play.player import Job, Player
from breakplay.play.recorder import record
from tests import games
from tests.support import spec_for


def player_for(*arguments, **keys):
    spec = spec_for(*arguments, **keys)
    return Player(open_game(spec), spec)


def job(player, actions, **more):
    return Job(0, 1, player.controls.inputs(actions), **more)


@pytest.mark.parametrize(
    ("target", "actions", "ending", "steps"),
    [
        ({}, "ACABB", "hit", 4),
        ({}, "CAA", "limit", 3),
        ({"unwanted": "pins == 9"}, "CABB", "done", 3),
        ({"abandon": "pins < prev(pins)"}, "CBCAB", "abandoned", 2),
        ({"abandon": "done"}, "CAB", "hit", 3),
        ({"unwanted": "count(pins == 1) == 2"}, "CCCC", "hit", 3),
        ({"unwanted": "pins == 0"}, "CC", "hit", 2),
    ],
)
def test_how_a_run_ends(target, actions, ending, steps):
    player = player_for(options={"slip": 0}, **target)
    for _ in range(2):  # The functions over time start anew.
        result = player.play(job(player, actions)).result
        assert (result.ending, result.steps) == (ending, steps)


@pytest.mark.parametrize("game", ["Cards", "MaskedCards"])
def test_an_index_picks_from_the_legal_actions_modulo_their_number(game):
    player = player_for(game)
    run = record(player, job(player, [14, 14, 14, 13, 12, 10]), pictures=False)
    assert run.actions == [14, 10, 12, 13, 11]  # 4 % 5, 4 % 4, 4 % 3, 3 % 2, and then the last.


def test_the_global_generators_are_seeded_for_each_run():
    class Careless(games.Doors):
        def step(self, action):
            return {"x": random.random() + np.random.random()}, 0.0, False

    player = Player(Careless(), spec_for(near="x"))
    runs = [player.play(Job(0, seed, np.zeros((1, 1)))).result.near[0] for seed in (1, 2, 1)]
    assert runs[0] == runs[2] != runs[1]


@pytest.mark.parametrize("outcome", [None, ({}, 0, False, False, {}), ([1], 0, False)])
def test_a_step_of_the_wrong_shape_is_explained(outcome):
    class Wrong(games.Doors):
        def step(self, action):
            return outcome

    with pytest.raises(GameError, match=r"seed 1: step\(\) must return"):
        Player(Wrong(), spec_for()).play(Job(0, 1, np.zeros((1, 1))))


def test_a_recording_has_names_values_and_pictures():
    player = player_for("DrawnLock", {"slip": 0}, watch={"left": "3 - pins"}, near="left")
    run = record(player, job(player, [2, 0, 1, 1]), pictures=True)
    assert (run.hit, run.actions, run.labels) == (True, [2, 0, 1], ["C", "A", "B"])
    assert run.series == {"left": [3, 2, 1, 0], "pins": [0, 1, 2, 3], "score": [0, 0, 0, 1]}
    assert [step for step, _ in run.frames] == [0, 1, 2, 3]
    last = np.asarray(Image.open(io.BytesIO(run.frames[-1][1])).convert("RGB"))
    assert np.array_equal(last, player.game.render())


def test_a_failing_render_costs_only_the_pictures():
    player = player_for("BadlyDrawnLock", {"slip": 0})
    run = record(player, job(player, "CAB"), pictures=True)
    assert (run.hit, run.frames) == (True, [])
    assert "no display" in run.render_problem


def test_a_recording_has_the_actions_as_they_were_given():
    player = player_for("Scaler")
    assert record(player, job(player, [[0.5, 0.5]]), pictures=False).actions == [[0.5, 0.5]]


def test_a_watch_name_hides_the_games_value_in_the_plots_too():
    player = player_for(watch={"pins": "step * 10"})
    assert record(player, job(player, "AA"), pictures=False).series["pins"] == [0, 10, 20]


def test_a_value_may_appear_late_or_be_declared_rare():
    states = [{}, {}, {"late": 1}]
    assert probe.profile(player_for("Script", {"states": states}, near="late"), 100).steps == 2
    spec = spec_for("Script", {"states": states}, unwanted="rare")
    with pytest.raises(SpecError, match='the game has no value "rare"'):
        probe.profile(Player(open_game(spec), spec), 100)
    declared = replace(spec, game=spec.game.model_copy(update={"sometimes": ["rare"]}))
    assert probe.profile(Player(open_game(spec), declared), 100).steps == 2


@pytest.mark.parametrize(("game", "sound"), [("SavingLock", True), ("ForgetfulLock", False)])
def test_restore_is_checked_against_replay(game, sound):
    player = player_for(game, {"slip": 0.5, "code": [0] * 50}, steps=40)
    fault, steps = probe.check_restore(player, probe.profile(player, 100).layout)
    assert fault is None if sound else "differs from plain replay" in fault
    assert steps <= probe.restore_check_cost(40)


def test_a_run_from_a_save_keeps_the_functions_over_time():
    player = player_for("SavingLock", near="count(pins > 0) + score")
    whole = player.play(job(player, "CCCACAB", save_every=2))
    rest = player.play(job(player, "CCCACAB", start=whole.saves[1])).result
    assert (rest.skipped, rest.near.tolist()) == (4, whole.result.near.tolist())


@pytest.mark.parametrize("observed", [False, True])
def test_a_job_and_its_answer_cross_a_pipe_unchanged(observed):
    player = player_for("SavingLock", near="count(pins > 0) + score")
    layout = probe.profile(player, 100).layout if observed else None
    start = player.play(job(player, "CCC", save_every=2)).saves[0]
    sent = job(player, "CCCACAB", layout=layout, exact=True, start=start, save_every=2)
    received = pickle.loads(pickle.dumps(sent))
    np.testing.assert_equal(received, sent)
    played = player.play(received)
    answer = pickle.loads(pickle.dumps(played))
    assert answer.saves
    np.testing.assert_equal(answer, played)
    assert answer.result.near.flags.writeable
