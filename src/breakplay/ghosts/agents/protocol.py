"""All that an agent is told, and what it answers. Nothing here refers to the recording."""

from __future__ import annotations

from typing import NamedTuple, Protocol

from breakplay.ghosts.agents.graph import Graph
from breakplay.ghosts.matches.model import Point

DECISIONS_PER_SECOND = 16
"""How many times a second an agent is asked."""


class Kill(NamedTuple):
    """A death, with each party's place as an index into `Graph.edges`.

    A name is None for nobody, as in a fall, and for the agent itself.
    """

    time: float
    killer: str | None
    victim: str | None
    killer_edge: int | None
    victim_edge: int | None


class Record(NamedTuple):
    """An earlier match on the same level."""

    players: tuple[str, ...]
    kills: tuple[Kill, ...]


class Briefing(NamedTuple):
    """What an agent is made from, once for each run of a match."""

    graph: Graph
    seed: int
    """The only randomness that it may use."""
    earlier: tuple[Record, ...] = ()


class Enemy(NamedTuple):
    name: str
    position: Point


class View(NamedTuple):
    tick: int
    time: float
    position: Point
    node: int
    """The node that it stands on, or else the one that it is on its way to."""
    spawned: bool
    """Whether this is the first view of a life."""
    enemies: tuple[Enemy, ...]
    """Those in sight."""
    players: tuple[str, ...]
    """The others who are in the match now."""
    kills: tuple[Kill, ...]
    """Those since the last view, anywhere on the level."""


class Order(NamedTuple):
    to: int | None = None
    """Where to go from `View.node`: along the edge if there is one, or else by the shortest way.
    With None, or a node that cannot be reached, it stays at `View.node`."""
    halt: bool = False
    """Stand still, even between two nodes."""
    fire: bool = True
    """Shoot at enemies in sight."""


class Agent(Protocol):
    """Made by `make(briefing, **parameters)`, a function or a class.

    `make.parameters` declares what can be tuned: for each name, `(low, high)` or a list of choices.
    If the agent has `costs`, a number for each edge, the report draws them.
    """

    def act(self, view: View) -> Order | int | None:
        """Called 16 times a second while it lives. A node alone stands for `Order(node)`."""
