"""A match's deaths, and the graph edges on which they happened (Stawarz's space context)."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from breakplay.ghosts.agents.graph import Clear, Graph
from breakplay.ghosts.agents.protocol import Kill, Record
from breakplay.ghosts.matches.model import DEATHS, Match, Point


class RecordedDeath(NamedTuple):
    time: float
    killer: str | None
    victim: str | None
    killer_at: Point | None
    victim_at: Point | None


class KillHistory(NamedTuple):
    """What is remembered of a match, before it is placed on any graph."""

    players: tuple[str, ...]
    deaths: tuple[RecordedDeath, ...]

    def until(self, time: float) -> KillHistory:
        return KillHistory(self.players, tuple(death for death in self.deaths if death.time < time))


def kill_history(match: Match) -> KillHistory:
    """A suicide is a death that nobody scored."""
    deaths = (
        RecordedDeath(
            e.time, None if e.kind == "suicide" else e.actor, e.victim, e.actor_at, e.victim_at
        )
        for e in match.events
        if e.kind in DEATHS
    )
    return KillHistory(match.players, tuple(deaths))


def place_deaths(deaths: Iterable[RecordedDeath], graph: Graph, clear: Clear) -> tuple[Kill, ...]:
    def edge(name: str | None, point: Point | None) -> int | None:
        return None if name is None or point is None else graph.place(point, clear)

    return tuple(
        Kill(time, killer, victim, edge(killer, killer_at), edge(victim, victim_at))
        for time, killer, victim, killer_at, victim_at in deaths
    )


def place_history(history: KillHistory, graph: Graph, clear: Clear) -> Record:
    return Record(history.players, place_deaths(history.deaths, graph, clear))
