"""An arena match, under the real tank rules and in the order of `Battle.step`."""

from __future__ import annotations

import dataclasses
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from breakplay.agents.seat import Seat
from breakplay.errors import BreakplayError
from breakplay.games.tanks import rules
from breakplay.games.tanks.maths import Dice, snap_angle
from breakplay.games.tanks.pilot import GUNNERY, Gunner, Pilot
from breakplay.games.tanks.roads import roads_of
from breakplay.games.tanks.settings import Setup
from breakplay.games.tanks.tank import Command, Tank
from breakplay.ghosts.cast import Cast, Ghost, Part
from breakplay.ghosts.world import Blow, Pose
from breakplay.matches.model import Match, Point, Shell

_AGENT = ""
"""No recorded player has this name."""


class _Shot(NamedTuple):
    fired: int
    until: int
    """The last tick in which it flies, if it hits nobody."""
    owner: str
    flight: rules.Flight


class TankWorld:
    def __init__(self, match: Match, cast: Cast, fire_back: bool) -> None:
        try:
            self.level = Setup.from_settings(match.settings).level
        except BreakplayError as error:
            raise BreakplayError(f"{match.name}: {error}") from None
        self._cast, self.fire_back = cast, fire_back
        self.graph = roads_of(self.level)
        for part in cast.parts:
            self._check(match.name, part)
        self.shots = [shot for shell in match.shells if (shot := self._recorded(shell))]
        self.fired = [shot.fired for shot in self.shots]
        self.longest = max((shot.until - shot.fired for shot in self.shots), default=0)

    def clear(self, a: Point, b: Point) -> bool:
        return self.graph.clear(a, b)

    def settings(self) -> dict[str, Any]:
        gunnery = {name: getattr(GUNNERY, name) for name in ("reaction", "spread", "lead")}
        return {"rules": "tanks", "rate": rules.RATE, "map": self.level.name, **gunnery}

    def spawn(self, seat: Seat, tick: int, ghosts: Sequence[Ghost], dice: Dice) -> _Life:
        x, y = rules.pick_spawn(self.level, dice, (ghost[1:3] for ghost in ghosts))
        angle = rules.spawn_rotation(self.level, x, y)
        me = Tank(_AGENT, x, y, angle, angle, alive=True, aim=angle)
        return _Life(self, me, Pilot(seat, self.level, me, dice.bits()), tick, ghosts, dice)

    def judge(self, parts: Sequence[Part]) -> list[Blow]:
        """Flies each recorded shot again, without looking at where it ended. Nobody fires back."""
        name, blows = parts[0].name, []
        fallen: set[tuple[str, int]] = set()
        for fired, _, owner, flight in self.shots:
            ticks = range(fired + 1, min(fired + _flying_time(flight) + 1, self._cast.ticks))
            others = [p for p in self._cast.parts if p.name != owner and p.start < ticks.stop]
            hits = (
                (part.name, tick)
                for tick in ticks
                for part in others
                if part.start < tick < part.stop
                and part.alive[tick - part.start - 1]
                and rules.hits(
                    *flight.at(tick - fired), *part.poses[tick - part.start, :2].tolist()
                )
            )
            if hit := next((hit for hit in hits if hit not in fallen), None):
                fallen.add(hit)
                if name in (owner, hit[0]):
                    blows.append(Blow(True, hit[0]) if name == owner else Blow(False, owner))
        return blows

    def _recorded(self, shell: Shell) -> _Shot | None:
        fired, until = round(shell.start * rules.RATE), round(shell.end * rules.RATE)
        for part in self._cast.parts:
            if part.name == shell.owner and part.start <= fired < part.stop:
                x, y, _, turret = part.poses[fired - part.start].tolist()
                if self.clear((x, y, 0.0), (x, y, 0.0)):
                    return _Shot(fired, until, shell.owner, rules.fire(self.level, x, y, turret))
        return None

    def _check(self, match: str, part: Part) -> None:
        solid = np.array(self.level.solid)
        x, y = np.clip(part.poses[:, :2], 0, np.array(solid.shape) - 1).astype(int).T
        if (stuck := solid[x, y] & part.alive).any():
            raise BreakplayError(
                f"{match}: at {(part.start + stuck.argmax()) / rules.RATE:.2f} s, {part.name} is "
                "in a wall or off the map, so the recording does not fit its map."
            )


def _flying_time(flight: rules.Flight) -> int:
    about = int(flight.reach / rules.SHELL_SPEED)
    return next(age for age in range(max(1, about), about + 3) if flight.spent(age))


@dataclasses.dataclass(slots=True)
class _Haunt:
    """A living ghost. Its turret is its own only while it has the agent in sight."""

    tank: Tank
    gunner: Gunner
    engaged: bool = False


class _Life:
    def __init__(
        self,
        world: TankWorld,
        me: Tank,
        pilot: Pilot,
        tick: int,
        ghosts: Sequence[Ghost],
        dice: Dice,
    ) -> None:
        self._world, self._me, self._pilot, self._dice = world, me, pilot, dice
        self._haunts: dict[str, _Haunt] = {}
        self._follow(ghosts)
        self._next = bisect_right(world.fired, tick)
        recent = world.shots[bisect_left(world.fired, tick - world.longest) : self._next]
        self._flying = [shot for shot in recent if shot.until > tick]
        self._added: list[_Shot] = []
        for shot in recent:
            if shot.owner in self._haunts:
                self._haunts[shot.owner].tank.reload = max(0, shot.fired + rules.RELOAD - tick)

    def step(self, tick: int, ghosts: Sequence[Ghost]) -> Blow | None:
        me, world = self._me, self._world
        haunts = list(self._haunts.values())
        tanks = [haunt.tank for haunt in haunts]
        command = self._pilot.drive(tick, me, tanks)
        replies = [(h, h.gunner.drive(h.tank, (me,))) for h in haunts if world.fire_back]
        me.x, me.y, me.rotation = rules.move(world.level, me.x, me.y, me.rotation, command.keys)
        self._follow(ghosts)
        blow = self._fly(tick, tanks) if self._flying else None
        self._gun(tick, me, command)
        for haunt, reply in replies:
            haunt.engaged = reply.aim is not None
            if haunt.tank.alive:
                self._gun(tick, haunt.tank, reply)
        while self._next < len(world.shots) and world.fired[self._next] <= tick:
            shot = world.shots[self._next]
            self._next += 1
            self._flying.append(shot)
            if shot.owner in self._haunts:
                self._haunts[shot.owner].tank.reload = rules.RELOAD
        return blow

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

    def _follow(self, ghosts: Sequence[Ghost]) -> None:
        before, self._haunts = self._haunts, {}
        for name, x, y, _, turret in ghosts:
            haunt = before.pop(name, None) or _Haunt(
                Tank(name, alive=True), Gunner(self._world.level, self._dice.bits())
            )
            haunt.tank.x, haunt.tank.y = x, y
            if not haunt.engaged:
                haunt.tank.turret = turret
            self._haunts[name] = haunt
        for haunt in before.values():
            haunt.tank.alive = False

    def _gun(self, tick: int, tank: Tank, command: Command) -> None:
        if command.aim is not None and command.aim != tank.turret:
            tank.turret = rules.turn_turret(tank.turret, snap_angle(command.aim))
        if tank.reload:
            tank.reload -= 1
        if command.keys & rules.SHOT and not tank.reload:
            tank.reload = rules.RELOAD
            flight = rules.fire(self._world.level, tank.x, tank.y, tank.turret)
            self._added.append(_Shot(tick, tick + _flying_time(flight), tank.name, flight))
            self._flying.append(self._added[-1])

    def _fly(self, tick: int, tanks: Sequence[Tank]) -> Blow | None:
        """A ghost's shell passes through other ghosts: only the recording can destroy them."""
        me, spent = self._me, False
        for fired, until, owner, flight in self._flying:
            x, y = flight.at(tick - fired)
            if owner == _AGENT:
                for tank in tanks:
                    if tank.alive and rules.hits(x, y, tank.x, tank.y):
                        return Blow(True, tank.name)
            elif rules.hits(x, y, me.x, me.y):
                return Blow(False, owner)
            spent = spent or until <= tick
        if spent:
            self._flying = [shot for shot in self._flying if shot.until > tick]
        return None
