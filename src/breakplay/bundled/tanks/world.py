"""An arena match, under the real tank rules and in the order of `Battle.step`."""

from __future__ import annotations

import functools
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from breakplay.bundled.tanks import rules
from breakplay.bundled.tanks.pilot import GUNNERY, Gunner, Pilot
from breakplay.bundled.tanks.roads import roads_of
from breakplay.bundled.tanks.settings import BattleSettings
from breakplay.bundled.tanks.tank import Command, Tank
from breakplay.core.maths import Dice, snap_angle
from breakplay.errors import BreakplayError
from breakplay.ghosts.agents.controller import AgentController
from breakplay.ghosts.matches.model import Match, Point, Shell
from breakplay.ghosts.worlds.protocol import Outcome, Pose, World, WorldOptions
from breakplay.ghosts.worlds.tracks import Ghost, GhostTrack, resample

_AGENT = ""
"""No recorded player has this name."""


class _Shot(NamedTuple):
    fired: int
    until: int
    """The last tick in which it flies, if it hits nobody."""
    owner: str
    flight: rules.Flight


class TankWorld:
    def __init__(self, match: Match, options: WorldOptions) -> None:
        self.tracks = resample(match, rules.RATE)
        try:
            self.level = BattleSettings.from_settings(match.settings).level
        except BreakplayError as error:
            raise BreakplayError(f"{match.name}: {error}") from None
        self.fire_back = options.fire_back
        self.map_text: str | None = self.level.text
        self.graph = roads_of(self.level)
        for stay in self.tracks.stays:
            self._check(match.name, stay)
        self.shots = [shot for shell in match.shells if (shot := self._recorded(shell))]
        self.fired = [shot.fired for shot in self.shots]
        self.longest = max([rules.RELOAD, *(shot.until - shot.fired for shot in self.shots)])
        """Ticks for which a shot can matter."""

    def clear(self, a: Point, b: Point) -> bool:
        return self.graph.clear(a, b)

    def same_level(self, other: World) -> bool:
        return other.map_text == self.map_text

    def settings(self) -> dict[str, Any]:
        gunnery = {name: getattr(GUNNERY, name) for name in ("reaction", "spread", "lead")}
        return {"rules": "tanks", "rate": rules.RATE, "map": self.level.name, **gunnery}

    def spawn(
        self, agent: AgentController, tick: int, ghosts: Sequence[Ghost], dice: Dice
    ) -> _TankEpisode:
        x, y = rules.pick_spawn(self.level, dice, (ghost[1:3] for ghost in ghosts))
        angle = rules.spawn_rotation(self.level, x, y)
        me = Tank(_AGENT, x, y, angle, angle, alive=True, aim=angle)
        return _TankEpisode(self, me, agent, tick, ghosts, dice)

    def judge(self, stays: Sequence[GhostTrack]) -> list[Outcome]:
        name = stays[0].name
        return [
            Outcome(True, victim) if name == owner else Outcome(False, owner)
            for (victim, _), owner in self._hits.items()
            if name in (owner, victim)
        ]

    @functools.cached_property
    def _hits(self) -> dict[tuple[str, int], str]:
        """Flies each recorded shot again, without looking at where it ended. Nobody fires back.

        For each victim and tick, whose shell it was.
        """
        hits: dict[tuple[str, int], str] = {}
        for fired, _, owner, flight in self.shots:
            ticks = range(fired + 1, fired + _flying_time(flight) + 1)
            others = [stay for stay in self.tracks.stays if stay.name != owner]
            struck = (
                (stay.name, tick)
                for tick in ticks
                for stay in others
                if stay.start < tick < stay.stop
                and stay.alive[tick - stay.start - 1]
                and rules.hits(
                    *flight.at(tick - fired), *stay.poses[tick - stay.start, :2].tolist()
                )
            )
            if hit := next((hit for hit in struck if hit not in hits), None):
                hits[hit] = owner
        return hits

    def _recorded(self, shell: Shell) -> _Shot | None:
        fired, until = round(shell.start * rules.RATE), round(shell.end * rules.RATE)
        for stay in self.tracks.stays:
            if stay.name == shell.owner and stay.start <= fired < stay.stop:
                x, y, _, turret = stay.poses[fired - stay.start].tolist()
                if self.clear((x, y, 0.0), (x, y, 0.0)):
                    return _Shot(fired, until, shell.owner, rules.fire(self.level, x, y, turret))
        return None

    def _check(self, match: str, stay: GhostTrack) -> None:
        solid = np.array(self.level.solid)
        x, y = np.clip(stay.poses[:, :2], 0, np.array(solid.shape) - 1).astype(int).T
        if (stuck := solid[x, y] & stay.alive).any():
            raise BreakplayError(
                f"{match}: at {(stay.start + stuck.argmax()) / rules.RATE:.2f} s, {stay.name} is "
                "in a wall or off the map, so the recording does not fit its map."
            )


def _flying_time(flight: rules.Flight) -> int:
    about = int(flight.reach / rules.SHELL_SPEED)
    return next(age for age in range(max(1, about), about + 3) if flight.spent(age))


class _TankEpisode:
    def __init__(
        self,
        world: TankWorld,
        me: Tank,
        agent: AgentController,
        tick: int,
        ghosts: Sequence[Ghost],
        dice: Dice,
    ) -> None:
        self._world, self._me, self._dice = world, me, dice
        self._pilot = Pilot(agent, world.level, me, dice.bits())
        self._tanks: dict[str, Tank] = {}
        """The living ghosts."""
        self._gunners: dict[str, Gunner] = {}
        """For those that see the agent. The others' turrets are as recorded."""
        self._follow(ghosts)
        self._next = bisect_right(world.fired, tick)
        recent = world.shots[bisect_left(world.fired, tick - world.longest) : self._next]
        self._flying = [shot for shot in recent if shot.until > tick]
        self._added: list[_Shot] = []
        self._loaded = {shot.owner: shot.fired + rules.RELOAD for shot in recent}
        """The tick from which each can fire again."""

    def step(self, tick: int, ghosts: Sequence[Ghost]) -> Outcome | None:
        me, world, tanks = self._me, self._world, list(self._tanks.values())
        command = self._pilot.drive(tick, me, tanks)
        replies = self._replies(tick) if world.fire_back and self._pilot.seen else ()
        if not replies:
            self._gunners.clear()
        me.x, me.y, me.rotation = rules.move(world.level, me.x, me.y, me.rotation, command.keys)
        self._follow(ghosts)
        outcome = self._fly(tick, tanks) if self._flying else None
        for tank, wish in ((me, command), *replies):
            if tank.alive:
                self._gun(tick, tank, wish)
        while self._next < len(world.shots) and world.fired[self._next] <= tick:
            self._flying.append(world.shots[self._next])
            self._loaded[self._flying[-1].owner] = tick + rules.RELOAD
            self._next += 1
        return outcome

    def pose(self) -> Pose:
        me = self._me
        return me.x, me.y, 0.0, me.turret, me.rotation

    def shells(self, tick: int) -> list[Shell]:
        shells = []
        for fired, until, owner, flight in self._added:
            end = min(until, tick)
            ends = (flight.x, flight.y, 0.0), (*flight.at(end - fired), 0.0)
            shells.append(Shell(owner, fired / rules.RATE, end / rules.RATE, *ends))
        return shells

    def _replies(self, tick: int) -> list[tuple[Tank, Command]]:
        """Tanks see all round, so those that the agent sees are those that see it."""
        before, self._gunners, replies = self._gunners, {}, []
        for tank in self._pilot.seen:
            if tank.alive:
                gunner = before.get(tank.name) or Gunner(self._world.level, self._dice.bits())
                self._gunners[tank.name] = gunner
                tank.reload = max(0, self._loaded.get(tank.name, 0) - tick + 1)
                replies.append((tank, gunner.drive(tank, (self._me,))))
        return replies

    def _follow(self, ghosts: Sequence[Ghost]) -> None:
        tanks = self._tanks
        for name, x, y, _, turret in ghosts:
            tank = tanks.get(name) or tanks.setdefault(name, Tank(name, alive=True))
            tank.x, tank.y = x, y
            if name not in self._gunners:
                tank.turret = turret
        if len(tanks) > len(ghosts):
            for name in tanks.keys() - {ghost[0] for ghost in ghosts}:
                tanks.pop(name).alive = False

    def _gun(self, tick: int, tank: Tank, command: Command) -> None:
        if command.aim is not None and command.aim != tank.turret:
            tank.turret = rules.turn_turret(tank.turret, snap_angle(command.aim))
        if tank.reload:
            tank.reload -= 1
        if command.keys & rules.SHOT and not tank.reload:
            tank.reload, self._loaded[tank.name] = rules.RELOAD, tick + rules.RELOAD
            flight = rules.fire(self._world.level, tank.x, tank.y, tank.turret)
            self._added.append(_Shot(tick, tick + _flying_time(flight), tank.name, flight))
            self._flying.append(self._added[-1])

    def _fly(self, tick: int, tanks: Sequence[Tank]) -> Outcome | None:
        """A ghost's shell passes through other ghosts: only the recording can destroy them."""
        me, spent = self._me, False
        for fired, until, owner, flight in self._flying:
            x, y = flight.at(tick - fired)
            if owner == _AGENT:
                for tank in tanks:
                    if tank.alive and rules.hits(x, y, tank.x, tank.y):
                        return Outcome(True, tank.name)
            elif rules.hits(x, y, me.x, me.y):
                return Outcome(False, owner)
            spent = spent or until <= tick
        if spent:
            self._flying = [shot for shot in self._flying if shot.until > tick]
        return None
