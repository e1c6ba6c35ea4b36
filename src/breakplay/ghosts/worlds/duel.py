"""A match of any game: a level learnt from its tracks, and fights by the duel model."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Any

from breakplay.bundled.tanks.maths import Dice, bearing
from breakplay.ghosts.agents.graph import distance
from breakplay.ghosts.agents.seat import Seat
from breakplay.ghosts.matches.model import Match, Shell
from breakplay.ghosts.worlds.fights import RATE, Duel, Fight
from breakplay.ghosts.worlds.ground import Ground
from breakplay.ghosts.worlds.protocol import Blow, Pose
from breakplay.ghosts.worlds.tracks import Cast, Ghost, Part

_OUT_OF_SIGHT = RATE
"""Ticks for which two players must lose each other before they can fight again, in `judge`."""


class DuelWorld:
    def __init__(
        self, match: Match, cast: Cast, ground: Ground, duel: Duel, fire_back: bool
    ) -> None:
        self._cast, self.ground, self.fire_back = cast, ground, fire_back
        self.graph, self.clear = ground.graph, ground.clear
        self.duel = duel.learnt(ground.pace, ground.cell)
        self.firing: dict[int, list[str]] = {}
        for event in match.events:
            # Some games log no shots, but whoever killed must have fired.
            if event.kind in ("shot", "kill", "teamkill") and event.actor is not None:
                self.firing.setdefault(cast.tick_at(event.time), []).append(event.actor)

    def settings(self) -> dict[str, Any]:
        sight = "walls" if self.ground.walled else "learnt"
        level = {"learnt_from": self.ground.source, "sight": sight}
        return {"rules": "duel", "rate": RATE, **level, **dataclasses.asdict(self.duel)}

    def spawn(self, seat: Seat, tick: int, ghosts: Sequence[Ghost], dice: Dice) -> _Life:
        """The paper's rule: at random, where no ghost is near. Failing that, the safest."""

        def room(node: int) -> float:
            gaps = (distance(self.graph.points[node], ghost[1:4]) for ghost in ghosts)
            return min(gaps, default=self.duel.clearance)

        free = [node for node in self.graph.spawns if room(node) >= self.duel.clearance]
        seat.spawn(free[dice.below(len(free))] if free else max(self.graph.spawns, key=room))
        return _Life(self, seat, dice)

    def judge(self, parts: Sequence[Part]) -> list[Blow]:
        """A recorded player cannot be spawned again, so each meeting has one outcome at most."""
        blows, dice = [], Dice(0)
        for part in parts:
            friends = {p.name for p in self._cast.parts if part.team and p.team == part.team}
            friends.add(part.name)
            fight: Fight | None = None
            settled: dict[str, int] = {}  # When each beaten or winning ghost was last in sight.
            for tick, ghosts in enumerate(self._cast.frames(part.start, part.stop), part.start):
                me = next((ghost for ghost in ghosts if ghost[0] == part.name), None)
                if me is None:
                    fight, settled = None, {}
                    continue
                at = me[1:4]
                for ghost in ghosts if settled else ():
                    if ghost[0] in settled and self.clear(at, ghost[1:4]):
                        settled[ghost[0]] = tick
                settled = {n: last for n, last in settled.items() if tick - last < _OUT_OF_SIGHT}
                enemies = [g for g in ghosts if g[0] not in friends and g[0] not in settled]
                fight = fight or Fight(self.duel, self.clear, self.fire_back, dice)
                fight.look(tick / RATE, at, me[4], enemies, self.firing.get(tick, ()))
                if blow := fight.shoot(tick / RATE, True):
                    blows.append(blow)
                    fight, settled[blow.opponent] = None, tick
        return blows


class _Life:
    def __init__(self, world: DuelWorld, seat: Seat, dice: Dice) -> None:
        self._world, self._seat = world, seat
        self._at = world.graph.points[seat.node]
        self._facing = self._heading = dice.below(8) * 45.0
        self._fight = Fight(world.duel, world.clear, world.fire_back, dice)

    def step(self, tick: int, ghosts: Sequence[Ghost]) -> Blow | None:
        seat, fight, time = self._seat, self._fight, tick / RATE
        if not seat.order.halt:
            self._walk(self._world.duel.speed / RATE)
        at = self._at
        fight.look(time, at, self._facing, ghosts, self._world.firing.get(tick, ()))
        if fight.target:
            x, y, _ = fight.target.position
            self._facing = bearing(x - at[0], y - at[1])
        else:
            self._facing = self._heading
        seat.ask(tick, time, at, tuple(fight.seen))
        return fight.shoot(time, seat.order.fire)

    def pose(self) -> Pose:
        return (*self._at, self._facing, self._heading)

    def shells(self, tick: int) -> list[Shell]:
        return []

    def _walk(self, stride: float) -> None:
        seat, points = self._seat, self._seat.graph.points
        while (gap := distance(self._at, points[seat.node])) <= stride:
            self._at, stride = points[seat.node], stride - gap
            edge = seat.onward()
            if edge is None:
                return
            if edge.teleport:
                self._at = points[edge.end]
                return
            self._heading = bearing(*(points[edge.end][n] - self._at[n] for n in (0, 1)))
        (x, y, z), (to_x, to_y, to_z), share = self._at, points[seat.node], stride / gap
        self._at = (x + (to_x - x) * share, y + (to_y - y) * share, z + (to_z - z) * share)
