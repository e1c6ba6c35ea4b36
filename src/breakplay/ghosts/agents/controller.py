"""Calls an agent, checks its answers, and turns them into edges to follow."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, MutableSequence
from typing import Any

from breakplay.errors import BreakplayError, describe_exception
from breakplay.ghosts.agents.graph import Edge
from breakplay.ghosts.agents.protocol import Agent, Briefing, Enemy, Kill, Order, View
from breakplay.ghosts.matches.model import Point
from breakplay.workers.heartbeat import LOADING, TICK, UNTIMED

MakeAgent = Callable[[Briefing], Agent]


class AgentError(BreakplayError):
    """An agent raised, hung, died, broke its contract, or did not do the same thing twice."""


def describe_failure(error: BaseException) -> str:
    ours = isinstance(error, BreakplayError)
    return str(error) if ours else f"it raised {describe_exception(error)}"


class AgentController:
    """One agent, for one playthrough. Any failure of its code is raised as `AgentError`."""

    def __init__(
        self, make: MakeAgent, briefing: Briefing, heartbeat: MutableSequence[int] | None = None
    ) -> None:
        self.graph = briefing.graph
        self.node = 0
        self.order = Order()
        self.players: tuple[str, ...] = ()
        self.news: list[Kill] = []
        """The kills that it will hear of next."""
        self.orders: list[tuple[int, Order]] = []
        """Each change of order, and its tick."""
        self.taken: list[int] = []
        """Each edge that it set out on."""
        self._spawned, self._last_tick = False, 0
        self._heartbeat = [UNTIMED] if heartbeat is None else heartbeat
        self._heartbeat[TICK] = LOADING
        try:
            self.agent = make(briefing)
            if not callable(getattr(self.agent, "act", None)):
                raise AgentError(f"expected an object with an act method, not {self.agent!r:.60}.")
        except (Exception, SystemExit) as error:
            raise AgentError(f"before its first tick: {describe_failure(error)}") from None
        self._heartbeat[TICK] = UNTIMED

    def spawn(self, node: int) -> None:
        self.node, self.order, self._spawned = node, Order(), True

    def ask(self, tick: int, time: float, position: Point, enemies: tuple[Enemy, ...]) -> None:
        news = tuple(self.news)
        view = View(tick, time, position, self.node, self._spawned, enemies, self.players, news)
        self.news.clear()
        self._spawned = False
        self._heartbeat[TICK] = self._last_tick = tick
        try:
            order = self._checked(self.agent.act(view))
        except (Exception, SystemExit) as error:
            raise AgentError(f"at tick {tick} ({time:.2f} s): {describe_failure(error)}") from None
        self._heartbeat[TICK] = UNTIMED
        if order != self.order:
            self.order = order
            self.orders.append((tick, order))

    def onward(self) -> Edge | None:
        """The body has reached `node`. This is the edge to take from there, if any."""
        node, to = self.node, self.order.to
        if to is None or to == node:
            return None
        index = self.graph.between(node, to)
        if index is None and (way := self.graph.route(node, to)):
            index = self.graph.between(node, way[1])
        if index is None:
            return None
        self.taken.append(index)
        self.node = self.graph.edges[index].end
        return self.graph.edges[index]

    def costs(self) -> tuple[float, ...] | None:
        """The agent's `costs`, which the report draws; None unless it has a number an edge."""
        self._heartbeat[TICK] = self._last_tick
        try:
            costs = tuple(float(cost) for cost in self.agent.costs)  # type: ignore[attr-defined]
        except Exception:
            costs = ()
        self._heartbeat[TICK] = UNTIMED
        sound = len(costs) == len(self.graph.edges) and all(map(math.isfinite, costs))
        return costs if sound else None

    def _checked(self, answer: Any) -> Order:
        to, halt, fire = answer if isinstance(answer, Order) else (answer, False, True)
        nodes = len(self.graph.points)
        if to is not None:
            if isinstance(to, bool) or not hasattr(to, "__index__") or not 0 <= to < nodes:
                raise AgentError(
                    f"act must return a node from 0 to {nodes - 1}, an Order or None, "
                    f"not {answer!r:.60}."
                )
            to = operator.index(to)
        return Order(to, bool(halt), bool(fire))
