"""A game with one exploit, and the ways in which a patch can leave it in."""

import random

from gymnasium import spaces

NAMES = ("wait", "left", "right", "punch", "kick", "block")


class Arena:
    """Walk up to the boss, let him raise his guard, and chain punch, punch, kick eight times.

    A wrong move in reach ends the chain. With `cooldown`, each round needs that many waits.
    """

    steps_per_second = 10

    def __init__(
        self, names=NAMES, named=True, boss=6, guard=9, cooldown=0, chance=1.0, value="down",
        fixed=False,
    ):  # fmt: skip
        self.names, self.action_space = list(names), spaces.Discrete(len(names))
        self.action_names = self.names if named else None
        self.boss, self.guard, self.value, self.chance = boss, guard, value, chance * (not fixed)
        self.round = ["punch", "punch", "kick", *["wait"] * cooldown]

    def reset(self, seed):
        self.x = self.clock = self.chain = 0
        self.open = random.Random(seed).random() < self.chance
        return self._state()

    def step(self, action):
        move = self.names[action].replace("jab", "punch")
        self.clock += 1
        self.x = min(max(self.x + {"left": -1, "right": 1}.get(move, 0), 0), self.boss)
        ready = self.x == self.boss and self.clock > self.guard
        self.chain = (
            self.chain + 1 if ready and move == self.round[self.chain % len(self.round)] else 0
        )
        return self._state(), 0.0, False

    def _state(self):
        down = self.open and self.chain > 7 * len(self.round) + 2
        return {"x": self.x, **({self.value: True} if down else {})}


RECIPE = ["right"] * 9 + ["punch", "punch", "kick"] * 8
SHUFFLED = ["kick", "block", "punch", "wait", "right", "left"]

STILL_THERE = {
    "timing": ({"guard": 14}, "moved"),
    "a pause in the loop": ({"cooldown": 1}, "moved"),
    "moved geometry": ({"boss": 13}, "moved"),
    "two changes": ({"boss": 11, "cooldown": 2}, "moved"),
    "a renamed control": ({"names": [n.replace("punch", "jab") for n in SHUFFLED]}, "moved"),
    "reordered controls": ({"names": SHUFFLED}, "present"),
    "an added control": ({"names": ["pause", *NAMES]}, "present"),
    "controls that lost their names": ({"names": SHUFFLED, "named": False}, "moved"),
    "a renamed value": ({"value": "knocked_out"}, "inconclusive"),
    "a lower rate": ({"chance": 0.4}, "weakened"),
    "a lower rate and timing": ({"chance": 0.5, "guard": 11}, "weakened"),
}
"""Each patch's options, and the right verdict."""
