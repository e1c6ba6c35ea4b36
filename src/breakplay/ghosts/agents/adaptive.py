"""The paper's agent, the same agent on plain distances, and one that does not move."""

from __future__ import annotations

import math
import random
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, ClassVar

from breakplay.errors import BreakplayError
from breakplay.ghosts.agents.costs import Costs
from breakplay.ghosts.agents.protocol import Briefing, Order, View

_DRAWS = 3
_MOST_SCALE = 1000


class Still:
    """Stays where it spawns, and shoots what it sees. Any agent that moves should do better."""

    def __init__(self, briefing: Briefing) -> None:
        """It needs to know nothing."""

    def act(self, view: View) -> Order:
        return Order(halt=True)


class Plain:
    """Goes from one strategic point to another by the cheapest way.

    Of a few goals drawn at random it takes the one whose way costs least for its length, or it
    would walk into any danger that had a goal in it. On plain distances that is the first drawn.
    """

    def __init__(self, briefing: Briefing) -> None:
        self._graph = briefing.graph
        self._random = random.Random(briefing.seed)
        self._goal: int | None = None
        self._next: dict[int, int] = {}
        """For each node on its way, the one after. Emptied to have the way worked out again."""
        self.costs: Sequence[float] = briefing.graph.lengths

    def act(self, view: View) -> int | None:
        if not self._graph.leaving[view.node]:
            return None
        if view.spawned or view.node == self._goal:
            self._goal, self._next = None, {}
        if view.node not in self._next:
            self._plan(view.node)
        return self._next[view.node]

    def _plan(self, node: int) -> None:
        way = [] if self._goal is None else self._graph.route(node, self._goal, self.costs)
        way = way or min(self._draw_ways(node), key=self._dearness, default=[node, node])
        self._goal, self._next = way[-1], dict(pairwise(way))

    def _draw_ways(self, node: int) -> list[list[int]]:
        goals, ways = [goal for goal in self._graph.strategic if goal != node], list[list[int]]()
        while goals and len(ways) < _DRAWS:
            # Of Python's generator, only `random` is promised to stay the same between versions.
            goal = goals.pop(int(self._random.random() * len(goals)))
            if way := self._graph.route(node, goal, self.costs):
                ways.append(way)
        return ways

    def _dearness(self, way: list[int]) -> float:
        edges = [self._graph.between(*pair) or 0 for pair in pairwise(way)]
        cost = math.fsum(self.costs[edge] for edge in edges)
        return cost / math.fsum(self._graph.lengths[edge] for edge in edges)


class Adaptive(Plain):
    """Risk 0 keeps away from where others have killed, and risk 1 seeks where they have died.

    Memory 0 goes by this match so far, and memory 1 by earlier matches. At `scale` 1, one kill
    is worth an edge of mean length.
    """

    parameters: ClassVar[Mapping[str, Any]] = {"risk": (0.0, 1.0), "memory": (0.0, 1.0)}

    def __init__(
        self, briefing: Briefing, risk: float = 0.5, memory: float = 0.5, scale: float = 1.0
    ) -> None:
        if type(scale) not in (int, float) or not 0 <= scale <= _MOST_SCALE:
            raise BreakplayError(f"scale must be from 0 to {_MOST_SCALE:,}, not {scale!r:.40}.")
        super().__init__(briefing)
        self._costs = Costs(briefing.graph, briefing.earlier, risk, memory, scale)
        self._players: tuple[str, ...] = ()
        self.costs = self._costs.values

    def act(self, view: View) -> int | None:
        if view.players != self._players:
            self._players, self._next = view.players, {}
            self._costs.meet(view.players)
        for kill in view.kills:
            self._next = {}
            self._costs.add(kill)
        return super().act(view)
