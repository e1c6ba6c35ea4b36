"""The duel model: who sees whom, and who kills first. For games whose rules are unknown."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from breakplay.core.maths import Dice, direction, snap_angle
from breakplay.errors import BreakplayError, did_you_mean
from breakplay.ghosts.agents.graph import Clear
from breakplay.ghosts.agents.protocol import DECISIONS_PER_SECOND, Enemy
from breakplay.ghosts.matches.model import Point
from breakplay.ghosts.worlds.protocol import Outcome
from breakplay.ghosts.worlds.tracks import Ghost

RATE = DECISIONS_PER_SECOND
"""Ticks a second."""

_LIMITS = {"fov": 360, "aim": 180, "lethality": 1, "reaction": 60, "reload": 60}
_SECONDS_OF_RUNNING = {"speed": 1.0, "reach": 4.0, "clearance": 1.0}


@dataclass(frozen=True)
class Duel:
    """The model's settings. Lengths are in the match's own units; 0 has them learnt from it."""

    fov: float = 120.0
    """Degrees, side to side, in which an enemy is noticed. It is then followed while in sight."""
    reaction: float = 0.3
    """Seconds from noticing an enemy to the first shot, give or take 30%."""
    reload: float = 0.5
    """Seconds between shots."""
    lethality: float = 0.25
    """The chance that a shot at an enemy in sight kills."""
    aim: float = 10.0
    """A recorded shot threatens the agent if the ghost faces it to within this many degrees."""
    speed: float = 0.0
    """The agent's, in units a second."""
    reach: float = 0.0
    """How far anyone sees."""
    clearance: float = 0.0
    """The agent does not spawn this near to a ghost."""
    respawn: float = 0.0
    """Seconds for which the dead stay dead."""
    cell: float = 0.0
    """The side of the cells in which sight is learnt."""

    def learnt(self, pace: float, cell: float, wait: float) -> Duel:
        lengths = {n: getattr(self, n) or pace * s for n, s in _SECONDS_OF_RUNNING.items()}
        return dataclasses.replace(self, **lengths, cell=cell, respawn=self.respawn or wait)


def parse_duel(settings: Mapping[str, Any]) -> Duel:
    names = [field.name for field in dataclasses.fields(Duel)]
    for name, value in settings.items():
        if name not in names:
            hint = did_you_mean(name, names) or f" It has: {', '.join(names)}."
            raise BreakplayError(f'The duel model has no setting "{name}".{hint}')
        most = _LIMITS.get(name, 1e9)
        if type(value) not in (int, float) or not 1e-6 <= value <= most:
            raise BreakplayError(
                f"The duel model's {name} must be above 0 and at most {most:g}, not {value!r:.40}."
            )
    return Duel(**{name: float(value) for name, value in settings.items()})


class Fight:
    """One body against the ghosts. Both sides notice, react and hit alike."""

    def __init__(
        self, duel: Duel, clear: Clear, teams: Mapping[str, str], fire_back: bool, dice: Dice
    ) -> None:
        self._teams = teams
        self._duel, self._clear, self._fire_back, self._dice = duel, clear, fire_back, dice
        self._wide = direction(snap_angle(duel.fov / 2))[0]
        self._narrow = direction(snap_angle(duel.aim))[0]
        self.seen: list[Enemy] = []
        self.target: Enemy | None = None
        self._fire_at = math.inf
        self._watchers: dict[str, float] = {}
        """The ghosts who have the body in sight, and when each fires next."""
        self._threats: list[str] = []
        """The ghosts whose recorded shot of this tick is aimed at the body."""
        self._reloaded: dict[str, float] = {}
        self._alerted: set[str] = set()
        """The ghosts that shot at the body in the last tick, or that it shot at."""

    def look(
        self, time: float, at: Point, facing: float, ghosts: Sequence[Ghost], firing: Container[str]
    ) -> None:
        (x, y, z), (ahead_x, ahead_y) = at, direction(facing)
        reach, wide, watched = self._duel.reach, self._wide, self._watchers
        followed = self.target.name if self.target else None
        seen, self._watchers, self._threats = [], {}, []
        for ghost in ghosts:
            name, gx, gy, gz, angle = ghost
            dx, dy, dz = gx - x, gy - y, gz - z
            squared = dx * dx + dy * dy
            if squared + dz * dz > reach * reach:
                continue
            ground, (its_x, its_y) = math.sqrt(squared), direction(angle)
            towards = -(dx * its_x + dy * its_y)
            is_met = name in self._alerted
            sees = is_met or name == followed or dx * ahead_x + dy * ahead_y >= wide * ground
            watches = self._fire_back and (is_met or name in watched or towards >= wide * ground)
            # A ghost has one gun, so it cannot fire both back and as recorded.
            threatens = not watches and name in firing and towards >= self._narrow * ground
            if (sees or watches or threatens) and self._clear(at, (gx, gy, gz)):
                if sees:
                    seen.append((name != followed, squared, Enemy(name, (gx, gy, gz))))
                if watches and (name in watched or not self._is_busy(ghost, ghosts)):
                    loaded = self._reloaded.get(name, 0.0)
                    self._watchers[name] = watched.get(name) or max(self._react(time), loaded)
                if threatens:
                    self._threats.append(name)
        self._alerted.clear()
        self.seen = [enemy for _, _, enemy in seen]
        self.target = min(seen)[2] if seen else None
        if self.target and self.target.name != followed:
            self._fire_at = self._react(time)

    def shoot(self, time: float, fire: bool) -> Outcome | None:
        """Shots fall in the order in which they were due. At a tie the ghost's is first."""
        if not (self.target or self._watchers or self._threats):
            return None
        reload = self._duel.reload
        due = [(time, False, name) for name in self._threats]
        due += [(at, False, name) for name, at in self._watchers.items() if at <= time]
        if fire and self.target and self._fire_at <= time:
            due.append((max(self._fire_at, time - 1 / RATE), True, self.target.name))
        for at, mine, name in sorted(due):
            if mine:
                self._fire_at = at + reload
            elif name in self._watchers or self._reloaded.get(name, -math.inf) <= at:
                self._reloaded[name] = at + reload
                if name in self._watchers:
                    self._watchers[name] = at + reload
            else:
                continue
            if self._fire_back:
                self._alerted.add(name)
            if self._dice.between(0, 1) < self._duel.lethality:
                return Outcome(mine, name)
        return None

    def _is_busy(self, ghost: Ghost, ghosts: Sequence[Ghost]) -> bool:
        """Whether it has another enemy in view. Like the body, it keeps to the fight it is in."""
        (name, x, y, _, angle), team = ghost, self._teams.get(ghost[0])
        ahead_x, ahead_y = direction(angle)
        for other in ghosts:
            dx, dy = other[1] - x, other[2] - y
            if other[0] == name or (gap := math.sqrt(dx * dx + dy * dy)) > self._duel.reach:
                continue
            is_enemy = not team or team != self._teams.get(other[0])
            is_ahead = dx * ahead_x + dy * ahead_y >= self._wide * gap
            if is_enemy and is_ahead and self._clear(ghost[1:4], other[1:4]):
                return True
        return False

    def _react(self, time: float) -> float:
        return time + self._duel.reaction * self._dice.between(0.7, 1.3)
