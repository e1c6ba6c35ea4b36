"""Games that crash and hang."""

import ctypes
import os
import random
import sys
import time

import numpy as np
from gymnasium import spaces

from breakplay.errors import EngineFault
from tests.games import Cards, DrawnLock


class Mined(DrawnLock):
    """A lock with a fourth button, which sets off `bug` if pressed `presses` times in a row."""

    action_space = spaces.Discrete(4)
    action_names = ("A", "B", "C", "X")

    def __init__(self, bug="raise", presses=1, chance=1.0, at_pins=None, **options):
        super().__init__(**{"slip": 0, **options})
        self.bug, self.presses, self.chance, self.at_pins = bug, presses, chance, at_pins

    def reset(self, seed):
        self.pressed, self.dice = 0, random.Random(seed)
        return super().reset(seed)

    def step(self, action):
        self.pressed = self.pressed + 1 if action == 3 else 0
        due = self.pressed == self.presses and self.at_pins in (None, self.pins)
        if self.dice.random() < self.chance and due:
            os.write(self.log, b"!")
            print("last words")
            go_wrong(self.bug)
        return super().step(action)


def go_wrong(bug):
    match bug:
        case "raise":
            np.zeros(2).reshape(3)
        case "quit":
            sys.exit(4)
        case "exit":
            os._exit(3)
        case "segfault":
            ctypes.string_at(0)
        case "abort":
            os.abort()
        case "kill":
            os.kill(os.getpid(), 9)
        case "sleep":
            time.sleep(300)
        case "hold the interpreter":
            sum(range(10**15))
        case "recurse":
            go_wrong(bug)
        case "engine":
            raise EngineFault("SIGSEGV", where="player.gd:42", output="engine's last words")
        case "grow":
            hoard = []
            while len(hoard) < 200:
                hoard.append(b"x" * 5_000_000)
                time.sleep(0.01)


class TwoSegfaults(Mined):
    def step(self, action):
        if action == 0:
            ctypes.string_at(0)
        if action == 3:
            ctypes.string_at(0)
        return super().step(action)


class Slow(DrawnLock):
    """At one line, B takes a second and C takes five minutes."""

    def step(self, action):
        time.sleep((0, 1, 300)[action])
        return super().step(action)


class Greedy(DrawnLock):
    """At one line, B takes 300 MB for a while, and C takes 1,000."""

    def step(self, action):
        hoard = []
        while len(hoard) < (0, 60, 200)[action]:
            hoard.append(b"x" * 5_000_000)
            time.sleep(0.01)
        return super().step(action)


class BadReset(Mined):
    def reset(self, seed):
        if random.Random(seed).random() < self.chance:
            print("no level")
            go_wrong(self.bug)
        self.pressed, self.dice = -(10**9), random.Random(seed)
        return DrawnLock.reset(self, seed)

    def step(self, action):
        return DrawnLock.step(self, action)


class BadStart(Mined):
    def __init__(self, bug):
        print("no display")
        go_wrong(bug)


class BadPicture(DrawnLock):
    def render(self):
        os.abort()


class Stick:
    """Breaks when the stick is pushed far up with the second button down."""

    action_space = spaces.Tuple((spaces.Box(-1, 1, (2,)), spaces.MultiBinary(2)))

    def __init__(self, log):
        self.log = log

    def reset(self, seed):
        return {}

    def step(self, action):
        (_, up), (_, second) = action
        if up > 0.3 and second:
            with open(self.log, "a") as log:  # noqa: PTH123
                log.write("!")
            raise OverflowError
        return {}, 0.0, False


class Guarded(Mined):
    def step(self, action):
        if action == 3 and self.pins != 2:
            go_wrong("raise")
        return DrawnLock.step(self, action)


class Worn(DrawnLock):
    """Fails at its `after`-th step since it started, whatever is played."""

    def __init__(self, after):
        super().__init__()
        self.left = after

    def step(self, action):
        self.left -= 1
        if not self.left:
            raise MemoryError
        return super().step(action)


class MarkedCards(Cards):
    def step(self, action):
        if action == 13 and self.played[-1:] == [10]:
            raise KeyError(action)
        return super().step(action)


def process_id(player):
    return os.getpid()


def hash_seed(player):
    return os.environ["PYTHONHASHSEED"]
