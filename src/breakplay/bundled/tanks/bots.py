"""Scripted players, each with habits that show on a heat map."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from breakplay.bundled.tanks import rules
from breakplay.bundled.tanks.grid import Cell, Map, centre
from breakplay.bundled.tanks.routes import exposure, route, steer
from breakplay.bundled.tanks.tank import Command, Tank, apart
from breakplay.core.maths import Dice, bearing, turn_between
from breakplay.errors import BreakplayError, did_you_mean

_GLANCE = 4
"""Ticks between looks around."""
_RETHINK = 2 * rules.RATE
_ARRIVED = 0.4


@dataclass(frozen=True)
class Habit:
    goal: Literal["enemy", "circuit", "post", "corridor", "open"]
    shyness: float
    """Positive keeps to corridors, negative to open ground."""
    rest: float
    """Seconds, on average, that it stays at a goal."""
    halts: bool
    """Whether it stops to shoot."""
    reaction: float
    """Seconds from seeing an enemy to the first shot."""
    spread: float
    """Degrees by which a shot may stray."""
    lead: float
    """How much of an enemy's motion it allows for, from 0 to 1."""


HABITS = {
    "hunter": Habit("enemy", 0, rest=0, halts=False, reaction=0.4, spread=7, lead=0.5),
    "camper": Habit("post", 2, rest=14, halts=True, reaction=0.3, spread=4, lead=0.8),
    "patrol": Habit("circuit", 0, rest=0.5, halts=False, reaction=0.4, spread=5, lead=0.7),
    "sneak": Habit("corridor", 12, rest=1, halts=False, reaction=0.3, spread=5, lead=0.3),
    "sniper": Habit("open", -4, rest=3, halts=True, reaction=0.55, spread=2, lead=1),
}


def find_habit(name: object) -> Habit:
    if not isinstance(name, str) or name not in HABITS:
        hint = did_you_mean(str(name), HABITS) or f" There are: {', '.join(HABITS)}."
        raise BreakplayError(f'There is no bot with the habit "{name}".{hint}')
    return HABITS[name]


class Bot:
    """A `Driver`. It shoots only at what is in sight, though a hunter knows where to look."""

    def __init__(self, habit: Habit, level: Map, seed: int) -> None:
        self._habit, self._level, self._dice = habit, level, Dice(seed)
        self._ticks = 0
        self._deaths = 0
        self._way: list[Cell] = []
        """The cells still to pass, the next one last."""
        self._plan_at = 0
        self._stop = self._dice.bits()
        """Counts round the circuit."""
        self._watch: float | None = None
        self._target: str | None = None
        self._target_at = (0.0, 0.0)
        self._fire_at = 0
        self._stray = 0.0
        self._aim: float | None = None

    def drive(self, me: Tank, enemies: Sequence[Tank]) -> Command:
        if me.deaths != self._deaths:
            self._deaths, self._way, self._plan_at, self._target = me.deaths, [], 0, None
        if self._ticks % _GLANCE == 0:
            self._look(me, enemies)
        self._ticks += 1
        if self._target is None:
            return Command(self._travel(me, enemies), self._aim)
        keys = (
            0 if self._habit.halts and me.reload < rules.RELOAD / 2 else self._travel(me, enemies)
        )
        ready = self._ticks >= self._fire_at and not me.reload
        if ready and abs(turn_between(me.turret, self._aim or 0.0)) <= rules.TURRET_TURN:
            keys |= rules.SHOT
            self._stray = self._dice.between(-self._habit.spread, self._habit.spread)
        return Command(keys, self._aim)

    def _look(self, me: Tank, enemies: Sequence[Tank]) -> None:
        seen = [e for e in enemies if rules.in_sight(self._level, me.x, me.y, e.x, e.y)]
        if not seen:
            self._target = None
            self._aim = me.rotation if self._way else self._watch
            return
        enemy = next((e for e in seen if e.name == self._target), None)
        if enemy is None:
            enemy = min(seen, key=lambda e: apart(me, e))
            self._target, self._target_at = enemy.name, (enemy.x, enemy.y)
            delay = self._habit.reaction * self._dice.between(0.7, 1.3)
            self._fire_at = self._ticks + int(delay * rules.RATE)
            self._stray = self._dice.between(-self._habit.spread, self._habit.spread)
        ahead = self._habit.lead * apart(me, enemy) / rules.SHELL_SPEED / _GLANCE
        x = enemy.x + (enemy.x - self._target_at[0]) * ahead
        y = enemy.y + (enemy.y - self._target_at[1]) * ahead
        self._target_at = (enemy.x, enemy.y)
        self._aim = bearing(x - me.x, y - me.y) + self._stray

    def _travel(self, me: Tank, enemies: Sequence[Tank]) -> int:
        if self._ticks >= self._plan_at and (not self._way or self._habit.goal == "enemy"):
            goal = self._goal(me, enemies)
            self._way = route(self._level, (int(me.x), int(me.y)), goal, self._habit.shyness)[::-1]
            self._plan_at = self._ticks + _RETHINK
        if not self._way:
            return 0
        x, y = centre(self._way[-1])
        if abs(x - me.x) < _ARRIVED and abs(y - me.y) < _ARRIVED:
            self._way.pop()
            if not self._way:
                self._settle(me)
                return 0
            x, y = centre(self._way[-1])
        return steer(me.x, me.y, me.rotation, x, y)

    def _settle(self, me: Tank) -> None:
        """Rest a while, and watch one of the longer lines of fire."""
        rest = self._habit.rest * self._dice.between(0.5, 1.5)
        self._plan_at = self._ticks + int(rest * rules.RATE)
        self._stop += 1
        self._watch = max(
            (45.0 * eighth for eighth in range(8)),
            key=lambda a: rules.fire(self._level, me.x, me.y, a).reach * self._dice.between(1, 2),
        )

    def _goal(self, me: Tank, enemies: Sequence[Tank]) -> Cell:
        level, kind, dice = self._level, self._habit.goal, self._dice
        posts = level.strategic if len(level.strategic) > 1 else level.strategic + level.spawns
        if kind == "enemy" and enemies:
            prey = min(enemies, key=lambda e: apart(me, e))
            x, y = prey.x, prey.y
        elif kind == "circuit":
            middle_x, middle_y = level.width / 2, level.height / 2
            circuit = sorted(posts, key=lambda p: bearing(p[0] - middle_x, p[1] - middle_y))
            x, y = circuit[self._stop % len(circuit)]
        elif kind == "post":
            away = sorted((abs(x - me.x) + abs(y - me.y), x, y) for x, y in posts)
            near = [post for post in away if post[0] > 1][:2] or away
            _, x, y = near[dice.below(len(near))]
        else:
            # The best of a few cells: a liking that still leaves no part of the map out.
            cells = [level.floor[dice.below(len(level.floor))] for _ in range(4)]
            liking = {"corridor": -1, "open": 1}.get(kind, 0)
            return max(cells, key=lambda cell: liking * exposure(level)[cell])
        return int(x), int(y)
