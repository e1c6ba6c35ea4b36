"""What the bench needs from a game: a `World` to play episodes in, and perhaps its `Rules`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from breakplay.ghosts.agents.controller import AgentController
from breakplay.ghosts.agents.graph import Graph
from breakplay.ghosts.matches.model import Point, Shell
from breakplay.ghosts.worlds.tracks import Ghosts, GhostTrack, GhostTracks

if TYPE_CHECKING:
    from breakplay.ghosts.worlds.fights import Duel
    from breakplay.ghosts.worlds.level import LearntLevel

Stance = tuple[float, float, float, float, float]
"""The agent's x, y and z, where it aims, and where its body points."""


class World(Protocol):
    """Moves a bot among the ghosts of one match, and keeps its score. It is made for each run."""

    def begin(self, ghosts: Ghosts, seed: int) -> None:
        """An episode starts, in the run's first tick or in the tick after the last one ended."""

    def tick(self, ghosts: Ghosts) -> float | None:
        """None to go on. A number ends the episode, with that score."""


class Outcome(NamedTuple):
    scored: bool
    """True if the agent killed, and false if it died."""
    opponent: str


class AgentWorld(World, Protocol):
    """A world whose bot goes where an `Agent` says. A kill scores 1 and a death -1."""

    outcome: Outcome
    """What ended the latest episode."""
    is_alive: bool

    def stance(self) -> Stance: ...

    def displaced(self) -> Mapping[str, Stance | None]:
        """The ghosts that are not as recorded in this tick, with None for one that is dead.

        Where its body points is NaN if that is as recorded.
        """

    def shells(self) -> list[Shell]:
        """The shells that the run has added to the recording. The agent's have owner ""."""


class WorldOptions(NamedTuple):
    """What the user asked for. Rules read those that apply to them."""

    reactive: bool
    """Whether ghosts fight the agent, and lives and deaths last as they would in a real match.
    If not, it is the paper's procedure."""
    duel: Duel
    levels: Sequence[LearntLevel] = ()
    """Levels learnt from other matches, for a game with no map."""
    name: str = ""
    """The rules to use, if not those of the match's own game."""


class Rules(Protocol):
    """One match's level and rules, made by `Rules(match, options)` and listed in `registry`.

    It is pickled for workers, and runs never change it.
    """

    tracks: GhostTracks
    """The match at the game's own tick rate, from `tracks.resample`."""
    map_text: str | None
    """The game's map, under which a tuned agent remembers this match. None if there is no map."""

    @property
    def graph(self) -> Graph: ...

    def same_level(self, other: Rules) -> bool:
        """Whether kills in the other's match say anything about this level."""

    def clear(self, a: Point, b: Point) -> bool:
        """Whether there is a line of sight between two points."""

    def settings(self) -> dict[str, Any]:
        """All that decides a fight, to be saved with the result."""

    def world(self, agent: AgentController) -> AgentWorld:
        """For one run. All its randomness comes from the seeds that `begin` is given."""

    def judge(self, parts: Sequence[GhostTrack]) -> list[Outcome]:
        """The kills and deaths that these rules give a recorded player who keeps to `stays`."""
