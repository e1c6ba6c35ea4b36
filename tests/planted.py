"""A game with three planted bugs. It imports nothing from the tests, so it runs anywhere."""

import ctypes
import os
import random
import subprocess
import sys
import time

from gymnasium import spaces

SLEEPER = [sys.executable, "-S", "-c", "import time; time.sleep(300)"]


class Planted:
    """Chatty, with an engine of its own and three bugs, each at the end of three presses."""

    action_space = spaces.Discrete(4)
    action_names = ("wait", "jump", "duck", "fire")

    def __init__(self, bugs=("segfault", "hang", "exception"), engine=True):
        self.bugs = bugs
        print("chatter on starting")
        if engine:  # It leaves the process group, as a launcher's child does.
            self.engine = subprocess.Popen(SLEEPER, start_new_session=True)

    def reset(self, seed):
        self.last = (0, 0, 0)
        return {"last": 0}

    def step(self, action):
        print("chatter from Python")
        print("chatter on standard error", file=sys.stderr)
        ctypes.CDLL(None).printf(b"C was given %d\n", action)
        self.last = (*self.last[1:], action)
        if self.last == (1, 2, 3) and "segfault" in self.bugs:
            ctypes.string_at(0)
        while self.last == (3, 3, 1) and "hang" in self.bugs:
            self.think()
            time.sleep(0.001)
        if self.last == (2, 1, 1) and "exception" in self.bugs:
            raise ValueError(f"no ammo in {object()}")
        return {"last": action}, 0.0, False

    def think(self):
        return sum(range(10_000))


class Safe:
    """Opens by either of two codes, and keeps its state. It has one bug, which may be fatal.

    With `log`, every process appends its id to that file at each reset.
    """

    action_space = spaces.Discrete(4)
    CODES = {"front": (0, 1, 2, 0), "back": (2, 2, 1, 0, 1)}  # noqa: RUF012

    def __init__(self, bug=None, pause=0.0, log=None, seeded=True):
        self.bug, self.pause, self.seeded = bug, pause, seeded
        self.log = os.open(log or os.devnull, os.O_WRONLY | os.O_APPEND | os.O_CREAT)

    def reset(self, seed):
        time.sleep(self.pause)
        os.write(self.log, b"%d\n" % os.getpid())
        self.noise = seed if self.seeded else random.SystemRandom().getrandbits(30)
        self.last = ()
        return self._state()

    def step(self, action):
        self.noise = (self.noise * 1103515245 + 12345) % 2**31
        if self.noise > 2**31 // 100:
            self.last = (*self.last[-4:], action)
        if self.bug and self.last[-3:] == (3, 0, 3):
            print("the dial came off")
            ctypes.string_at(0) if self.bug == "segfault" else {}["dial"]
        state = self._state()
        return state, float("door" in state), "door" in state

    def save(self):
        return self.noise, self.last

    def restore(self, saved):
        self.noise, self.last = saved

    def close(self):
        os.close(self.log)

    def _state(self):
        state = {}
        for door, code in self.CODES.items():
            state[door] = max(
                n for n in range(len(code) + 1) if not n or self.last[-n:] == code[:n]
            )
            state |= {"door": door} if state[door] == len(code) else {}
        return state
