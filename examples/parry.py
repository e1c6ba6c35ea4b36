"""A boss fight with one planted fault: his wind-up is so long that he need never land a blow."""

from __future__ import annotations

import random
from typing import Any

import numpy as np
from gymnasium import spaces


class Boss:
    """He winds up at random times. A parry in the last `window` steps before the blow stuns him."""

    action_space = spaces.Discrete(3)
    action_names = ("wait", "strike", "parry")
    steps_per_second = 20

    def __init__(self, window: int = 4) -> None:
        self.window = window

    def reset(self, seed: int) -> dict[str, Any]:
        self.random = random.Random(seed)
        self.hp, self.boss_hp, self.stun, self.busy, self.guard = 3, 15, 0, 0, False
        self.until_blow = self.random.randint(12, 30)
        return self.state()

    def step(self, action: int) -> tuple[dict[str, Any], float, bool]:
        if self.stun:
            self.stun -= 1
            self.boss_hp -= action == 1
        else:
            self.busy = max(self.busy - 1, 0)
            if action == 2 and not self.busy and self.until_blow <= self.window:
                self.guard = True
            elif action and not self.busy:
                self.busy = 8  # A swing at nothing leaves the player open.
            self.until_blow -= 1
        if not self.until_blow:
            self.hp -= not self.guard
            self.stun, self.guard = 10 * self.guard, False
            self.until_blow = self.random.randint(12, 30)
        return self.state(), 0.0, self.hp <= 0 or self.boss_hp <= 0

    def state(self) -> dict[str, Any]:
        windup = not self.stun and self.until_blow <= 7
        return {"hp": self.hp, "boss_hp": self.boss_hp, "windup": windup, "stunned": self.stun > 0}

    def render(self) -> Any:
        picture, state = np.full((60, 100, 3), 30, np.uint8), self.state()
        colour = (
            (240, 200, 60) if state["windup"] else (110, 110, 130) if self.stun else (200, 60, 60)
        )
        picture[15 + 12 * state["stunned"] : 55, 60:85] = colour
        picture[33:55, 25:37] = (120, 220, 255) if self.guard else (70, 130, 220)
        picture[4:8, 5 : 5 + 10 * self.hp] = (70, 130, 220)
        picture[4:8, 50 : 50 + 3 * max(self.boss_hp, 0)] = (200, 60, 60)
        return picture
