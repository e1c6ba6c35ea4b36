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

from breakplay.bundled.tanks.maths import Dice
from breakplay.ghosts.agents.protocol import Briefing, Order
from breakplay.ghosts.agents.seat import MakeAgent, Seat
from breakplay.ghosts.bench.stage import Stage
from breakplay.ghosts.matches.model import Point, Shell
from breakplay.ghosts.worlds.protocol import Life


class Episode(NamedTuple):
    start: float
    end: float
    outcome: Literal["kill", "death", "end"]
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
class Run:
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
    stage: Stage,
    make: MakeAgent,
    seed: int,
    ticks: range | None = None,
    *,
    detailed: bool = False,
    pulse: MutableSequence[int] | None = None,
) -> Run:
    """Raises `AgentError`. From a late start, the agent first hears of all the kills before it."""
    cast, world, rate = stage.cast, stage.world, stage.cast.rate
    ticks = range(cast.ticks) if ticks is None else ticks
    briefing = Briefing(world.graph, derive_seed("agent", seed, stage.key) >> 32, stage.earlier)
    seat, luck = Seat(make, briefing, pulse), derive_seed("luck", seed, stage.key)
    rosters = cast.rosters()
    seat.players = list(rosters.values())[bisect_right(list(rosters), ticks.start) - 1]
    # News is a tick old: the agent chooses before the tick in which a kill falls is over.
    untold = deque((cast.tick_at(kill.time), kill) for kill in stage.kills)
    poses, episodes, shells = array("f"), [], []
    life: Life | None = None
    began = 0
    for tick, ghosts in zip(ticks, cast.frames(ticks.start, ticks.stop), strict=True):
        while untold and untold[0][0] < tick:
            seat.news.append(untold.popleft()[1])
        seat.players = rosters.get(tick, seat.players)
        if life is None:
            # Dice by the tick, so that two agents that spawn at one time get the same luck.
            life, began, blow = world.spawn(seat, tick, ghosts, Dice(luck + tick)), tick, None
        else:
            blow = life.step(tick, ghosts)
        pose = life.pose()
        poses.extend(pose)
        if blow or tick == ticks.stop - 1:
            span, at = (began / rate, tick / rate), pose[:3]
            if blow is None:
                episodes.append(Episode(*span, "end", None, at))
            else:
                outcome: Literal["kill", "death"] = "kill" if blow.scored else "death"
                episodes.append(Episode(*span, outcome, blow.opponent, at))
            shells += life.shells(tick) if detailed else []
            life = None
    trail = np.frombuffer(poses, np.float32).reshape(-1, 5)
    digest = hashlib.sha256(trail.astype("<f4").tobytes() + json.dumps(episodes).encode())
    detail = Detail(ticks.start, trail, tuple(shells), seat.costs()) if detailed else None
    return Run(tuple(episodes), digest.hexdigest(), Counter(seat.taken), seat.orders, detail)
