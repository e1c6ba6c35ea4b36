"""Small noisy games, each with one planted fault. No strategy was tuned on these."""

from __future__ import annotations

import math
import random
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

Outcome = tuple[dict[str, Any], float, bool]


class Tower:
    """A detour, then a climb: a crate let go in mid-air counts as ground, and can be caught again.

    The crate lies on the side away from the balcony. The game can save and restore.
    """

    action_space = spaces.MultiBinary(4)
    action_names = ("LEFT", "RIGHT", "JUMP", "GRAB")

    def reset(self, seed: int) -> dict[str, Any]:
        self.random = random.Random(seed)
        self.x, self.y, self.vy = 4 + self.random.uniform(-0.3, 0.3), 0.0, 0.0
        self.crate_x, self.crate_y = 14.0, 0.0
        self.carrying = self.footing = self.jumped = False
        return self._state()

    def step(self, action: NDArray[np.int8]) -> Outcome:
        left, right, jump, grab = action.tolist()
        if jump and not self.jumped and (self.footing or self.y == 0):
            self.vy = self.random.uniform(0.95, 1.05)
        self.jumped = bool(jump)
        self.footing = self.carrying and not grab and self.vy <= 0
        reach = abs(self.x - self.crate_x) < 1.2 and abs(self.y - self.crate_y) < 1.2
        self.carrying = bool(grab) and reach
        pace = (0.5 if self.carrying else 0.8) * self.random.uniform(0.9, 1.1)
        self.x = min(20.0, max(0.0, self.x + (right - left) * pace))
        self.y = max(0.0, self.y + self.vy)
        self.vy = self.vy - 0.3 if self.y else 0.0
        if self.carrying:
            self.crate_x, self.crate_y = self.x, self.y
        else:
            self.crate_y = max(0.0, self.crate_y - 0.5)
        return self._state(), 0.0, False

    def save(self) -> Any:
        return {**vars(self), "random": self.random.getstate()}

    def restore(self, saved: Any) -> None:
        vars(self).update(saved, random=self.random)
        self.random.setstate(saved["random"])

    def _state(self) -> dict[str, Any]:
        return {
            "x": self.x,
            "y": self.y,
            "crate_x": self.crate_x,
            "crate_y": self.crate_y,
            "carrying": self.carrying,
        }


class Lift:
    """An interrupted event: a lift that loses power on its way up believes that it arrived.

    Sent down again, it goes a whole floor from where it stopped, into the cellar. The power needs
    the fuse from the store, and the doors must be shut. Nothing hints at any of it.
    """

    action_space = spaces.MultiDiscrete([3, 6])
    action_names = ("walk", "use")
    _STORE, _SWITCH, _CAR = 0, 5, 7
    _TAKE, _POWER, _DOORS, _UP, _DOWN = range(1, 6)
    _FLOOR = 10.0

    def reset(self, seed: int) -> dict[str, Any]:
        self.random = random.Random(seed)
        self.room, self.last_use, self.floor = 3, 0, 0
        self.height = self.to_go = 0.0
        self.fuse = self.power = self.shut = False
        self.cat = self.random.randrange(8)
        return self._state()

    def step(self, action: NDArray[np.int64]) -> Outcome:
        walk, use = action.tolist()
        if walk and self.random.random() > 0.004:
            self.room = min(self._CAR, max(0, self.room + (1 if walk == 2 else -1)))
        if use != self.last_use:
            self._use(use)
        self.last_use = use
        moved = math.copysign(min(abs(self.to_go), self.random.uniform(1.4, 1.8)), self.to_go)
        self.height, self.to_go = self.height + moved, self.to_go - moved
        self.cat = (self.cat + (self.random.random() < 0.3)) % 8
        return self._state(), 0.0, False

    def _use(self, use: int) -> None:
        if use == self._TAKE and self.room == self._STORE:
            self.fuse = True
        elif use == self._POWER and self.room == self._SWITCH and self.fuse:
            self.power, self.to_go = not self.power, 0.0
        elif self.room == self._CAR and not self.to_go:
            if use == self._DOORS:
                self.shut = not self.shut
            elif self.power and self.shut and use == (self._DOWN if self.floor else self._UP):
                self.to_go = -self._FLOOR if self.floor else self._FLOOR
                self.floor = 1 - self.floor

    def _state(self) -> dict[str, Any]:
        return {
            "room": self.room,
            "fuse": self.fuse,
            "power": self.power,
            "shut": self.shut,
            "floor": self.floor,
            "height": self.height,
            "cat": self.cat,
            "in_cellar": self.height < -3,
        }


class Rally:
    """A lucky way and a sure way over a river. Driving straight in works one time in four.

    Boosts from drifts to alternate sides stack, and a car that is fast enough skims the water.
    """

    action_space = spaces.Tuple((spaces.Box(-1, 1, (1,)), spaces.MultiBinary(2)))
    action_names = (("steer",), ("GAS", "DRIFT"))

    def reset(self, seed: int) -> dict[str, Any]:
        self.random = random.Random(seed)
        self.x = self.y = self.speed = self.boost = 0.0
        self.heading = self.random.gauss(0, 0.03)
        self.charge = self.side = 0
        return self._state()

    def step(self, action: tuple[NDArray[np.float32], NDArray[np.int8]]) -> Outcome:
        steer, (gas, drift) = action[0].item(), action[1].tolist()
        self.heading += 0.12 * steer + self.random.gauss(0, 0.005)
        if drift and abs(steer) > 0.5 and self.speed > 0.5:
            self.charge += 1 if steer > 0 else -1
        else:
            if abs(self.charge) >= 3:
                self.boost = 0.6 + self.boost * (self.charge * self.side < 0)
                self.side = self.charge
            self.charge = 0
        self.boost *= 0.97
        self.speed = 0.7 * self.speed + 0.3 * gas * (1 + self.boost)
        self.x += self.speed * math.sin(self.heading)
        self.y += self.speed * math.cos(self.heading)
        wading = 45 < self.y < 51 and self.speed < 2.2
        lost = abs(self.x) > 10 or (wading and self.random.random() < 0.2)
        return self._state(), 0.0, lost

    def _state(self) -> dict[str, Any]:
        return {
            "x": self.x,
            "y": self.y,
            "heading": self.heading,
            "speed": self.speed,
            "charge": self.charge,
            "boost": self.boost,
        }
