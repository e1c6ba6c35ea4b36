"""A match of any game: a level learnt from its tracks, and fights by the duel model."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

from breakplay.core.maths import Dice, bearing
from breakplay.ghosts.agents.controller import AgentController
from breakplay.ghosts.agents.graph import distance
from breakplay.ghosts.matches.model import Match, Shell
from breakplay.ghosts.worlds.fights import RATE, Fight
from breakplay.ghosts.worlds.habits import GLANCE, Habits
from breakplay.ghosts.worlds.level import level_for
from breakplay.ghosts.worlds.protocol import Outcome, Rules, Stance, WorldOptions
from breakplay.ghosts.worlds.tracks import Ghost, Ghosts, GhostTrack, resample

_OUT_OF_SIGHT = RATE
"""Ticks for which two players must lose each other before they can fight again, in `judge`."""


class DuelRules:
    map_text: str | None = None

    def __init__(self, match: Match, options: WorldOptions) -> None:
        self.tracks = tracks = resample(match, RATE)
        self.level = level = level_for(match, options.duel.cell, options.levels)
        self.reactive = options.reactive
        self.graph, self.clear = level.graph, level.clear
        self.habits = Habits(match, level.graph)
        self.spawns: dict[int, list[tuple[str, Sequence[float]]]] = {}
        for time, name, at in self.habits.spawns:
            self.spawns.setdefault(tracks.tick_at(time), []).append((name, at))
        self.duel = options.duel.learnt(level.pace, level.cell, self.habits.wait)
        self.firing: dict[int, list[str]] = {}
        for event in match.events:
            # Some games log no shots, but whoever killed must have fired.
            if event.kind in ("shot", "kill", "teamkill") and event.actor is not None:
                self.firing.setdefault(tracks.tick_at(event.time), []).append(event.actor)

    def same_level(self, other: Rules) -> bool:
        if not isinstance(other, DuelRules):
            return False
        return self.level.within(other.level) and other.level.within(self.level)

    def settings(self) -> dict[str, Any]:
        sight = "walls" if self.level.walled else "learnt"
        level = {"learnt_from": self.level.source, "sight": sight}
        return {
            "rules": "duel",
            "rate": RATE,
            **level,
            **dataclasses.asdict(self.duel),
            "room": self.habits.room,
        }

    def world(self, agent: AgentController) -> DuelWorld:
        return DuelWorld(self, agent)

    def fight(self, dice: Dice) -> Fight:
        teams = {stay.name: stay.team for stay in self.tracks.stays if stay.team}
        return Fight(self.duel, self.clear, teams, self.reactive, dice)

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
                fight = fight or self.fight(dice)
                fight.look(tick / RATE, at, me[4], enemies, self.firing.get(tick, ()))
                if outcome := fight.shoot(tick / RATE, True):
                    outcomes.append(outcome)
                    fight, settled[outcome.opponent] = None, tick
        return outcomes


class DuelWorld:
    """With reactive ghosts, one run is one unbroken match. Otherwise each episode is undone."""

    def __init__(self, rules: DuelRules, agent: AgentController) -> None:
        self._rules, self._agent = rules, agent
        self._back_at: float | None = None
        """When the agent's wait is over. None before its first life."""
        self._out: dict[str, float] = {}
        """For each ghost that it has killed, or kept from spawning, when that may be back."""
        self._outcome: Outcome | None = None
        self.is_alive, self.outcome = False, Outcome(False, "")

    def begin(self, ghosts: Ghosts, seed: int) -> None:
        self._dice = Dice(seed)
        if self._back_at is None or not self._rules.reactive:
            self._back_at, self._out = 0.0, {}
            self._spawn(ghosts.living)
        else:
            self._outcome = self._play(ghosts)

    def tick(self, ghosts: Ghosts) -> float | None:
        outcome, self._outcome = self._outcome or self._play(ghosts), None
        self.outcome = outcome or self.outcome
        return outcome and (1 if outcome.scored else -1)

    def stance(self) -> Stance:
        return (*self._at, self._facing, self._heading)

    def displaced(self) -> dict[str, Stance | None]:
        return dict.fromkeys(self._out)

    def shells(self) -> list[Shell]:
        return []

    def _spawn(self, ghosts: Sequence[Ghost]) -> None:
        """The paper's rule: at random, where no ghost is near. Failing that, the safest."""
        rules, dice, graph = self._rules, self._dice, self._rules.graph

        def room(node: int) -> float:
            gaps = (distance(graph.points[node], ghost[1:4]) for ghost in ghosts)
            return min(gaps, default=rules.duel.clearance)

        free = [node for node in graph.spawns if room(node) >= rules.duel.clearance]
        self._agent.spawn(free[dice.below(len(free))] if free else max(graph.spawns, key=room))
        self._at, self.is_alive = graph.points[self._agent.node], True
        self._facing = self._heading = dice.below(8) * 45.0
        self._fight = rules.fight(dice)

    def _play(self, ghosts: Ghosts) -> Outcome | None:
        agent, rules, time = self._agent, self._rules, ghosts.time
        living = self._present(ghosts) if rules.reactive else ghosts.living
        if not self.is_alive:
            if time >= (self._back_at or 0):
                self._spawn(living)
            return None
        before = self._at
        if not agent.order.halt:
            self._walk(rules.duel.speed / RATE)
        at, fight = self._at, self._fight
        fight.look(time, at, self._facing, living, rules.firing.get(ghosts.tick, ()))
        if fight.target:
            x, y, _ = fight.target.position
            self._facing = bearing(x - at[0], y - at[1])
        elif not rules.reactive or at == before:
            self._facing = self._heading
        elif not ghosts.tick % GLANCE:
            # People watch where enemies come from, so looking straight ahead would lose it fights.
            self._facing = rules.habits.gaze(agent.node, self._heading, self._dice)
        agent.ask(ghosts.tick, time, at, tuple(fight.seen))
        if outcome := fight.shoot(time, agent.order.fire):
            if outcome.scored:
                self._out[outcome.opponent] = time + rules.duel.respawn
            else:
                self.is_alive, self._back_at = False, time + rules.duel.respawn
        return outcome

    def _present(self, ghosts: Ghosts) -> list[Ghost]:
        """A ghost that the agent killed waits as a player would. None comes back beside it."""
        for name, at in self._rules.spawns.get(ghosts.tick, ()) if self.is_alive else ():
            if math.dist(self._at, at) < self._rules.habits.room:
                self._out.setdefault(name, 0.0)
        if not self._out:
            return ghosts.living
        for ghost in ghosts.living:
            is_due = self._out.get(ghost[0], math.inf) <= ghosts.time
            if is_due and not (self.is_alive and self._rules.clear(self._at, ghost[1:4])):
                del self._out[ghost[0]]
        return [ghost for ghost in ghosts.living if ghost[0] not in self._out]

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
