"""An arena match, under the real tank rules."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from breakplay.bundled.tanks import rules
from breakplay.bundled.tanks.bots import Habit
from breakplay.bundled.tanks.ghosts.styles import Styles, fit_styles
from breakplay.bundled.tanks.ghosts.world import Shot, TankWorld, flying_time
from breakplay.bundled.tanks.pilot import GUNNERY
from breakplay.bundled.tanks.roads import roads_of
from breakplay.bundled.tanks.settings import BattleSettings
from breakplay.errors import BreakplayError
from breakplay.ghosts.agents.controller import AgentController
from breakplay.ghosts.matches.model import Match, Point, Shell
from breakplay.ghosts.worlds.protocol import Outcome, Rules, WorldOptions
from breakplay.ghosts.worlds.tracks import GhostTrack, resample


class TankRules:
    def __init__(self, match: Match, options: WorldOptions) -> None:
        self.tracks = resample(match, rules.RATE)
        try:
            self.level = BattleSettings.from_settings(match.settings).level
        except BreakplayError as error:
            raise BreakplayError(f"{match.name}: {error}") from None
        self.reactive = options.reactive
        self.map_text: str | None = self.level.text
        self.graph = roads_of(self.level)
        for stay in self.tracks.stays:
            self._check(match.name, stay)
        self.shots = [shot for shell in match.shells if (shot := self._recorded(shell))]
        self.fired = [shot.fired for shot in self.shots]
        self.longest = max([rules.RELOAD, *(shot.until - shot.fired for shot in self.shots)])
        """Ticks for which a shot can matter."""
        self.styles = (
            fit_styles(match, self.tracks, self.level) if self.reactive else Styles({}, [])
        )

    def clear(self, a: Point, b: Point) -> bool:
        return self.graph.clear(a, b)

    def same_level(self, other: Rules) -> bool:
        return other.map_text == self.map_text

    def settings(self) -> dict[str, Any]:
        fitted = {
            name: _gunnery(habit) | {"halts": habit.halts, "seeks": habit.goal == "enemy"}
            for name, habit in self.styles.habits.items()
        }
        settings = {"rules": "tanks", "rate": rules.RATE, "map": self.level.name}
        return settings | _gunnery(GUNNERY) | ({"players": fitted} if fitted else {})

    def world(self, agent: AgentController) -> TankWorld:
        return TankWorld(self, agent)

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
            ticks = range(fired + 1, fired + flying_time(flight) + 1)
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

    def _recorded(self, shell: Shell) -> Shot | None:
        fired, until = round(shell.start * rules.RATE), round(shell.end * rules.RATE)
        for stay in self.tracks.stays:
            if stay.name == shell.owner and stay.start <= fired < stay.stop:
                x, y, _, turret = stay.poses[fired - stay.start].tolist()
                if self.clear((x, y, 0.0), (x, y, 0.0)):
                    return Shot(fired, until, shell.owner, rules.fire(self.level, x, y, turret))
        return None

    def _check(self, match: str, stay: GhostTrack) -> None:
        solid = np.array(self.level.solid)
        x, y = np.clip(stay.poses[:, :2], 0, np.array(solid.shape) - 1).astype(int).T
        if (stuck := solid[x, y] & stay.alive).any():
            raise BreakplayError(
                f"{match}: at {(stay.start + stuck.argmax()) / rules.RATE:.2f} s, {stay.name} is "
                "in a wall or off the map, so the recording does not fit its map."
            )


def _gunnery(habit: Habit) -> dict[str, Any]:
    return {name: getattr(habit, name) for name in ("reaction", "spread", "lead")}
