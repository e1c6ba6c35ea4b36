"""What the bench needs from a game's rules."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from breakplay.bundled.tanks.maths import Dice
from breakplay.ghosts.agents.graph import Graph
from breakplay.ghosts.agents.seat import Seat
from breakplay.ghosts.matches.model import Point, Shell
from breakplay.ghosts.worlds.tracks import Ghost, Part

Pose = tuple[float, float, float, float, float]
"""x, y, z, where it aims, and where its body points."""


class Blow(NamedTuple):
    """What ends an episode."""

    scored: bool
    """True if the agent killed, and false if it died."""
    opponent: str


class Life(Protocol):
    """One episode. All that the agent changes is held here, so dropping it restores the match."""

    def step(self, tick: int, ghosts: Sequence[Ghost]) -> Blow | None:
        """Play the next tick, among the ghosts who are alive at its end."""

    def pose(self) -> Pose: ...

    def shells(self, tick: int) -> list[Shell]:
        """Those that are not in the recording, as they stand at `tick`. The agent's owner is ""."""


class World(Protocol):
    """A match's level and rules."""

    @property
    def graph(self) -> Graph: ...

    def clear(self, a: Point, b: Point) -> bool:
        """Line of sight."""

    def settings(self) -> dict[str, Any]:
        """All that decides a fight, to be saved with the result."""

    def spawn(self, seat: Seat, tick: int, ghosts: Sequence[Ghost], dice: Dice) -> Life: ...

    def judge(self, parts: Sequence[Part]) -> list[Blow]:
        """What the rules make of one recorded player's own track, in the agent's place."""
