"""A match of any game: a level learnt from its tracks, and fights by the duel model."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Any

from breakplay.core.maths import Dice, bearing
from breakplay.ghosts.agents.controller import AgentController
from breakplay.ghosts.agents.graph import distance
from breakplay.ghosts.matches.model import Match, Shell
from breakplay.ghosts.worlds.fights import RATE, Fight
from breakplay.ghosts.worlds.level import level_for
from breakplay.ghosts.worlds.protocol import Outcome, Pose, World, WorldOptions
from breakplay.ghosts.worlds.tracks import Ghost, GhostTrack, resample

_OUT_OF_SIGHT = RATE
"""Ticks for which two players must lose each other before they can fight again, in `judge`."""


class DuelWorld:
    map_text: str | None = None

    def __init__(self, match: Match, options: WorldOptions) -> None:
        self.tracks = tracks = resample(match, RATE)
        self.level = level = level_for(match, options.duel.cell, options.levels)
        self.fire_back = options.fire_back
        self.graph, self.clear = level.graph, level.clear
        self.duel = options.duel.learnt(level.pace, level.cell)
        self.firing: dict[int, list[str]] = {}
        for event in match.events:
            # Some games log no shots, but whoever killed must have fired.
            if event.kind in ("shot", "kill", "teamkill") and event.actor is not None:
                self.firing.setdefault(tracks.tick_at(event.time), []).append(event.actor)

    def same_level(self, other: World) -> bool:
        if not isinstance(other, DuelWorld):
            return False
        return self.level.within(other.level) and other.level.within(self.level)

    def settings(self) -> dict[str, Any]:
        sight = "walls" if self.level.walled else "learnt"
        level = {"learnt_from": self.level.source, "sight": sight}
        return {"rules": "duel", "rate": RATE, **level, **dataclasses.asdict(self.duel)}

    def spawn(
        self, agent: AgentController, tick: int, ghosts: Sequence[Ghost], dice: Dice
    ) -> _DuelEpisode:
        """The paper's rule: at random, where no ghost is near. Failing that, the safest."""

        def room(node: int) -> float:
            gaps = (distance(self.graph.points[node], ghost[1:4]) for ghost in ghosts)
            return min(gaps, default=self.duel.clearance)

        free = [node for node in self.graph.spawns if room(node) >= self.duel.clearance]
        agent.spawn(free[dice.below(len(free))] if free else max(self.graph.spawns, key=room))
        return _DuelEpisode(self, agent, dice)

    def judge(self, stays: Sequence[GhostTrack]) -> list[Outcome]:
        """A recorded player cannot be spawned again, so each meeting has one outcome at most."""
        outcomes, dice = [], Dice(0)
        for stay in stays:
            friends = {p.name for p in self.tracks.stays if stay.team and p.team == stay.team}
            friends.add(stay.name)
            fight: Fight | None = None
            settled: dict[str, int] = {}  # When each beaten or winning ghost was last in sight.
            for tick, ghosts in enumerate(self.tracks.frames(stay.start, stay.stop), stay.start):
                me = next((ghost for ghost in ghosts if ghost[0] == stay.name), None)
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
                if outcome := fight.shoot(tick / RATE, True):
                    outcomes.append(outcome)
                    fight, settled[outcome.opponent] = None, tick
        return outcomes


class _DuelEpisode:
    def __init__(self, world: DuelWorld, agent: AgentController, dice: Dice) -> None:
        self._world, self._agent = world, agent
        self._at = world.graph.points[agent.node]
        self._facing = self._heading = dice.below(8) * 45.0
        self._fight = Fight(world.duel, world.clear, world.fire_back, dice)

    def step(self, tick: int, ghosts: Sequence[Ghost]) -> Outcome | None:
        agent, fight, time = self._agent, self._fight, tick / RATE
        if not agent.order.halt:
            self._walk(self._world.duel.speed / RATE)
        at = self._at
        fight.look(time, at, self._facing, ghosts, self._world.firing.get(tick, ()))
        if fight.target:
            x, y, _ = fight.target.position
            self._facing = bearing(x - at[0], y - at[1])
        else:
            self._facing = self._heading
        agent.ask(tick, time, at, tuple(fight.seen))
        return fight.shoot(time, agent.order.fire)

    def pose(self) -> Pose:
        return (*self._at, self._facing, self._heading)

    def shells(self, tick: int) -> list[Shell]:
        return []

    def _walk(self, stride: float) -> None:
        agent, points = self._agent, self._agent.graph.points
        while (gap := distance(self._at, points[agent.node])) <= stride:
            self._at, stride = points[agent.node], stride - gap
            edge = agent.onward()
            if edge is None:
                return
            if edge.teleport:
                self._at = points[edge.end]
                return
            self._heading = bearing(*(points[edge.end][n] - self._at[n] for n in (0, 1)))
        (x, y, z), (to_x, to_y, to_z), share = self._at, points[agent.node], stride / gap
        self._at = (x + (to_x - x) * share, y + (to_y - y) * share, z + (to_z - z) * share)
