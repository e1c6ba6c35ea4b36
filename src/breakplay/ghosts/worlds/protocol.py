"""What the bench needs from a game's rules."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from breakplay.core.maths import Dice
from breakplay.ghosts.agents.controller import AgentController
from breakplay.ghosts.agents.graph import Graph
from breakplay.ghosts.matches.model import Point, Shell
from breakplay.ghosts.worlds.tracks import Ghost, GhostTrack, GhostTracks

if TYPE_CHECKING:
    from breakplay.ghosts.worlds.fights import Duel
    from breakplay.ghosts.worlds.level import LearntLevel

Pose = tuple[float, float, float, float, float]
"""x, y, z, where it aims, and where its body points."""


class Outcome(NamedTuple):
    """What ends an episode."""

    scored: bool
    """True if the agent killed, and false if it died."""
    opponent: str


class ActiveEpisode(Protocol):
    """One episode. All that the agent changes is held here, so dropping it restores the match."""

    def step(self, tick: int, ghosts: Sequence[Ghost]) -> Outcome | None:
        """Play one tick among the ghosts alive at its end. None means that the episode goes on."""

    def pose(self) -> Pose: ...

    def shells(self, tick: int) -> list[Shell]:
        """The shells that the episode has added to the recording. The agent's has owner ""."""


class WorldOptions(NamedTuple):
    """What the user asked for. A world reads those that apply to it."""

    fire_back: bool
    """Whether ghosts shoot at the agent, as well as firing their recorded shots."""
    duel: Duel
    levels: Sequence[LearntLevel] = ()
    """Levels learnt from other matches, for a game with no map."""


class World(Protocol):
    """One match's level and rules, made by `World(match, options)` and listed in `registry`.

    It is pickled for workers, and episodes never change it.
    """

    tracks: GhostTracks
    """The match at the world's own tick rate, from `tracks.resample`."""
    map_text: str | None
    """The game's map, under which a tuned agent remembers this match. None if there is no map."""

    @property
    def graph(self) -> Graph: ...

    def same_level(self, other: World) -> bool:
        """Whether kills in the other's match say anything about this level."""

    def clear(self, a: Point, b: Point) -> bool:
        """Whether there is a line of sight between two points."""

    def settings(self) -> dict[str, Any]:
        """All that decides a fight, to be saved with the result."""

    def spawn(
        self, agent: AgentController, tick: int, ghosts: Sequence[Ghost], dice: Dice
    ) -> ActiveEpisode:
        """Start an episode. All its randomness comes from `dice`."""

    def judge(self, parts: Sequence[GhostTrack]) -> list[Outcome]:
        """The kills and deaths that these rules give a recorded player who keeps to `stays`."""
