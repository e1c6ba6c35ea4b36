import random

import gymnasium
import numpy as np
import pytest

from breakplay import load_spec
from breakplay.adapters import open_game
from breakplay.adapters.atari import AtariGame
from breakplay.testing import GameConformance
from tests import games
from tests.support import ROOT


class TestAtari(GameConformance):
    def make_game(self):
        return AtariGame("ice_hockey", {})


class TestGymnasium(GameConformance):
    def make_game(self):
        return gymnasium.make("CartPole-v1")


class TestGymnasiumWithMasks(GameConformance):
    steps = 4

    def make_game(self):
        return games.MaskedCards()


class TestExample(GameConformance):
    def make_game(self):
        return open_game(load_spec(ROOT / "examples/locked_door.toml"))


class TestPython(GameConformance):
    def make_game(self):
        return games.SavingLock(slip=0.3)


class Walk:
    """Sound. Each subclass has one fault."""

    action_space = gymnasium.spaces.Discrete(2)

    def reset(self, seed):
        self.random, self.x = random.Random(seed), 0.0
        return {"x": self.x}

    def step(self, action):
        self.x += action + self.random.random()
        return {"x": self.x}, 0.0, False


class IgnoresSeed(Walk):
    def reset(self, seed):
        return super().reset(None)


class KeepsState(Walk):
    seen = frozenset()

    def reset(self, seed):
        self.seen |= {seed}
        return {**super().reset(seed), "unlocked": len(self.seen)}


class ResetsToList(Walk):
    def reset(self, seed):
        return list(super().reset(seed))


class FiveTuple(Walk):
    def step(self, action):
        return 0, 0.0, False, False, {}


class NanReward(Walk):
    def step(self, action):
        return {}, float("nan"), False


class OffersIllegalActions(Walk):
    def legal_actions(self):
        return [0, 7]


class RenderDrawsRandomNumbers(Walk):
    def render(self):
        return np.full((2, 2, 3), self.random.random())


class RendersText(Walk):
    def render(self):
        return "@"


class OnlySaves(Walk):
    def save(self):
        return self.x


class SavesNoGenerator(OnlySaves):
    def restore(self, saved):
        self.x = saved


def failures(make):
    suite, messages = GameConformance(), []
    for name in (name for name in dir(suite) if name.startswith("test_")):
        try:
            getattr(suite, name)(make())
        except Exception as error:
            messages.append(str(error))
    return messages


def test_a_sound_game_passes():
    assert failures(Walk) == []


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (IgnoresSeed, "two runs with one seed differ at step 1"),
        (KeepsState, "a first run and the same run after others differ"),
        (ResetsToList, "reset() must return a dict"),
        (FiveTuple, "step() must return (state, reward, done)"),
        (NanReward, "the reward must be a finite number"),
        (OffersIllegalActions, "[0, 7] are not all actions"),
        (RenderDrawsRandomNumbers, "with and without render() differ"),
        (RendersText, "height x width x 3"),
        (OnlySaves, "come as a pair"),
        (SavesNoGenerator, "plain replay and a restored run differ"),
    ],
)
def test_a_broken_game_fails_with_its_reason(make, message):
    assert message in "\n".join(failures(make))
