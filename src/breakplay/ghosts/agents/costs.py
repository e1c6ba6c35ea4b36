"""Equations 1 to 3 of Stawarz 2017: what each edge costs, given who killed and died on it.

    cost = length + unit * ((1 - risk) * kills - risk * deaths)
    kills = (1 - memory) * the others' kills there so far + memory * theirs in an earlier match

and likewise for deaths. The unit is `scale` times the mean length of an edge.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from breakplay.ghosts.agents.graph import Graph
from breakplay.ghosts.agents.protocol import Kill, Record

FLOOR = 0.05
"""No edge costs less than this share of its length: a cheapest way needs positive costs."""


class Tally:
    """Each participant's kills graph and deaths graph: how many of each, by edge."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.kills: dict[str, Counter[int]] = defaultdict(Counter)
        self.deaths: dict[str, Counter[int]] = defaultdict(Counter)

    def add(self, kill: Kill) -> list[int]:
        """Returns the edges that changed. A place counts in both directions of its road."""
        changed: list[int] = []
        for graphs, name, edge in (
            (self.kills, kill.killer, kill.killer_edge),
            (self.deaths, kill.victim, kill.victim_edge),
        ):
            if name is not None and edge is not None:
                road = self._graph.road(edge)
                graphs[name].update(road)
                changed += road
        return changed


class Costs:
    def __init__(
        self, graph: Graph, earlier: Sequence[Record], risk: float, memory: float, scale: float
    ) -> None:
        self._graph, self._risk, self._memory = graph, risk, memory
        self._unit = scale * math.fsum(graph.lengths) / max(1, len(graph.edges))
        self._now, self._before = Tally(graph), Tally(graph)
        self._played = Counter(player for record in earlier for player in record.players)
        for record in earlier:
            for kill in record.kills:
                self._before.add(kill)
        self._kills_before: dict[int, float] = {}
        self._deaths_before: dict[int, float] = {}
        self.values = list(graph.lengths)

    def meet(self, players: Sequence[str]) -> None:
        """Recall these players' earlier matches, in place of those recalled so far."""
        stale = [*self._kills_before, *self._deaths_before]
        self._kills_before = self._recall(self._before.kills, players)
        self._deaths_before = self._recall(self._before.deaths, players)
        self._weigh([*stale, *self._kills_before, *self._deaths_before])

    def add(self, kill: Kill) -> None:
        self._weigh(self._now.add(kill))

    def _recall(self, graphs: dict[str, Counter[int]], players: Sequence[str]) -> dict[int, float]:
        """A known player counts by their own mean match, and a stranger by everyone's."""
        strangers = sum(player not in self._played for player in players)
        recalled: dict[int, float] = defaultdict(float)
        for name, played in self._played.items():
            weight = (name in players) / played + strangers / self._played.total()
            for edge, count in graphs[name].items():
                recalled[edge] += weight * count
        return dict(recalled)

    def _weigh(self, edges: Iterable[int]) -> None:
        # Always from the length: adding to the last cost would count each old kill again.
        risk, memory = self._risk, self._memory
        for edge in edges:
            kills_now = sum(graph.get(edge, 0) for graph in self._now.kills.values())
            deaths_now = sum(graph.get(edge, 0) for graph in self._now.deaths.values())
            kills = (1 - memory) * kills_now + memory * self._kills_before.get(edge, 0.0)
            deaths = (1 - memory) * deaths_now + memory * self._deaths_before.get(edge, 0.0)
            length = self._graph.lengths[edge]
            cost = length + self._unit * ((1 - risk) * kills - risk * deaths)
            self.values[edge] = max(cost, FLOOR * length)
