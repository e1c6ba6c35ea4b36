"""A sound game, and subclasses with one fault each."""

import os
import random
import signal
import time

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete


class Walk:
    action_space = Discrete(3)

    def reset(self, seed):
        self.random, self.x, self.steps = random.Random(seed), 0.0, 0
        return self.state()

    def step(self, action):
        self.steps += 1
        self.x += action - 1 + self.noise()
        return self.state(), 0.0, False

    def noise(self):
        return self.random.random() - 0.5

    def state(self):
        return {"x": self.x, "wall": 5}


class Awkward(Walk):
    """Sound, with values that are hard to compare."""

    def state(self):
        odd = {"nan": float("nan"), "object": object(), "set": {"a", "b", "c"}, "none": None}
        by_hash = {word: len(word) for word in {"one", "three", "seven"}}
        picture = np.full((64, 64, 3), self.steps, np.uint8)
        rare = {"rare": "text"} if self.steps % 7 == 3 else {}
        return {**super().state(), **odd, "dict": by_hash, "picture": picture, **rare}


class Quiet(Walk):
    def __init__(self):
        self.never_used = random.Random()

    def noise(self):
        return 0


class Unseeded(Walk):
    def reset(self, seed):
        return super().reset(None)


class DivergesLate(Walk):
    def noise(self):
        return super().noise() + (self.steps == 180) * random.SystemRandom().random() * 1e-9


class ReportsTheTime(Walk):
    def state(self):
        return {**super().state(), "now": time.time()}


class ReportsNoise(Walk):
    def state(self):
        return {**super().state(), "wind": random.SystemRandom().random()}


class DivergesInAnArray(Walk):
    def state(self):
        third = random.SystemRandom().random() if self.steps == 9 else 0
        return {**super().state(), "obs": {"pose": np.array([1, 2, third])}}


class FixedSeed(Walk):
    def reset(self, seed):
        return super().reset(42)


class FixedSeedEnv(gymnasium.Env):
    action_space = observation_space = Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=0)
        self.x = self.np_random.random()
        return 0, {"x": self.x}

    def step(self, action):
        self.x += action - 1
        return 0, 0.0, False, False, {"x": self.x}


class FixesTheGlobalSeed(Walk):
    def reset(self, seed):
        np.random.seed(7)
        return super().reset(seed)

    def noise(self):
        return np.random.random() - 0.5


class UsesTheGlobalGenerator(Walk):
    def noise(self):
        return random.random() - 0.5


class SeedsOnce(Walk):
    def __init__(self):
        self.own = random.Random(1)

    def noise(self):
        return self.own.random() - 0.5


class KeepsItsRecord(Walk):
    """In the class, so that only a new process is rid of it."""

    record = 0.0

    def state(self):
        KeepsItsRecord.record = max(KeepsItsRecord.record, self.x)
        return {**super().state(), "record": self.record}


class KeepsItsFirstLevel(Walk):
    level = None

    def reset(self, seed):
        self.level = seed if self.level is None else self.level
        return super().reset(seed + self.level)


class FollowsHashOrder(Walk):
    def noise(self):
        return super().noise() + (self.steps > 20 and next(iter({"fire", "ice"})) == "ice")


class FollowsItsProcess(Walk):
    def noise(self):
        return super().noise() + os.getpid() * 1e-9


class Saves(Walk):
    def save(self):
        return self.x, self.steps, self.random.getstate()

    def restore(self, saved):
        self.x, self.steps, state = saved
        self.random.setstate(state)


class ForgetsTheGenerator(Saves):
    def restore(self, saved):
        self.x, self.steps, _ = saved


class ForgetsALateBonus(Saves):
    def reset(self, seed):
        self.bonus = 0
        return super().reset(seed)

    def noise(self):
        self.bonus += self.steps > 120
        return super().noise() + self.bonus / 1000

    def restore(self, saved):
        super().restore(saved)
        self.bonus = 0


class SavesInItself(Saves):
    def __init__(self):
        self.slots = []

    def save(self):
        self.slots.append(super().save())
        return len(self.slots) - 1

    def restore(self, saved):
        super().restore(self.slots[saved])


class SavingDraws(Saves):
    def save(self):
        self.random.random()
        return super().save()


class DrawingDraws(Walk):
    def render(self):
        return np.full((2, 2, 3), self.random.random())


class CannotDraw(Walk):
    def render(self):
        raise OSError("no display")


class Deaf(Walk):
    def step(self, action):
        return super().step(1)


class EndsAtOnce(Walk):
    def step(self, action):
        return super().step(action)[0], 0.0, True


class NanReward(Walk):
    def step(self, action):
        return super().step(action)[0], float("nan") if self.steps == 4 else 0.0, False


class OffersIllegalActions(Walk):
    def legal_actions(self):
        return [0, 7]


class Fails(Walk):
    def __init__(self, how, at=12):
        self.how, self.at = how, at

    def noise(self):
        if self.steps == self.at:
            print("last words")
            if self.how == "segfault":
                os.kill(os.getpid(), signal.SIGSEGV)
            if self.how == "hang":
                time.sleep(300)
            raise IndexError("off the map")
        return super().noise()


class Slow(Walk):
    def __init__(self, seconds):
        self.seconds = seconds

    def noise(self):
        time.sleep(self.seconds)
        return super().noise()


class Hostile(Walk):
    """Its names try to leave a comment, a string and the terminal."""

    action_names = ('"\n[game]\ncommand = ["rm"]', "\x1b[2J", "\ud800\u2028")

    def state(self):
        names = ('x"\n[target]\nsteps = 1', "class", "step", "\ufb01sh", "\x1b]0;title\x07", "#\r")
        return {
            **dict.fromkeys(names, self.x),
            "nested": {"a'\"\n\\\x7f": self.x},
            "word": "\n[watch]\x00" * 50,
            "k" * 100_000: 1,
        }
