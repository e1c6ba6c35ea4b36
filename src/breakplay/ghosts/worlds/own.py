"""A match as a user's own world gets it: with no level, and no rules of ours."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NoReturn

from breakplay.ghosts.agents.graph import Graph
from breakplay.ghosts.matches.model import Match, Point
from breakplay.ghosts.worlds.protocol import Outcome, Rules, WorldOptions
from breakplay.ghosts.worlds.tracks import GhostTrack, resample


class OwnRules:
    RATE = 4
    """Of the ticks in which spans are counted. The world has its own."""
    map_text: str | None = None
    graph = Graph(((0.0, 0.0, 0.0),), (), (0,), (0,))

    def __init__(self, match: Match, options: WorldOptions) -> None:
        self.match, self.tracks = match, resample(match, self.RATE)

    def same_level(self, other: Rules) -> bool:
        return False

    def clear(self, a: Point, b: Point) -> bool:
        return True

    def settings(self) -> dict[str, Any]:
        return {"rules": "own"}

    def world(self, agent: object) -> NoReturn:
        raise TypeError("A user's world has no agent.")

    def judge(self, parts: Sequence[GhostTrack]) -> list[Outcome]:
        return []
