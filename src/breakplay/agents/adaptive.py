"""The paper's agent, and the same agent on plain distances."""

from __future__ import annotations

import random
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, ClassVar

from breakplay.agents.costs import Costs
from breakplay.agents.protocol import Briefing, View
from breakplay.errors import BreakplayError

_MOST_SCALE = 1000


class Plain:
    """Goes from one strategic point to another, picked at random, by the cheapest way."""

    def __init__(self, briefing: Briefing) -> None:
        self._graph = briefing.graph
        self._random = random.Random(briefing.seed)
        self._goal: int | None = None
        self._next: dict[int, int] = {}
        """For each node on its way, the one after. Emptied to have the way worked out again."""
        self.costs: Sequence[float] = briefing.graph.lengths

    def act(self, view: View) -> int | None:
        if view.spawned or view.node == self._goal:
            self._goal, self._next = None, {}
        if view.node not in self._next:
            self._plan(view.node)
        return self._next[view.node]

    def _plan(self, node: int) -> None:
        way = [] if self._goal is None else self._graph.route(node, self._goal, self.costs)
        goals = [] if way else [goal for goal in self._graph.strategic if goal != node]
        while goals and not way:
            # Of Python's generator, only `random` is promised to stay the same between versions.
            self._goal = goals.pop(int(self._random.random() * len(goals)))
            way = self._graph.route(node, self._goal, self.costs)
        self._next = dict(pairwise(way)) or {node: node}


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
