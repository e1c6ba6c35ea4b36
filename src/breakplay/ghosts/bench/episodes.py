"""Plays one agent through one match on one seed, episode after episode."""

from __future__ import annotations

import hashlib
import json
from array import array
from bisect import bisect_right
from collections import Counter, deque
from collections.abc import MutableSequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breakplay.core.maths import Dice
from breakplay.ghosts.agents.controller import AgentController, MakeAgent
from breakplay.ghosts.agents.protocol import Briefing, Order
from breakplay.ghosts.bench.scenario import Scenario
from breakplay.ghosts.matches.model import Point, Shell
from breakplay.ghosts.worlds.protocol import ActiveEpisode

Ending = Literal["kill", "death", "end"]


class Episode(NamedTuple):
    start: float
    end: float
    outcome: Ending
    """It is "end" if the agent was still alive when the match, or the span, ran out."""
    opponent: str | None
    at: Point
    """Where the agent was at the end."""


@dataclass(frozen=True)
class Detail:
    """What only the report needs: the agent's path, its shells and its edge costs."""

    start: int
    poses: NDArray[np.float32]
    """A `Pose` for each tick from `start`."""
    shells: tuple[Shell, ...]
    costs: tuple[float, ...] | None
    """The agent's cost for each edge at the end, if it has any."""


@dataclass(frozen=True)
class Playthrough:
    episodes: tuple[Episode, ...]
    digest: str
    """SHA-256 of every pose and outcome."""
    taken: Counter[int] = field(repr=False)
    """How often the agent set out along each edge."""
    orders: list[tuple[int, Order]] = field(repr=False)
    detail: Detail | None = field(repr=False)


def derive_seed(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8]) >> 1


def play(
    scenario: Scenario,
    make: MakeAgent,
    seed: int,
    ticks: range | None = None,
    *,
    detailed: bool = False,
    heartbeat: MutableSequence[int] | None = None,
) -> Playthrough:
    """Raises `AgentError`. If `ticks` starts late, the first view holds all earlier kills."""
    tracks, world, rate = scenario.tracks, scenario.world, scenario.tracks.rate
    ticks = range(tracks.ticks) if ticks is None else ticks
    agent_seed, luck = (derive_seed(use, seed, scenario.key) for use in ("agent", "luck"))
    briefing = Briefing(world.graph, agent_seed >> 32, scenario.earlier)
    agent = AgentController(make, briefing, heartbeat)
    rosters = tracks.rosters()
    agent.players = list(rosters.values())[bisect_right(list(rosters), ticks.start) - 1]
    # A kill is reported in the next tick, since the agent decides before a tick is over.
    untold = deque((tracks.tick_at(kill.time), kill) for kill in scenario.kills)
    poses, episodes, shells = array("f"), [], []
    episode: ActiveEpisode | None = None
    began = 0
    for tick, ghosts in zip(ticks, tracks.frames(ticks.start, ticks.stop), strict=True):
        while untold and untold[0][0] < tick:
            agent.news.append(untold.popleft()[1])
        agent.players = rosters.get(tick, agent.players)
        if episode is None:
            # Seeded by the tick, so that two agents that spawn at one time get the same luck.
            episode = world.spawn(agent, tick, ghosts, Dice(luck + tick))
            began, outcome = tick, None
        else:
            outcome = episode.step(tick, ghosts)
        pose = episode.pose()
        poses.extend(pose)
        if outcome or tick == ticks.stop - 1:
            kind: Ending = "end" if not outcome else "kill" if outcome.scored else "death"
            opponent = outcome.opponent if outcome else None
            episodes.append(Episode(began / rate, tick / rate, kind, opponent, pose[:3]))
            shells += episode.shells(tick) if detailed else []
            episode = None
    trail = np.frombuffer(poses, np.float32).reshape(-1, 5)
    digest = hashlib.sha256(trail.astype("<f4").tobytes() + json.dumps(episodes).encode())
    detail = Detail(ticks.start, trail, tuple(shells), agent.costs()) if detailed else None
    return Playthrough(
        tuple(episodes), digest.hexdigest(), Counter(agent.taken), agent.orders, detail
    )
