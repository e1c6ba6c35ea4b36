"""One run: an agent's episodes, one after another, through a recorded match."""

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
    """What a report draws."""

    start: int
    poses: NDArray[np.float32]
    """A `world.Pose` for each tick from `start`."""
    shells: tuple[Shell, ...]
    costs: tuple[float, ...] | None
    """The agent's own, at the end."""


@dataclass(frozen=True)
class Playthrough:
    episodes: tuple[Episode, ...]
    digest: str
    """Of every pose and outcome."""
    taken: Counter[int] = field(repr=False)
    """How often it set out on each edge."""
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
    """Raises `AgentError`. From a late start, the agent first hears of all the kills before it."""
    tracks, world, rate = scenario.tracks, scenario.world, scenario.tracks.rate
    ticks = range(tracks.ticks) if ticks is None else ticks
    briefing = Briefing(
        world.graph, derive_seed("agent", seed, scenario.key) >> 32, scenario.earlier
    )
    controller, luck = (
        AgentController(make, briefing, heartbeat),
        derive_seed("luck", seed, scenario.key),
    )
    rosters = tracks.rosters()
    controller.players = list(rosters.values())[bisect_right(list(rosters), ticks.start) - 1]
    # News is a tick old: the agent chooses before the tick in which a kill falls is over.
    untold = deque((tracks.tick_at(kill.time), kill) for kill in scenario.kills)
    poses, episodes, shells = array("f"), [], []
    episode: ActiveEpisode | None = None
    began = 0
    for tick, ghosts in zip(ticks, tracks.frames(ticks.start, ticks.stop), strict=True):
        while untold and untold[0][0] < tick:
            controller.news.append(untold.popleft()[1])
        controller.players = rosters.get(tick, controller.players)
        if episode is None:
            # Dice by the tick, so that two agents that spawn at one time get the same luck.
            episode, began, outcome = (
                world.spawn(controller, tick, ghosts, Dice(luck + tick)),
                tick,
                None,
            )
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
    detail = Detail(ticks.start, trail, tuple(shells), controller.costs()) if detailed else None
    return Playthrough(
        tuple(episodes), digest.hexdigest(), Counter(controller.taken), controller.orders, detail
    )
