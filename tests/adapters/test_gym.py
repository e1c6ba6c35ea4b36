import enum

import gymnasium
import numpy as np
import pytest

from breakplay.adapters.gym import GymGame, make_env
from breakplay.core.game import offers
from breakplay.errors import GameError
from tests.games import Arcade, MaskedCards


class Counter(gymnasium.Env):
    action_space = gymnasium.spaces.Discrete(2)
    observation_space = gymnasium.spaces.Discrete(100)
    actions = enum.IntEnum("Actions", ["stay", "add"], start=0)

    def reset(self, *, seed=None, options=None):
        self.total = 0
        return 0, {"total": 0}

    def step(self, action):
        self.total += action
        return self.total, np.float32(action), False, False, {"total": self.total}

    def action_masks(self):
        return [True, self.total < 2]

    def get_state(self):
        return self.total

    def set_state(self, total):
        self.total = total


def test_the_state_is_obs_and_info_and_a_time_limit_ends_the_run():
    game = GymGame(gymnasium.wrappers.TimeLimit(Counter(), 2))
    assert game.reset(0) == {"total": 0, "obs": 0}
    assert game.step(1) == ({"total": 1, "obs": 1}, 1.0, False)
    saved = game.save()
    assert game.step(1)[2] is True
    game.reset(0)
    game.restore(saved)
    assert game.step(0) == ({"total": 1, "obs": 1}, 0.0, True)


def test_names_and_masks_come_from_the_environment():
    game = GymGame(Counter())
    game.reset(0)
    assert (game.action_names, game.legal_actions()) == (["stay", "add"], [0, 1])
    game.step(1)
    game.step(1)
    assert game.legal_actions() == [0]


def test_a_mask_in_info_counts_from_the_spaces_start():
    game = GymGame(MaskedCards())
    game.reset(0)
    game.step(12)
    assert game.legal_actions() == [10, 11, 13, 14]


def test_it_offers_only_what_the_environment_offers():
    game = GymGame(Arcade("box"))
    assert not any(offers(game, name) for name in ("render", "save", "legal_actions"))


def test_an_ale_id_needs_no_module():
    assert GymGame(make_env("ALE/Pong-v5", {})).action_names[:2] == ["NOOP", "FIRE"]


def test_the_old_gym_interface_is_explained():
    class Old(Counter):
        def reset(self, *, seed=None, options=None):
            return 0

        def step(self, action):
            return 0, 0.0, False, {}

    with pytest.raises(GameError, match=r"must return \(obs, info\)"):
        GymGame(Old()).reset(0)
    with pytest.raises(GameError, match="terminated, truncated"):
        GymGame(Old()).step(0)
