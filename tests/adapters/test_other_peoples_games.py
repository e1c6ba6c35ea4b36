"""Masks, time limits, wrappers, Enums and clocks are read as their authors mean them."""

import enum
import json
import pickle
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces, wrappers
from pettingzoo.classic import tictactoe_v3
from pettingzoo.utils import turn_based_aec_to_parallel

from breakplay import check_spec
from breakplay.adapters import open_game
from breakplay.adapters.opening import as_game
from breakplay.core import Controls
from breakplay.core.controls import plain
from breakplay.errors import GameError, SpecError
from breakplay.exploits.play import probe
from breakplay.exploits.play.player import Player
from breakplay.exploits.play.recorder import record
from breakplay.exploits.play.trial import Start, trial_of
from breakplay.recipes import Sequence
from breakplay.recipes.sequence import Indexing
from breakplay.testing import GameConformance
from tests import shops
from tests.exploits.checks.test_quick import quick
from tests.support import hunt_here, spec_for


def player_of(env, **target):
    return Player(as_game(env), spec_for(**target))


def play(player, actions):
    return player.play(trial_of(Sequence.of(actions, player.controls), 1))


def indices_for(player, actions):
    return player.play(trial_of(Indexing.like(actions), 1)).played


def ignoring_masks(spec):
    return replace(spec, game=spec.game.model_copy(update={"masks": False}))


@pytest.mark.parametrize("form", shops.MASKED)
def test_no_masked_action_is_played_even_after_a_restore(form):
    player = player_of(shops.masked(form), unwanted="gold < 0", near="bought", steps=40)
    free = Player(player.game, ignoring_masks(player.spec))
    trial = trial_of(
        Sequence(player.controls.sample(np.random.default_rng(0), 40)), 1, save_every=1
    )
    assert free.play(trial).hit
    whole = player.play(trial)
    assert whole.ending == "limit"
    assert whole.near[-1] > 3
    assert whole.saves
    for save in whole.saves:
        start = Start(save, whole.near[: save.step].tobytes(), whole.gap[: save.step].tobytes())
        rest = player.play(trial._replace(start=start, save_every=0))
        np.testing.assert_equal((rest.near, rest.played.rows), (whole.near, whole.played.rows))

    actions = json.loads(json.dumps(record(player, trial, False).actions))
    literal = Sequence.of(actions, player.controls)
    np.testing.assert_equal(free.play(trial_of(literal, 1)).near, whole.near)
    again = player.play(trial_of(indices_for(player, literal), 1))
    np.testing.assert_equal(again.played.rows, literal.rows)


def test_indices_fall_back_to_a_legal_action_and_leave_the_last_step_unplayed():
    player = player_of(shops.InInfo(), unwanted="gold < 0")
    indices = indices_for(player, Sequence.of(["buy"] * 6, player.controls))
    assert player.game._core.get_state() == (5, 0)
    assert player.play(trial_of(indices, 1)).played.rows.ravel().tolist() == [0] * 5 + [1]


def test_a_mask_of_the_wrong_size_is_refused():
    shop = shops.shaped(spaces.MultiDiscrete([2, 2]), sum, lambda ok: [1, 1, ok])
    with pytest.raises(GameError, match=r"does not fit the action space.*masks = false"):
        play(player_of(shop), [[0, 0]])


def test_an_empty_hunt_says_that_masked_actions_were_not_played(tmp_path):
    spec = spec_for(shops.InObs, unwanted="gold < 0")
    outcome = hunt_here(spec, tmp_path / "masked", budget=2000)
    assert not outcome.findings
    assert any("never played" in line and "masks = false" in line for line in outcome.advice)
    assert hunt_here(ignoring_masks(spec), tmp_path / "free", budget=5000).findings


def test_a_mask_of_zeros_in_a_parallel_game_means_that_it_is_not_our_turn():
    game = as_game(turn_based_aec_to_parallel(tictactoe_v3.env()), {"seat": 1})
    game.reset(3)
    assert len(game.legal_actions()) == 8
    assert game.step(game.legal_actions()[0])[2] is False
    assert len(game.legal_actions()) == 6


@pytest.mark.parametrize(
    ("unwanted", "hit"),
    [
        ("done", False),
        ("over and gold > 0", False),
        ("ever(done)", False),
        ("terminated", False),
        ("truncated", True),
        ("done and step == 3", True),
        ("done or gold == 3", True),
    ],
)
def test_a_time_limit_alone_is_no_hit(unwanted, hit):
    watch = {"over": "done", "age": "step"}
    player = player_of(wrappers.TimeLimit(shops.Shop(), 3), unwanted=unwanted, watch=watch)
    result = play(player, [0] * 5)
    assert (result.hit, result.steps) == (hit, 3)


def test_a_plain_game_that_is_done_is_terminated():
    spec = spec_for(options={"slip": 0}, unwanted="terminated and not truncated")
    assert play(Player(open_game(spec), spec), "CABB").hit


@pytest.mark.parametrize(
    "unwanted",
    ["action == 1", "action == 'buy'", "action in ['BUY']", "action != prev(action)", "action > 0"],
)
def test_action_is_the_one_really_played(unwanted):
    result = play(player_of(shops.InInfo(), unwanted=unwanted), [1] * 8)
    assert (result.hit, result.steps) == (True, 6)


def test_action_is_missing_at_the_start_and_a_wrong_name_is_refused():
    assert play(player_of(shops.Shop(), unwanted="missing(prev(action))"), [0, 0]).steps == 1
    with pytest.raises(SpecError, match=r'no action is named "by"\. There are: work, buy'):
        play(player_of(shops.Shop(), unwanted="action == 'by'"), [0])


@pytest.mark.parametrize("name", ["action", "terminated", "truncated"])
def test_the_games_own_value_or_a_watch_name_comes_first(name):
    spec = spec_for("Script", {"states": [{name: 5}, {}, {name: 7}]}, near=name)
    player = Player(open_game(spec), spec)
    np.testing.assert_equal(play(player, [0, 0]).near, [np.nan, 7])
    assert play(player_of(shops.Shop(), watch={name: "gold + 4"}, near=name), [0]).near == [5]


class Twice(gymnasium.Wrapper):
    def step(self, action):
        for _ in range(2):
            outcome = self.env.step(action)
        return outcome


def paced(**attributes):
    env = shops.Timed()
    vars(env).update(attributes)
    return env


@pytest.mark.parametrize(
    ("make", "rate"),
    [
        (lambda: paced(frame_skip=4), 15),
        (lambda: paced(frameskip=(2, 5)), None),
        (lambda: paced(dt=1 / 240, frame_skip=4), 60),
        (lambda: paced(dt=0.3, frame_skip=4), None),
        (lambda: Twice(paced()), None),
        (lambda: wrappers.StickyAction(paced(), 0.5), 60),
        (lambda: gymnasium.make("Pendulum-v1"), 20),
        (lambda: wrappers.MaxAndSkipObservation(gymnasium.make("CartPole-v1"), 5), 10),
        (shops.Shop, None),
    ],
)
def test_steps_a_second(make, rate):
    assert as_game(make()).steps_per_second == rate


@pytest.mark.parametrize("members", [{"buy": 1, "work": 0}, {"buy": 2, "work": 1}])
def test_an_enum_names_actions_by_value(members):
    shop = shops.Shop()
    shop.actions = enum.IntEnum("Actions", members)
    assert as_game(shop).action_names == ["work", "buy"]


def test_enums_read_as_names_and_none_leaves_the_games_process():
    player = player_of(
        shops.Digger(),
        unwanted="GOLD == bag['GOLD'] == score == 3 and 'GOLD' in bag and room == 'VAULT' and "
        "prev(room) in ['HALL'] and level == 'HIGH' and level == 2 and mood == 'CALM' and "
        "mood == 'calm' and action['GOLD'][1] == 1",
        kinds=["room", "level", "mood"],
    )
    found = probe.profile(player, 100)
    actions = json.loads(json.dumps(plain(player.controls.actions(np.ones((3, 2))))))
    controls = pickle.loads(pickle.dumps(found.controls))
    result = player.play(trial_of(Sequence.of(actions, controls), 1, layout=found.layout))
    assert (result.hit, result.group) == (True, ("VAULT", 2, "calm"))
    assert result.values[:, found.columns.index("bag['GOLD']")].tolist() == [1, 2, 3]
    assert b"shops" not in pickle.dumps((found, result))


class Old:
    action_space = observation_space = spaces.Discrete(2)

    def reset(self):
        return 0

    def step(self, action):
        return 0, 0.0, False, {}


class OldEnv(Old, gymnasium.Env):
    pass


class HalfOld(shops.Shop):
    step = Old.step


@pytest.mark.parametrize("make", [Old, OldEnv, HalfOld, lambda: wrappers.TimeLimit(HalfOld(), 9)])
def test_the_old_gym_api_is_named_with_its_wrapper(make):
    with pytest.raises(GameError, match=r"old Gym API.*GymV21CompatibilityV0"):
        play(player_of(make()), [0])


def test_a_reward_may_be_an_array_of_one():
    env = wrappers.TransformReward(shops.Shop(), lambda _: np.array([2.0]))
    assert play(player_of(env, unwanted="score == 4"), [0, 0]).hit


@pytest.mark.parametrize("dtype", [np.int8, np.int32, np.int64])
def test_an_unbounded_integer_box_is_searched_near_zero(dtype):
    for low, span in ((-np.inf, (-1, 1)), (0, (0, 2))):
        controls = Controls(spaces.Box(low, np.inf, (1,), dtype))
        assert (controls.low[0], controls.high[0]) == span
        assert controls.inputs([[100]]) == 100
    assert Controls(spaces.Box(0, 255, (1,), np.uint8)).high == 255


class TestSavesHoldTheStateOfWrappers(GameConformance):
    def make_game(self):
        env = wrappers.StickyAction(shops.InObs(), 0.5)
        return wrappers.DelayObservation(wrappers.FrameStackObservation(env, 4), 2)


class TestClocksAreLeftOut(GameConformance):
    def make_game(self):
        return shops.timed()


def test_wall_clocks_are_left_out_of_the_search_and_the_checks():
    spec = spec_for(shops.timed, unwanted="episode['l'] < 0", steps=20)
    player = Player(open_game(spec), spec)
    layout = probe.profile(player, 1000).layout
    assert set(layout.names) == {"gold", "bought", "obs", "episode['l']", "episode['r']"}
    assert probe.check_restore(player, layout, 20, 20) is None
    assert quick(spec)[0] == []
    checkup = check_spec(spec)
    assert checkup.problems == []
    (note,) = [note.message for note in checkup.notes if note.code == "wall-clock"]
    assert "age, at, cost['ms'], episode['t']" in note
