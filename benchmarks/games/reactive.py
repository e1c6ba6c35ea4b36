"""Small games that need a player who watches."""

from __future__ import annotations

import random
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

Outcome = tuple[dict[str, Any], float, bool]


class Turret:
    """An analogue stick turns a gun. A drone drifts, and a shot that misses heats the gun."""

    action_space = spaces.Dict(
        {"turn": spaces.Box(-1, 1, (1,), np.float32), "fire": spaces.Discrete(2)}
    )
    steps_per_second = 15

    def reset(self, seed: int) -> dict[str, Any]:
        self.random = random.Random(seed)
        self.aim, self.heat, self.kills = 0.0, 0, 0
        self._launch()
        return self._state()

    def step(self, action: dict[str, Any]) -> Outcome:
        self.aim = min(max(self.aim + 9 * float(action["turn"][0]), -90), 90)
        self.heat = max(self.heat - 1, 0)
        if action["fire"] and not self.heat:
            if abs(self.aim - self.drone) < 7:
                self.kills += 1
                self._launch()
            else:
                self.heat = 12
        self.drift += self.random.gauss(0, 0.3)
        self.drone = min(max(self.drone + self.drift, -90), 90)
        return self._state(), 0.0, False

    def _launch(self) -> None:
        self.drone, self.drift = self.random.uniform(-70, 70), self.random.gauss(0, 1)

    def _state(self) -> dict[str, Any]:
        wind = self.random.gauss(0, 5)
        values = {"aim": self.aim, "drone": self.drone, "heat": self.heat, "kills": self.kills}
        return values | {"wind": wind}


class Elements:
    """A duel by turns. The foe's ward changes at random, and one spell beats each ward.

    A wrong spell comes back. Spells need mana, which resting restores.
    """

    action_space = spaces.Discrete(4)
    action_names = ("rest", "flame", "frost", "spark")
    _BEATEN_BY: ClassVar[dict[str, int]] = {"ice": 1, "lava": 2, "water": 3}

    def reset(self, seed: int) -> dict[str, Any]:
        self.random = random.Random(seed)
        self.hp, self.foe_hp, self.mana = 6, 20, 3
        self.ward = self.random.choice(list(self._BEATEN_BY))
        return self._state()

    def legal_actions(self) -> list[int]:
        return [0, 1, 2, 3] if self.mana else [0]

    def step(self, action: int) -> Outcome:
        self.mana = self.mana - 1 if action else 3
        if action == self._BEATEN_BY[self.ward]:
            self.foe_hp -= 1
        elif action:
            self.hp -= 1
        if self.random.random() < 0.4:
            self.ward = self.random.choice(list(self._BEATEN_BY))
        return self._state(), 0.0, self.hp <= 0 or self.foe_hp <= 0

    def _state(self) -> dict[str, Any]:
        return {"ward": self.ward, "hp": self.hp, "foe_hp": self.foe_hp, "mana": self.mana}


class Rhythm:
    """Notes fall in three lanes. A button must be pressed as its note lands, and only then."""

    action_space = spaces.MultiBinary(3)
    action_names = ("left", "middle", "right")
    steps_per_second = 10

    def reset(self, seed: int) -> dict[str, Any]:
        self.random = random.Random(seed)
        self.notes, self.points = [self._height() for _ in range(3)], 0
        return self._state()

    def step(self, action: Any) -> Outcome:
        for lane, (height, pressed) in enumerate(zip(self.notes, action, strict=True)):
            if pressed:
                self.points = self.points + 1 if height <= 1 else max(self.points - 2, 0)
            is_over = not height or (pressed and height <= 1)
            self.notes[lane] = self._height() if is_over else height - 1
        return self._state(), 0.0, False

    def _height(self) -> int:
        return self.random.randint(6, 14)

    def _state(self) -> dict[str, Any]:
        return {"notes": list(self.notes), "points": self.points}


class Keeper:
    """A ball comes at a goal, high or low. A save takes being there, and a jump for a high one."""

    action_space = spaces.MultiDiscrete([3, 2])
    action_names = ("run", "jump")
    steps_per_second = 10

    def reset(self, seed: int) -> dict[str, Any]:
        self.random, self.y, self.saves = random.Random(seed), 0.0, 0
        self._shoot()
        return self._state()

    def step(self, action: Any) -> Outcome:
        run, jump = action
        self.y += (0, -1.5, 1.5)[run]
        self.ball_y, self.distance = self.ball_y + self.swerve, self.distance - 1
        is_goal = not self.distance and (
            abs(self.y - self.ball_y) > 2 or bool(jump) != self.is_high
        )
        if not self.distance and not is_goal:
            self.saves += 1
            self._shoot()
        return self._state(), 0.0, is_goal

    def _shoot(self) -> None:
        self.ball_y, self.swerve = self.random.uniform(-5, 5), self.random.uniform(-0.3, 0.3)
        self.distance, self.is_high = self.random.randint(10, 14), self.random.random() < 0.5

    def _state(self) -> dict[str, Any]:
        ball = {"y": self.ball_y, "distance": self.distance, "high": self.is_high}
        return {"y": self.y, "ball": ball, "saves": self.saves}
