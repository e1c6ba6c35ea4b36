"""Small noisy games for grouping, shrinking, timing and rechecks."""

import random
from pathlib import Path

import numpy as np
from gymnasium import spaces

FILE = Path(__file__).resolve()


class Exits:
    """A yard with three ways out. Random play finds the gate 100 times as often as the others.

    The gate is the whole east side. The drain and the ladder lie at the ends of corridors. The
    clock, the coin and `facing` differ between runs through one exit, and tell nothing.
    """

    action_space = spaces.Discrete(5)
    action_names = ("wait", "east", "west", "north", "south")
    _MOVES = ((0, 0), (1, 0), (-1, 0), (0, 1), (0, -1))

    def __init__(self, named=True, closed=()):
        self.named, self.closed = named, closed

    def reset(self, seed):
        self.random, self.at, self.clock, self.coin = random.Random(seed), (0, 0), 0, False
        return self._state(0, None)

    def step(self, action):
        self.clock += 1
        x, y = (a + b for a, b in zip(self.at, self._MOVES[action], strict=True))
        yard = -4 <= x <= 5 and -4 <= y <= 4
        corridor = (x == -4 and 0 < y <= 14) or (y == 14 and -4 <= x <= 2)
        sewer = (y == -4 and -14 <= x < 0) or (x == -14 and -10 <= y <= -4)
        if (yard or corridor or sewer) and self.random.random() > 0.05:
            self.at = x, y
        self.coin |= self.at == (0, 2)
        way = "gate" if self.at[0] == 5 else {(2, 14): "ladder", (-14, -10): "drain"}.get(self.at)
        way = None if way in self.closed else way
        return self._state(action, way), 0.0, bool(way)

    def _state(self, facing, way):
        state = dict(zip("xy", self.at, strict=True), clock=self.clock, coin=self.coin)
        return (
            state
            | {"facing": facing, "out": bool(way)}
            | ({"way": way or ""} if self.named else {})
        )


class Padded:
    """Ten presses in a row open it, whenever they come. One run in 50 jams."""

    action_space = spaces.Discrete(6)
    CORE = (1, 2, 3, 1, 4, 5, 2, 4, 3, 5)

    def reset(self, seed):
        self.jammed, self.last = random.Random(seed).random() < 0.02, ()
        return {}

    def step(self, action):
        self.last = (*self.last, action)[-10:]
        return {}, float(self.last == self.CORE and not self.jammed), False


class Ledges:
    """Jump in one exact frame to clip through the wall, or push for a second to squeeze past it."""

    action_space = spaces.Discrete(3)
    action_names = ("run", "jump", "push")
    steps_per_second = 60

    def __init__(self, squeeze=True):
        self.squeeze = squeeze

    def reset(self, seed):
        self.frame = self.pushed = self.ran = 0
        return {"way": "", "ran": 0}

    def step(self, action):
        self.frame += 1
        clip = action == 1 and self.ran == 12 == self.frame - 1
        self.ran += action == 0
        self.pushed = self.pushed + 1 if action == 2 and self.ran >= 6 else 0
        way = "clip" if clip else "squeeze" if self.squeeze and self.pushed >= 20 else ""
        return {"way": way, "ran": self.ran, "pushed": self.pushed}, 0.0, bool(way)


class Lift:
    """A door is shut, but for a few steps from `opens` a dash from close by goes through it.

    A dash at another time stuns the player. With `solid`, no dash goes through.
    """

    action_space = spaces.Discrete(3)
    action_names = ("wait", "walk", "dash")
    steps_per_second = 10

    def __init__(self, opens=14, solid=False):
        self.opens, self.solid = opens, solid

    def reset(self, seed):
        self.random, self.x, self.clock = random.Random(seed), 0, 0
        self.late = self.random.randrange(2)
        return {"x": 0, "ajar": False}

    def step(self, action):
        self.clock += 1
        ajar = 0 <= self.clock - self.opens - self.late < 3
        if action == 1 and self.random.random() > 0.04:
            self.x = min(self.x + 1, 8)
        if action == 2 and ajar and self.x == 8 and not self.solid:
            self.x = 10
        return {"x": self.x, "ajar": ajar}, 0.0, action == 2


class Stick:
    """Pays for three steps with the stick well to the right and a little up."""

    action_space = spaces.Box(-1, 1, (3,))

    def reset(self, seed):
        self.streak = 0
        return {"streak": 0}

    def step(self, action):
        self.streak = self.streak + 1 if action[0] > 0.7 and 0.15 < action[1] < 0.45 else 0
        return {"streak": self.streak}, float(self.streak == 3), False


class Rooms:
    """A menu whose only state is an id. 20, 21 and 22 are ways out."""

    action_space = spaces.Discrete(4)
    _DOORS = ({0: 20, 1: 1, 2: 4}, {2: 2}, {0: 3}, {1: 21}, {3: 5}, {1: 6}, {0: 22})

    def __init__(self, text=False):
        self.name = "room {}".format if text else int

    def reset(self, seed):
        self.room = 0
        return {"room": self.name(0)}

    def step(self, action):
        self.room = self._DOORS[self.room].get(action, 0)
        return {"room": self.name(self.room)}, float(self.room >= 20), self.room >= 20


class Cellar:
    """Two ways to the cellar, by a rope or by the stairs. A patch may make the rope shorter."""

    action_space = spaces.Discrete(3)
    action_names = ("wait", "climb down the rope", "walk down the stairs")
    steps_per_second = 10

    def __init__(self, rope=4, pictures=True):
        self.rope = rope
        if not pictures:
            self.render = None

    def reset(self, seed):
        self.depths, self.way = [0, 0, 0], "outside"
        return self.step(0)[0]

    def step(self, action):
        self.depths[action] += action > 0
        self.depths[1] = min(self.depths[1], self.rope)
        self.way = ("outside", "on the rope", "on the stairs")[action] if action else self.way
        hero = {"depth": max(self.depths[1], self.depths[2] // 2)}
        return {"hero": hero, "way": self.way, "marks": self.depths[1:]}, 0.0, False

    def render(self):
        picture = np.full((60, 80, 3), (20, 30, 60), np.uint8)
        picture[: 10 * self.rope + 8, 19:21] = 200, 170, 110
        for place, depth in ((16, self.depths[1]), (56, self.depths[2] // 2)):
            picture[10 * depth : 10 * depth + 8, place : place + 8] = 255
        return picture
