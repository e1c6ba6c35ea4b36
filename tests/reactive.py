"""Small games whose faults need a player who watches."""

import math
import random

from gymnasium import spaces


class Parry:
    """A boss winds up at random times. A parry in the last `window` steps of that stuns him."""

    action_space = spaces.Discrete(4)
    action_names = ("wait", "strike", "parry", "roll")
    steps_per_second = 20

    def __init__(self, windup=3, window=3, stun=4, flag="windup"):
        self.length, self.window, self.stun, self.flag = windup, window, stun, flag

    def reset(self, seed):
        self.random = random.Random(seed)
        self.hp, self.boss_hp, self.stunned, self.recovering = 2, 12, 0, 0
        self.until_blow, self.parried, self.sway = self._pause(), False, 0.0
        return self._state()

    def step(self, action):
        self.sway += self.random.gauss(0, 1)
        if self.recovering:
            self.recovering, action = self.recovering - 1, 0
        if self.stunned:
            self.stunned -= 1
            self.boss_hp -= action == 1
        else:
            if action == 2 and self.until_blow <= self.window:
                self.parried = True
            elif action:
                self.recovering = 4
            self.until_blow -= 1
            if not self.until_blow:
                self.hp -= not self.parried
                self.stunned, self.parried = self.stun * self.parried, False
                self.until_blow = self._pause()
        return self._state(), 0.0, self.hp <= 0 or self.boss_hp <= 0

    def _pause(self):
        return self.length + self.random.randint(6, 16)

    def _state(self):
        return {
            self.flag: not self.stunned and self.until_blow <= self.length,
            "stunned": self.stunned > 0,
            "hp": self.hp,
            "boss_hp": self.boss_hp,
            "sway": self.sway,
        }


class Trade:
    """A price swings about 20 with a random period and phase. Each trade has a fee."""

    action_space = spaces.Discrete(3)
    action_names = ("wait", "buy", "sell")
    steps_per_second = 4

    def reset(self, seed):
        self.random = random.Random(seed)
        self.phase, self.gold, self.stock = self.random.uniform(0, 2 * math.pi), 100.0, 0
        return self._state()

    def step(self, action):
        if action == 1 and self.gold >= self.price + 1 and self.stock < 5:
            self.gold, self.stock = self.gold - self.price - 1, self.stock + 1
        elif action == 2 and self.stock:
            self.gold, self.stock = self.gold + self.price - 1, self.stock - 1
        self.phase += self.random.uniform(0.0, 0.6)
        return self._state(), 0.0, False

    def _state(self):
        self.price = round(20 + 5 * math.sin(self.phase) + self.random.gauss(0, 0.5), 1)
        weather = self.random.randint(0, 9)
        return {"price": self.price, "gold": self.gold, "stock": self.stock, "weather": weather}


class Crossing:
    """A road lies from 6 to 15. Only a dash that begins as the light turns green is in time."""

    action_space = spaces.Discrete(4)
    action_names = ("wait", "walk", "dash", "back")
    steps_per_second = 10

    def __init__(self, green=5):
        self.green = green

    def reset(self, seed):
        self.random = random.Random(seed)
        self.x, self.clock, self.turns_green = 0, 0, self.random.randint(10, 45)
        return self._state()

    def step(self, action):
        self.x = max(0, self.x + (0, 1, 3, -1)[action])
        self.clock += 1
        state = self._state()
        return state, 0.0, (6 <= self.x <= 15 and state["light"] != "green") or self.x > 15

    def _state(self):
        since = self.clock - self.turns_green
        light = "green" if 0 <= since < self.green else "amber" if -3 <= since < 0 else "red"
        cars = self.random.randint(0, 3)
        return {"x": self.x, "light": light, "cars": cars, "across": self.x > 15}


class Fetch:
    """The player, a key and a door are anywhere in a room. Nothing says how near they are."""

    action_space = spaces.Discrete(5)
    action_names = ("wait", "up", "down", "left", "right")
    steps_per_second = 5

    def reset(self, seed):
        cells = [(x, y) for x in range(9) for y in range(9)]
        self.at, self.key, self.door, self.cat = random.Random(seed).sample(cells, 4)
        self.has_key = False
        return self._state()

    def step(self, action):
        dx, dy = ((0, 0), (0, -1), (0, 1), (-1, 0), (1, 0))[action]
        self.at = min(max(self.at[0] + dx, 0), 8), min(max(self.at[1] + dy, 0), 8)
        self.has_key |= self.at == self.key
        state = self._state()
        return state, 0.0, state["escaped"]

    def _state(self):
        places = {"": self.at, "key_": self.key, "door_": self.door, "cat_": self.cat}
        state = {name + axis: at[i] for name, at in places.items() for i, axis in enumerate("xy")}
        return state | {"has_key": self.has_key, "escaped": self.has_key and self.at == self.door}


class Follow:
    """A stick must keep a cursor on a wandering spot, with a button held."""

    action_space = spaces.Dict({"stick": spaces.Box(-1, 1, (1,)), "dig": spaces.Discrete(2)})
    steps_per_second = 10

    def reset(self, seed):
        self.random = random.Random(seed)
        self.x, self.spot, self.close = 0.0, self.random.uniform(-5, 5), 0
        return self._state()

    def step(self, action):
        self.x += float(action["stick"][0])
        self.spot += self.random.uniform(-0.4, 0.4)
        self.close += abs(self.x - self.spot) < 0.7 and bool(action["dig"])
        return self._state(), 0.0, False

    def _state(self):
        return {"me": {"x": self.x}, "spot": [self.spot, 0.0], "close": self.close}


class Gates:
    """A sign names the one gate of three that is safe. After a gate, only resting is legal."""

    action_space = spaces.Discrete(4)
    action_names = ("rest", "red", "green", "blue")

    def __init__(self, crash_at=None):
        self.crash_at = crash_at

    def reset(self, seed):
        self.random, self.passed, self.tired = random.Random(seed), 0, False
        return self._state()

    def legal_actions(self):
        return [0] if self.tired else [1, 2, 3]

    def step(self, action):
        assert action in self.legal_actions()
        is_wrong = bool(action) and self.action_names[action] != self.sign
        self.passed, self.tired = self.passed + (bool(action) and not is_wrong), bool(action)
        if self.passed == self.crash_at:
            raise IndexError("no such gate")
        return self._state(), 0.0, is_wrong

    def _state(self):
        self.sign = self.random.choice(self.action_names[1:])
        mask = [action in self.legal_actions() for action in range(4)]
        return {"sign": self.sign, "passed": self.passed, "action_mask": mask}
