"""Agents of clearly different strength. No setting of the bench was chosen on `HELD_OUT`."""

from __future__ import annotations

import math
import random
from functools import partial

from breakplay import Order
from breakplay.ghosts.agents.adaptive import Adaptive, Plain


class Still:
    def __init__(self, briefing, fires=True):
        self._fires = fires

    def act(self, view):
        return Order(halt=True, fire=self._fires)


class Walker(Plain):
    """Plain, but it may stop for a fight, be slow to shoot, or rest for a share of its time."""

    def __init__(self, briefing, halts=False, delay=0.0, rests=0.0, reach=math.inf):
        super().__init__(briefing)
        self._halts, self._delay, self._rests, self._reach = halts, delay, rests, reach
        self._alone_at = 0.0

    def act(self, view):
        self._alone_at = self._alone_at if view.enemies and not view.spawned else view.time
        near = any(math.dist(view.position, e.position) < self._reach for e in view.enemies)
        halt = (self._halts and bool(view.enemies)) or view.time / 4 % 1 < self._rests
        return Order(super().act(view), halt, near and view.time - self._alone_at >= self._delay)


class Camper:
    """Goes to the node with the least road from it, or the most, and stays."""

    def __init__(self, briefing, sign=1):
        graph = briefing.graph
        reach = [sum(graph.lengths[edge] for edge, _ in edges) for edges in graph.leaving]
        self._post = min(range(len(reach)), key=lambda node: sign * reach[node])

    def act(self, view):
        return self._post


class Follower(Plain):
    """Drives at an enemy in sight, or away from it."""

    def __init__(self, briefing, sign=1):
        super().__init__(briefing)
        self._sign = sign

    def act(self, view):
        graph = self._graph
        if not view.enemies:
            return super().act(view)
        ends = [end for _, end in graph.leaving[view.node]]
        enemy = view.enemies[0].position
        return min(ends, key=lambda end: self._sign * math.dist(graph.points[end], enemy))


class Wanderer:
    def __init__(self, briefing, fires=1.0):
        self._graph, self._dice, self._fires = briefing.graph, random.Random(briefing.seed), fires
        self._from = self._to = None

    def act(self, view):
        if view.node != self._from:
            self._from, self._to = view.node, self._dice.choice(self._graph.leaving[view.node])[1]
        return Order(self._to, fire=view.time / 10 % 1 < self._fires)


TUNING = {
    "plain": Plain,
    "bold": partial(Adaptive, risk=1.0, memory=0.0),
    "still": Still,
    "halts": partial(Walker, halts=True),
    "slow": partial(Walker, delay=0.7),
    "slower": partial(Walker, delay=1.2),
    "pacifist": partial(Walker, delay=math.inf),
    "hides": Camper,
    "chases": Follower,
    "flees": partial(Follower, sign=-1),
}
HELD_OUT = {
    "timid": partial(Adaptive, risk=0.0, memory=0.0),
    "target": partial(Still, fires=False),
    "rests": partial(Walker, rests=0.5),
    "close": partial(Walker, reach=4.0),
    "nearer": partial(Walker, reach=6.0),
    "halts late": partial(Walker, halts=True, delay=0.9),
    "in the open": partial(Camper, sign=-1),
    "wanders": Wanderer,
    "half-hearted": partial(Wanderer, fires=0.5),
    "quiet": partial(Wanderer, fires=0.2),
}
