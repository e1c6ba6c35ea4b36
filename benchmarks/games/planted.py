"""Small noisy games, each with one planted fault. The default strategy was tuned on these."""

from __future__ import annotations

import random
from typing import Any

import numpy as np
from gymnasium import spaces

Outcome = tuple[dict[str, Any], float, bool]


class Route:
    """A timed route: guards sweep three corridors, and a late start is not fatal to one plan."""

    action_space = spaces.Discrete(5)
    action_names = ("WAIT", "UP", "DOWN", "LEFT", "RIGHT")
    _MOVES = ((0, 0), (0, -1), (0, 1), (-1, 0), (1, 0))
    _MAP = (
        "....#.......#...",
        "....#.......#...",
        "....#...#.......",
        "....#...#...#...",
        "....#...#...#...",
        "........#...#...",
    )
    # A doorway, and the part of each 12 steps during which its guard looks away.
    _DOORS = (((4, 5), 9), ((8, 0), 1), ((8, 1), 1), ((12, 2), 10))

    def reset(self, seed: int) -> dict[str, Any]:
        self.random = random.Random(seed)
        self.x = self.y = 0
        self.clock = self.random.randint(-1, 1)
        return {"x": 0, "y": 0, "caught": False}

    def step(self, action: int) -> Outcome:
        self.clock += 1
        dx, dy = self._MOVES[action] if self.random.random() > 0.02 else (0, 0)
        x, y = self.x + dx, self.y + dy
        if 0 <= x < 16 and 0 <= y < 6 and self._MAP[y][x] == ".":
            self.x, self.y = x, y
        caught = any(
            door == (self.x, self.y) and (self.clock - opens) % 12 >= 6
            for door, opens in self._DOORS
        )
        return {"x": self.x, "y": self.y, "caught": caught}, 0.0, caught


class Combo:
    """A repeated combo: JAB, KICK, SWEEP stuns the boss, and a stun can be renewed for ever."""

    action_space = spaces.Discrete(6)
    action_names = ("WAIT", "JAB", "KICK", "SWEEP", "BLOCK", "JUMP")

    def reset(self, seed: int) -> dict[str, Any]:
        self.random = random.Random(seed)
        self.boss_hp, self.hp, self.stun, self.last = 130.0, 30.0, 0, (0, 0)
        return {"boss_hp": self.boss_hp, "hp": self.hp, "stun": 0}

    def step(self, action: int) -> Outcome:
        if (*self.last, action) == (1, 2, 3):
            self.boss_hp -= self.random.uniform(6, 10)
            self.stun = 4
        elif action in (1, 2, 3) and self.random.random() < 0.5:
            self.boss_hp -= 1
        self.last = self.last[1], action
        self.stun = max(0, self.stun - 1)
        if not self.stun and action != 4 and self.random.random() < 0.3:
            self.hp -= self.random.uniform(3, 6)
        return {"boss_hp": self.boss_hp, "hp": self.hp, "stun": self.stun}, 0.0, self.hp <= 0


class Market:
    """A trading loop: ore from the mine, forged, sells in town for more. It costs gold first."""

    action_space = spaces.Discrete(7)
    action_names = ("WAIT", "WEST", "EAST", "BUY", "SELL", "FORGE", "WORK")

    def reset(self, seed: int) -> dict[str, Any]:
        self.random = random.Random(seed)
        self.gold, self.place, self.ore, self.swords = 40.0, 1, 0, 0
        return self._state()

    def step(self, action: int) -> Outcome:
        price = self.random.uniform(0.9, 1.1)
        if action in (1, 2):
            self.place = min(2, max(0, self.place + (1 if action == 2 else -1)))
        elif action == 3 and self.place == 0 and self.ore + self.swords < 2 and self.gold >= 12:
            self.gold, self.ore = self.gold - 10 * price, self.ore + 1
        elif action == 4 and self.place == 2 and self.swords:
            self.gold, self.swords = self.gold + 40 * price, self.swords - 1
        elif action == 4 and self.ore:
            self.gold, self.ore = self.gold + 7 * price, self.ore - 1
        elif action == 5 and self.place == 1 and self.ore and self.gold >= 4:
            self.gold, self.ore, self.swords = self.gold - 4, self.ore - 1, self.swords + 1
        elif action == 6:
            self.gold += 0.6 * price
        return self._state(), 0.0, False

    def _state(self) -> dict[str, Any]:
        return {"gold": self.gold, "place": self.place, "ore": self.ore, "swords": self.swords}


class Clip:
    """An analogue clip: a dash at full speed, at a slant, passes a seam in the wall at x = 10."""

    action_space = spaces.Dict(stick=spaces.Box(-1, 1, (2,)), dash=spaces.Discrete(2))

    def reset(self, seed: int) -> dict[str, Any]:
        self.random = random.Random(seed)
        self.x, self.y = 1.0, 1 + self.random.gauss(0, 0.05)
        self.vx = self.vy = 0.0
        self.rest = 0
        return self._state()

    def step(self, action: dict[str, Any]) -> Outcome:
        ax, ay = action["stick"].tolist()
        self.vx = 0.8 * self.vx + 0.1 * ax + self.random.gauss(0, 0.003)
        self.vy = 0.8 * self.vy + 0.1 * ay + self.random.gauss(0, 0.003)
        dash = action["dash"] and not self.rest
        self.rest = 6 if dash else max(0, self.rest - 1)
        reach = 3 if dash else 1
        x, self.y = self.x + reach * self.vx, min(10.0, max(0.0, self.y + reach * self.vy))
        seam = dash and abs(self.y - 7.3) < 0.3 and self.vx > 0.33 and self.vy < -0.08
        if x > 10 and not seam:
            x, self.vx = 10.0, 0.0
        self.x = max(0.0, x)
        return self._state(), 0.0, self.x > 10

    def _state(self) -> dict[str, Any]:
        return {"x": self.x, "y": self.y, "vx": self.vx, "vy": self.vy}


class Vault:
    """Eight locks in a row, with no reward and no hint, in 300 values that are mostly noise.

    A lock opens when its key is held for three steps, of which one may be lost. Holding the
    alarm for long enough shuts the vault.
    """

    action_space = spaces.Discrete(10)
    _KEYS = (3, 7, 1, 8, 2, 6, 4, 7)

    def reset(self, seed: int) -> dict[str, Any]:
        self.random = random.Random(seed)
        self.memory = np.zeros(300, dtype=np.uint8)
        self.locks = self.held = self.alarm = self.clock = 0
        return {"memory": self.memory, "open": False}

    def step(self, action: int) -> Outcome:
        self.clock += 1
        if action != self._KEYS[self.locks]:
            self.held = 0
        elif self.random.random() > 0.05:
            self.held += 1
        if self.held == 3:
            self.locks, self.held = self.locks + 1, 0
        self.alarm += action == 9
        memory = self.memory
        memory[:100] = np.frombuffer(self.random.randbytes(100), dtype=np.uint8)
        memory[100:140] = self.clock % 256
        memory[150 + action] += 1
        memory[211], memory[260] = self.locks, self.alarm
        opened = self.locks == len(self._KEYS)
        return {"memory": memory, "open": opened}, 0.0, opened or self.alarm >= 6
