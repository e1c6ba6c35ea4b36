"""Prepares matches for agents to play in, and finds which are copies or share a level."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from breakplay.errors import BreakplayError
from breakplay.ghosts.agents.deaths import KillHistory, kill_history, place_deaths, place_history
from breakplay.ghosts.agents.fingerprints import fingerprint, is_copy
from breakplay.ghosts.agents.protocol import Kill, Record
from breakplay.ghosts.matches.model import Match
from breakplay.ghosts.worlds.protocol import Rules, WorldOptions
from breakplay.ghosts.worlds.registry import open_rules
from breakplay.ghosts.worlds.tracks import GhostTracks

LONGEST = 12 * 3600
"""Seconds."""


@dataclass(frozen=True, eq=False)
class Scenario:
    """A match under its rules, with what an agent may know of earlier matches."""

    name: str
    rules: Rules
    history: KillHistory
    kills: tuple[Kill, ...]
    """`history`, placed on the graph."""
    key: str
    """The seed and starting places. Spawns depend on this, so renaming a match changes nothing."""
    fingerprint: frozenset[str]
    level: int = 0
    """Matches on one level share this number."""
    original: int = 0
    """A match and its copies share this: the index of the first."""
    earlier: tuple[Record, ...] = ()
    earlier_names: tuple[str, ...] = ()

    @property
    def tracks(self) -> GhostTracks:
        return self.rules.tracks

    def until(self, time: float) -> Scenario:
        """The same, with only the kills before `time`, to serve as an earlier match."""
        history = self.history.until(time)
        return replace(self, history=history, kills=self.kills[: len(history.deaths)])


class Span(NamedTuple):
    """A scenario, and the ticks of it that are played."""

    scenario: Scenario
    ticks: range

    @property
    def seconds(self) -> tuple[float, float]:
        return (
            self.ticks.start / self.scenario.tracks.rate,
            self.ticks.stop / self.scenario.tracks.rate,
        )


def prepare(matches: Sequence[Match], options: WorldOptions) -> list[Scenario]:
    """A scenario for each match, numbered by level and by original, with no earlier matches yet."""
    ready: list[Scenario] = []
    for index, match in enumerate(matches):
        new = _scenario(match, options)
        copied = [s.original for s in ready if is_copy(new.fingerprint, s.fingerprint)]
        original = min(copied, default=index)
        # This one may be the whole of which two earlier ones were parts.
        ready = [replace(s, original=original) if s.original in copied else s for s in ready]
        firsts = {s.level: s.rules for s in reversed(ready)}
        level = min((n for n in firsts if new.rules.same_level(firsts[n])), default=len(firsts))
        ready.append(replace(new, original=original, level=level))
    return ready


def in_order(scenarios: Sequence[Scenario], earlier: Sequence[Scenario]) -> list[Span]:
    """The whole of each scenario, which remembers `earlier` and the scenarios before it."""
    informed = [remembering(one, [*earlier, *scenarios[:n]]) for n, one in enumerate(scenarios)]
    return [Span(one, range(one.tracks.ticks)) for one in informed]


def remembering(scenario: Scenario, before: Sequence[Scenario]) -> Scenario:
    """`scenario`, knowing those of `before` that are on its level: each once, and never itself."""
    known: dict[int, Scenario] = {}
    for other in before:
        if other.level == scenario.level and other.original != scenario.original:
            known.setdefault(other.original, other)
    graph, clear = scenario.rules.graph, scenario.rules.clear
    earlier = tuple(
        Record(other.history.players, other.kills)
        if other.rules.graph is graph
        else place_history(other.history, graph, clear)
        for other in known.values()
    )
    return replace(scenario, earlier=earlier, earlier_names=tuple(o.name for o in known.values()))


def _scenario(match: Match, options: WorldOptions) -> Scenario:
    if match.seconds > LONGEST:
        raise BreakplayError(
            f"{match.name} lasts {match.seconds:,.0f} s, and the bench takes at most 12 hours. "
            "If its time is not in seconds, give the unit in columns.toml."
        )
    rules, history = open_rules(match, options), kill_history(match)
    stays = rules.tracks.stays
    starts = sorted(np.round(stay.poses[0], 1).tolist() for stay in stays if not stay.start)
    kills = place_deaths(history.deaths, rules.graph, rules.clear)
    return Scenario(
        match.name, rules, history, kills, f"{match.seed} {starts}", fingerprint(history, match)
    )
