"""An agent's tank among ghosts, in the order of `Battle.step`."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from breakplay.bundled.tanks import rules
from breakplay.bundled.tanks.ghosts.crowd import Crowd
from breakplay.bundled.tanks.ghosts.styles import GLANCE
from breakplay.bundled.tanks.pilot import Gunner, Pilot
from breakplay.bundled.tanks.tank import Command, Tank, apart
from breakplay.core.maths import Dice, snap_angle
from breakplay.ghosts.agents.controller import AgentController
from breakplay.ghosts.matches.model import Shell
from breakplay.ghosts.worlds.protocol import Outcome, Stance
from breakplay.ghosts.worlds.tracks import Ghosts

if TYPE_CHECKING:
    from breakplay.bundled.tanks.ghosts.rules import TankRules

_AGENT = ""
"""No recorded player has this name."""


class Shot(NamedTuple):
    fired: int
    until: int
    """The last tick in which it flies, if it hits nobody."""
    owner: str
    flight: rules.Flight


def flying_time(flight: rules.Flight) -> int:
    about = int(flight.reach / rules.SHELL_SPEED)
    return next(age for age in range(max(1, about), about + 3) if flight.spent(age))


def _stance(tank: Tank) -> Stance:
    return tank.x, tank.y, 0.0, tank.turret, tank.rotation


class TankWorld:
    """With reactive ghosts, one run is one unbroken match. Otherwise each episode is undone."""

    def __init__(self, game: TankRules, agent: AgentController) -> None:
        self._game, self._agent = game, agent
        self._me = Tank(_AGENT)
        self._tick = -1
        self._outcomes = deque[Outcome]()
        """Those that have yet to end an episode. Two may come in one tick."""
        self._added: list[Shot] = []
        self._crowd = Crowd(game.level, game.styles.habits)
        self._tanks = self._crowd.tanks
        self._gunners: dict[str, Gunner] = {}
        """For those that fight the agent. The others' turrets are as recorded."""
        self._busy: dict[str, str | None] = {}
        """For each that sees the agent: the other ghost that it was fighting when it last chose."""
        self.outcome = Outcome(False, "")

    @property
    def is_alive(self) -> bool:
        return self._me.alive

    def begin(self, ghosts: Ghosts, seed: int) -> None:
        self._dice, game, tick = Dice(seed), self._game, ghosts.tick
        if game.reactive and self._tick >= 0:
            self._play(ghosts)
            return
        self._tick, self._next = tick, bisect_right(game.fired, tick)
        recent = game.shots[bisect_left(game.fired, tick - game.longest) : self._next]
        self._flying = [shot for shot in recent if shot.until > tick]
        self._loaded = {shot.owner: shot.fired + rules.RELOAD for shot in recent}
        """The tick from which each can fire again."""
        self._outcomes.clear()
        self._crowd.move(tick, ghosts.living, self._me, (), self._dice)
        self._spawn()

    def tick(self, ghosts: Ghosts) -> float | None:
        self._play(ghosts)
        if not self._outcomes:
            return None
        self.outcome = self._outcomes.popleft()
        if not self._game.reactive:
            for shot in self._flying:
                self._land(shot)
        return 1 if self.outcome.scored else -1

    def stance(self) -> Stance:
        return _stance(self._me)

    def displaced(self) -> dict[str, Stance | None]:
        names = (*self._gunners, *self._crowd.strays, *self._crowd.out)
        stances = {n: _stance(tank) if (tank := self._tanks.get(n)) else None for n in names}
        return {
            n: s if not s or n in self._crowd.strays else (*s[:4], math.nan)
            for n, s in stances.items()
        }

    def shells(self) -> list[Shell]:
        shells = []
        for fired, until, owner, flight in self._added:
            end = min(until, self._tick)
            ends = (flight.x, flight.y, 0.0), (*flight.at(end - fired), 0.0)
            shells.append(Shell(owner, fired / rules.RATE, end / rules.RATE, *ends))
        return shells

    def _spawn(self) -> None:
        level = self._game.level
        x, y = rules.pick_spawn(level, self._dice, ((t.x, t.y) for t in self._tanks.values()))
        angle = rules.spawn_rotation(level, x, y)
        self._me = Tank(_AGENT, x, y, angle, angle, alive=True, aim=angle)
        self._pilot = Pilot(self._agent, level, self._me, self._dice.bits())

    def _play(self, ghosts: Ghosts) -> None:
        me, game, crowd, tanks = self._me, self._game, self._crowd, list(self._tanks.values())
        tick = self._tick = ghosts.tick
        wishes: list[tuple[Tank, Command]] = []
        if me.alive:
            wishes.append((me, command := self._pilot.drive(tick, me, tanks)))
        if game.reactive and (self._busy or (me.alive and self._pilot.seen)):
            wishes += self._replies()
        if was_alive := me.alive:
            me.x, me.y, me.rotation = rules.move(game.level, me.x, me.y, me.rotation, command.keys)
        crowd.move(tick, ghosts.living, me, self._gunners, self._dice)
        flying = self._flying[:]
        for tank, wish in wishes:
            if tank.alive:
                self._gun(tank, wish)
        while self._next < len(game.shots) and game.fired[self._next] <= tick:
            shot, self._next = game.shots[self._next], self._next + 1
            if not any(shot.owner in busy for busy in (self._gunners, crowd.out, crowd.strays)):
                self._flying.append(shot)
                self._loaded[shot.owner] = tick + rules.RELOAD
        for shot in flying:
            self._fly(shot, tanks)
        if not was_alive:
            me.respawn -= 1
            if me.respawn <= 0:
                self._spawn()

    def _replies(self) -> list[tuple[Tank, Command]]:
        """Tanks see all round, so those that the agent sees are those that see it."""
        me, game, gunners, busy = self._me, self._game, self._gunners, self._busy
        targets = game.styles.targets[self._tick // GLANCE]
        self._gunners, self._busy, replies = {}, {}, []
        for tank in self._pilot.seen if me.alive else ():
            if not tank.alive:
                continue
            name, other = tank.name, self._tanks.get(targets.get(tank.name, _AGENT))
            self._busy[name] = other.name if other else None
            if not (gunner := gunners.get(name)):
                # As a player would, it keeps to the fight that it is in.
                is_free = not other or (
                    other.name != busy.get(name, other.name)
                    and apart(tank, me) < apart(tank, other)
                )
                if not is_free:
                    continue
                gunner = Gunner(game.level, self._dice.bits(), game.styles.habits[name])
            self._gunners[name] = gunner
            tank.reload = max(0, self._loaded.get(name, 0) - self._tick + 1)
            replies.append((tank, gunner.drive(tank, (me,))))
        return replies

    def _gun(self, tank: Tank, command: Command) -> None:
        if command.aim is not None and command.aim != tank.turret:
            tank.turret = rules.turn_turret(tank.turret, snap_angle(command.aim))
        if tank.reload:
            tank.reload -= 1
        if command.keys & rules.SHOT and not tank.reload:
            tick = self._tick
            tank.reload, self._loaded[tank.name] = rules.RELOAD, tick + rules.RELOAD
            flight = rules.fire(self._game.level, tank.x, tank.y, tank.turret)
            self._added.append(Shot(tick, tick + flying_time(flight), tank.name, flight))
            self._flying.append(self._added[-1])

    def _fly(self, shot: Shot, tanks: Sequence[Tank]) -> None:
        """A ghost's shell passes through other ghosts: only the recording can destroy them."""
        x, y = shot.flight.at(self._tick - shot.fired)
        for tank in tanks if shot.owner == _AGENT else (self._me,):
            if tank.alive and rules.hits(x, y, tank.x, tank.y):
                self._outcomes.append(Outcome(tank is not self._me, tank.name or shot.owner))
                self._land(shot)
                self._flying.remove(shot)
                if tank is self._me:
                    tank.alive, tank.respawn = False, rules.RESPAWN
                elif self._game.reactive:
                    self._crowd.destroy(tank, self._tick)
                return
        if shot.until <= self._tick:
            self._flying.remove(shot)

    def _land(self, shot: Shot) -> None:
        for index in range(len(self._added) - 1, -1, -1):
            if self._added[index].fired < shot.fired:
                break
            if self._added[index] is shot:
                self._added[index] = shot._replace(until=min(shot.until, self._tick))
