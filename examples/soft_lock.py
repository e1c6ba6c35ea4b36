"""A ledge with a pit. A crate gets the player out of the pit, and the crate can be broken."""

import random

from gymnasium.spaces import Discrete

LENGTH, CRATE, PIT = 16, 4, range(9, 12)


class Ledge:
    action_space = Discrete(5)
    action_names = ("wait", "left", "right", "jump", "kick")
    steps_per_second = 5

    def reset(self, seed):
        self.random = random.Random(seed)
        self.x, self.crate, self.cracks = 0, CRATE, 0
        return self._state()

    def step(self, action):
        if action in (1, 2) and self.random.random() < 0.95:
            self._walk(1 if action == 2 else -1)
        elif action == 3 and self._can_climb():
            self.x = PIT.stop
        elif action == 4 and self.crate == self.x + 1:
            # The bug: the designer counted on the crate falling in ahead of the player.
            self.cracks += 1
            self.crate = None if self.cracks == 3 else self.crate
        return self._state(), 0.0, self.x == LENGTH - 1

    def _walk(self, way):
        to = self.x + way
        if not 0 <= to < LENGTH or (self.x in PIT and to not in PIT):
            return
        if to == self.crate and to not in PIT:
            self.crate += way
        self.x = to

    def _can_climb(self):
        return self.x in PIT and self.crate in PIT

    def _state(self):
        in_pit = self.x in PIT
        return {
            "x": self.x,
            "in_pit": in_pit,
            "cracks": self.cracks,
            "ways_out": int(self._can_climb() or not in_pit),
        }
