"""Small games whose right answers are known."""

import ctypes
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import gymnasium
import numpy as np
from gymnasium import spaces


class Lock:
    """Opens on C, A, B in a row. A press slips, and does nothing, with the chance `slip`.

    With `log`, every process appends to that file a "." for each step and "<seed>" for each reset.
    """

    action_space = spaces.Discrete(3)
    action_names = ("A", "B", "C")

    def __init__(self, code=(2, 0, 1), slip=0.02, log=None):
        self.code, self.slip = code, slip
        self.log = os.open(log or os.devnull, os.O_WRONLY | os.O_APPEND | os.O_CREAT)

    def reset(self, seed):
        os.write(self.log, f"<{seed}>".encode())
        self.random, self.pins = random.Random(seed), 0
        return {"pins": 0}

    def step(self, action):
        os.write(self.log, b".")
        if self.random.random() >= self.slip:
            self.pins = self.pins + 1 if action == self.code[self.pins] else 0
        opened = self.pins == len(self.code)
        return {"pins": self.pins}, float(opened), opened

    def close(self):
        os.close(self.log)


class SavingLock(Lock):
    def save(self):
        return self.pins, self.random.getstate()

    def restore(self, saved):
        self.pins, state = saved
        self.random.setstate(state)


class ForgetfulLock(SavingLock):
    """Its saves leave out the random generator."""

    def restore(self, saved):
        self.pins = saved[0]


class DrawnLock(Lock):
    steps_per_second = 10

    def render(self):
        picture = np.zeros((8, 32, 3), dtype=np.uint8)
        picture[:, : 8 * self.pins] = 255
        return picture


class BadlyDrawnLock(Lock):
    def render(self):
        raise OSError("no display")


class Unready(Lock):
    @property
    def action_names(self):
        return {}["level"]


class ChattyLock(Lock):
    def __init__(self):
        super().__init__()
        print("chatter on starting")

    def step(self, action):
        print("chatter from Python")
        print("chatter on standard error", file=sys.stderr)
        os.write(1, b"chatter on the descriptor\n")
        ctypes.CDLL(None).puts(b"chatter from C")
        return super().step(action)


class FaultyLock(Lock):
    """Starts a child process, as an engine might, and fails at its `after`-th step."""

    def __init__(self, fault, after, **options):
        super().__init__(**options)
        self.fault, self.left = fault, after
        self.child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"])

    def step(self, action):
        self.left -= 1
        if not self.left:
            print("last words")
            match self.fault:
                case "raise":
                    np.zeros(2).reshape(3)
                case "quit":
                    sys.exit(4)
                case "exit":
                    os._exit(3)
                case "kill":
                    os.kill(os.getpid(), signal.SIGKILL)
                case "hang":
                    time.sleep(300)
        return super().step(action)


class Coin:
    """Wins with the chance `chance` at step `at`, whatever is played."""

    action_space = spaces.Discrete(4)

    def __init__(self, chance, at=4):
        self.chance, self.at = chance, at

    def reset(self, seed):
        self.wins, self.steps = random.Random(seed).random() < self.chance, 0
        return {}

    def step(self, action):
        self.steps += 1
        return {}, float(self.wins and self.steps == self.at), self.steps == self.at


class Doors:
    """Two presses of 1 leave by the window, and two of 2 by the chimney."""

    action_space = spaces.Discrete(3)

    def reset(self, seed):
        self.last = 0
        return {"out": False}

    def step(self, action):
        out, self.last = action == self.last != 0, action
        route = {"route": ("window", "chimney")[action - 1]} if out else {}
        return {"out": out, **route}, 0.0, out


class Cards:
    """Each of five cards can be played once."""

    action_space = spaces.Discrete(5, start=10)
    action_names = ("ten", "jack", "queen", "king", "ace")

    def reset(self, seed):
        self.hand, self.played = [10, 11, 12, 13, 14], []
        return {"played": self.played}

    def legal_actions(self):
        return self.hand

    def step(self, action):
        self.hand.remove(action)
        self.played.append(action)
        return {"played": self.played}, 0.0, False


class MaskedCards(gymnasium.Env):
    """`Cards` for Gymnasium, with the mask in `info`."""

    action_space = Cards.action_space
    observation_space = spaces.Discrete(1)

    def reset(self, *, seed=None, options=None):
        self.cards = Cards()
        return 0, self._info(self.cards.reset(seed))

    def step(self, action):
        return 0, 0.0, False, False, self._info(self.cards.step(action)[0])

    def _info(self, state):
        return {**state, "action_mask": np.isin(range(10, 15), self.cards.hand).astype(np.int8)}


_STICK = spaces.Box(-1, 1, (2,))
# Each space, with the test for the action that wins.
SPACES = {
    "discrete": (spaces.Discrete(5, start=-2), lambda a: a == -2),
    "multi_discrete": (spaces.MultiDiscrete([3, 4], start=[1, -1]), lambda a: list(a) == [3, -1]),
    "multi_binary": (spaces.MultiBinary([2, 2]), lambda a: a[0][1] and not a[1][0]),
    "box": (_STICK, lambda a: a[0] > 0.5 and a[1] < 0),
    "box_of_ints": (spaces.Box(0, 9, (1,), np.uint8), lambda a: a[0] == 9),
    "box_unbounded": (spaces.Box(-np.inf, np.inf, (), np.float64), lambda a: a < -0.5),
    "tuple": (spaces.Tuple((spaces.Discrete(3), _STICK)), lambda a: a[0] == 2 and a[1][0] > 0),
    "dict": (
        spaces.Dict(kick=spaces.Tuple((spaces.MultiBinary(1), _STICK)), move=spaces.Discrete(2)),
        lambda a: a["move"] == 1 and a["kick"][0][0] and a["kick"][1][1] > 0,
    ),
}


class Arcade(gymnasium.Env):
    """Pays for two winning actions in a row."""

    observation_space = spaces.Discrete(3)

    def __init__(self, space, strict=True):
        self.action_space, self.wins = SPACES[space]
        self.strict = strict

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.streak = 0
        return 0, {}

    def step(self, action):
        if self.strict and action not in self.action_space:
            raise ValueError(f"{action!r} is not an action")
        self.streak = self.streak + 1 if self.wins(action) else 0
        return self.streak, float(self.streak == 2), self.streak == 2, False, {}


class Scaler(Arcade):
    """Scales its action in place, as physics games often do."""

    def __init__(self):
        super().__init__("box")

    def step(self, action):
        outcome = super().step(action)
        action *= 100
        return outcome


class Script:
    """Reports the given states in turn, whatever is played."""

    action_space = spaces.Discrete(2)

    def __init__(self, states):
        self.states = states

    def reset(self, seed):
        self.steps = 0
        return self.states[0]

    def step(self, action):
        self.steps += 1
        return self.states[self.steps], 0.0, self.steps == len(self.states) - 1


FILE = Path(__file__).resolve()
