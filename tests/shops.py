"""Games as other people write them: masks in every place, wrappers, Enums and clocks."""

import enum
import time
from typing import ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces, wrappers


class Shop(gymnasium.Env):
    """Working earns 1, and buying costs 5. Only the mask keeps the gold from going below 0."""

    action_space, observation_space = spaces.Discrete(2), spaces.Discrete(1)
    action_names = ("work", "buy")

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.gold = self.bought = 0
        return self.observe(), self.info()

    def step(self, action):
        buys = self.buys(action)
        self.gold, self.bought = self.gold + (-5 if buys else 1), self.bought + buys
        return self.observe(), 0.0, False, False, self.info()

    def buys(self, action):
        return int(action)

    def mask(self):
        return np.array([1, self.gold >= 5], np.int8)

    def observe(self):
        return 0

    def info(self):
        return {"gold": self.gold, "bought": self.bought}

    def get_state(self):
        return self.gold, self.bought

    def set_state(self, state):
        self.gold, self.bought = state


class InInfo(Shop):
    def info(self):
        return {**super().info(), "action_mask": self.mask()}


class InObs(Shop):
    observation_space = spaces.Dict({"action_mask": spaces.MultiBinary(2)})

    def observe(self):
        return {"action_mask": self.mask()}


class Masker(gymnasium.Wrapper):
    def action_masks(self):
        return self.unwrapped.mask()


class Renumbered(gymnasium.ActionWrapper):
    action_space = spaces.Discrete(3)

    def action(self, action):
        return int(action == 0)


def shaped(space, buys, mask):
    """The shop with another action space. `mask` is told whether there is gold enough."""
    shop = Shop()
    shop.action_space, shop.buys, shop.action_names = space, buys, None
    shop.action_masks = lambda: mask(shop.gold >= 5)
    return shop


_TWO, _KNOB = spaces.Discrete(2), spaces.Box(0, 1, (2,))
MASKED = {
    "info": InInfo,
    "obs": InObs,
    "flattened obs": lambda: wrappers.FlattenObservation(InObs()),
    "stacked obs": lambda: wrappers.FrameStackObservation(InObs(), 3),
    "inner wrapper": lambda: wrappers.TimeLimit(Masker(Shop()), 99),
    "under an action wrapper": lambda: Renumbered(InInfo()),
    "flat": lambda: shaped(
        spaces.MultiDiscrete([3, 2]), lambda a: int(a[1]), lambda ok: [1, 1, 1, 1, ok]
    ),
    "tuple": lambda: shaped(
        spaces.MultiDiscrete([3, 2], start=[1, 7]),
        lambda a: int(a[1] == 8),
        lambda ok: (np.zeros(3, np.int8), np.array([1, ok], np.int8)),
    ),
    "sb3 buttons": lambda: shaped(
        spaces.MultiBinary(2), lambda a: int(a[0]), lambda ok: [True, ok, True, True]
    ),
    "gymnasium buttons": lambda: shaped(
        spaces.MultiBinary(2), lambda a: int(a[0]), lambda ok: np.array([2 * ok, 2], np.int8)
    ),
    "Tuple": lambda: shaped(
        spaces.Tuple([_KNOB, _TWO]), lambda a: a[1], lambda ok: (None, [1, ok])
    ),
    "Dict": lambda: shaped(
        spaces.Dict({1: _KNOB, 2: _TWO}), lambda a: a[2], lambda ok: {2: [1, ok]}
    ),
}


def masked(form):
    return MASKED[form]()


Item, Room = enum.Enum("Item", "GOLD"), enum.Enum("Room", "HALL VAULT")
Level, Mood = enum.IntEnum("Level", "LOW HIGH"), enum.StrEnum("Mood", "CALM")


class Digger:
    action_space = spaces.Dict([(Item.GOLD, spaces.Dict({0: _TWO, 1: _TWO}))])

    def reset(self, seed):
        self.gold = 0
        return self.state()

    def step(self, action):
        self.gold += all(action[Item.GOLD].values())
        return self.state(), np.ones(1), False

    def state(self):
        rich = self.gold >= 3
        return {
            Item.GOLD: self.gold,
            "bag": {Item.GOLD: self.gold},
            "room": Room.VAULT if rich else Room.HALL,
            "level": Level.HIGH if rich else Level.LOW,
            "mood": Mood.CALM,
        }


class Timed(Shop):
    metadata: ClassVar = {"render_fps": 60}

    def reset(self, *, seed=None, options=None):
        self.began = time.perf_counter()
        return super().reset(seed=seed)

    def info(self):
        spent = time.perf_counter() - self.began
        return {**super().info(), "age": spent, "at": time.time_ns(), "cost": {"ms": spent % 1e-4}}


def timed():
    return wrappers.RecordEpisodeStatistics(wrappers.TimeLimit(Timed(), 12))
