"""The ghosts' tanks. Each keeps to its track unless the agent draws it off, and then rejoins it.

An agent changes a match in ways that favour some routes: nobody spawns beside it, those who seek
a fight come to it, and those who stop to shoot stop for it. `benchmarks/validity` measures this.
"""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence

from breakplay.bundled.tanks import rules
from breakplay.bundled.tanks.bots import Habit
from breakplay.bundled.tanks.ghosts.styles import GLANCE
from breakplay.bundled.tanks.grid import Cell, Map, Spot, centre
from breakplay.bundled.tanks.routes import route, steer
from breakplay.bundled.tanks.tank import Tank, apart
from breakplay.core.maths import Dice, bearing, snap_angle
from breakplay.ghosts.worlds.tracks import Ghost

_ARRIVED = 0.4
_RETHINK = rules.RATE


class Stray:
    """Drives a ghost that is off its track."""

    def __init__(self) -> None:
        self._way: list[Cell] = []
        self._plan_at = 0

    def drive(self, level: Map, tank: Tank, goal: Spot, tick: int) -> None:
        if tick >= self._plan_at:
            ends = (int(tank.x), int(tank.y)), (int(goal[0]), int(goal[1]))
            self._way, self._plan_at = route(level, *ends)[::-1], tick + _RETHINK
        if self._way and _is_at(tank, centre(self._way[-1])):
            self._way.pop()
        keys = steer(tank.x, tank.y, tank.rotation, *(centre(self._way[-1]) if self._way else goal))
        tank.x, tank.y, tank.rotation = rules.move(level, tank.x, tank.y, tank.rotation, keys)


class Crowd:
    """With no `habits`, every ghost keeps to its track."""

    def __init__(self, level: Map, habits: Mapping[str, Habit]) -> None:
        self._level, self._habits = level, habits
        self._seekers = [name for name, habit in habits.items() if habit.goal == "enemy"]
        self.tanks: dict[str, Tank] = {}
        """The living."""
        self.strays: dict[str, Stray] = {}
        self.out: dict[str, int] = {}
        """For each that the agent has killed, the tick from which it may be back."""
        self._chasing: list[str] = []

    def destroy(self, tank: Tank, tick: int) -> None:
        self.out[tank.name] = tick + rules.RESPAWN
        self._remove(tank.name)

    def move(
        self, tick: int, ghosts: Sequence[Ghost], me: Tank, fighting: Container[str], dice: Dice
    ) -> None:
        """`ghosts` are those alive in the recording. Those `fighting` aim for themselves."""
        tanks, strays, present = self.tanks, self.strays, 0
        if self._seekers and not tick % GLANCE:
            self._chasing = [n for n in self._seekers if n in tanks and self._prefers(tanks[n], me)]
        for name, x, y, _, turret in ghosts:
            if not (tank := tanks.get(name)):
                if self.out.get(name, tick) > tick:
                    continue
                tank = tanks[name] = self._spawned(name, x, y, me, dice)
            present += 1
            is_fighting = name in fighting
            if name in self._chasing or (is_fighting and self._halts(tank)):
                self._turn_hull(tank, x, y)
                self._go(tank, (me.x, me.y), tick, is_fighting)
            elif name in strays and not _is_at(tank, (x, y)):
                self._go(tank, (x, y), tick, is_fighting)
            else:
                strays.pop(name, None)
                tank.x, tank.y, tank.turret = x, y, tank.turret if is_fighting else turret
        for name in sorted(tanks.keys() - {g[0] for g in ghosts}) if len(tanks) > present else ():
            # What killed it on its track does not reach it while it goes for the agent elsewhere.
            if name in strays and (name in fighting or name in self._chasing):
                self._go(tanks[name], (me.x, me.y), tick, name in fighting)
            else:
                self._remove(name)

    def _turn_hull(self, tank: Tank, x: float, y: float) -> None:
        """On its track nothing reads where its hull points, so that is set only as it leaves."""
        if tank.name not in self.strays and (x, y) != (tank.x, tank.y):
            tank.rotation = snap_angle(bearing(x - tank.x, y - tank.y))

    def _go(self, tank: Tank, goal: Spot, tick: int, is_fighting: bool) -> None:
        stray = self.strays.get(tank.name) or self.strays.setdefault(tank.name, Stray())
        if not (is_fighting and self._halts(tank)):
            stray.drive(self._level, tank, goal, tick)
        if not is_fighting:
            tank.turret = tank.rotation

    def _halts(self, tank: Tank) -> bool:
        return self._habits[tank.name].halts and tank.reload < rules.RELOAD / 2

    def _prefers(self, tank: Tank, me: Tank) -> bool:
        """Whether the agent is its nearest enemy."""
        gap = apart(tank, me)
        return me.alive and all(t is tank or apart(tank, t) > gap for t in self.tanks.values())

    def _spawned(self, name: str, x: float, y: float, me: Tank, dice: Dice) -> Tank:
        """On its track, unless the agent has killed it or the game would not spawn it there."""
        tank = Tank(name, x, y, alive=True)
        is_crowded = me.alive and apart(tank, me) < rules.SPAWN_CLEARANCE
        if self.out.pop(name, None) is not None or (is_crowded and self._habits):
            others = [(t.x, t.y) for t in (me, *self.tanks.values()) if t.alive]
            tank.x, tank.y = rules.pick_spawn(self._level, dice, others)
            tank.rotation = tank.turret = rules.spawn_rotation(self._level, tank.x, tank.y)
            self.strays[name] = Stray()
        return tank

    def _remove(self, name: str) -> None:
        self.tanks.pop(name).alive = False
        self.strays.pop(name, None)


def _is_at(tank: Tank, spot: Spot) -> bool:
    return abs(spot[0] - tank.x) < _ARRIVED and abs(spot[1] - tank.y) < _ARRIVED
