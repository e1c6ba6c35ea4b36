"""Plays one bot through one match on one seed, episode after episode."""

from __future__ import annotations

import hashlib
import json
import math
import numbers
from array import array
from bisect import bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, MutableSequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breakplay.ghosts.agents.controller import (
    AgentController,
    AgentError,
    MakeAgent,
    describe_failure,
)
from breakplay.ghosts.agents.protocol import DECISIONS_PER_SECOND, Briefing, Order
from breakplay.ghosts.bench.scenario import Scenario
from breakplay.ghosts.matches.model import Point, Shell
from breakplay.ghosts.worlds.own import OwnRules
from breakplay.ghosts.worlds.protocol import World
from breakplay.ghosts.worlds.tracks import Ghosts, GhostTracks, resample
from breakplay.workers.heartbeat import LOADING, TICK, UNTIMED

Ending = Literal["kill", "death", "score", "end"]
_MOST_TICKS_A_SECOND, _MOST_SCORE = 1000, 1e100


class Episode(NamedTuple):
    start: float
    end: float
    outcome: Ending
    """It is "score" in a user's world, and "end" if the match, or the span, ran out first."""
    opponent: str | None
    at: Point | None
    """Where the agent was at the end. A user's world does not say."""
    score: float


@dataclass(frozen=True)
class Detail:
    """What only the report needs: the agent's path, its shells and its edge costs."""

    start: int
    poses: NDArray[np.float32]
    """A `Stance` for each tick from `start`."""
    alive: NDArray[np.bool_]
    shells: tuple[Shell, ...]
    displaced: dict[str, NDArray[np.float32]]
    """For each ghost, a row for each tick in which it was not as recorded: the tick, counted from
    `start`, and a `Stance`. That is NaN while the ghost is dead."""
    costs: tuple[float, ...] | None
    """The agent's cost for each edge at the end, if it has any."""


@dataclass(frozen=True)
class Playthrough:
    episodes: tuple[Episode, ...]
    digest: str
    """SHA-256 of every pose and outcome."""
    taken: Counter[int] = field(default_factory=Counter, repr=False)
    """How often the agent set out along each edge."""
    orders: list[tuple[int, Order]] = field(default_factory=list, repr=False)
    detail: Detail | None = field(default=None, repr=False)


def derive_seed(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8]) >> 1


def _ticks(
    world: World, tracks: GhostTracks, ticks: range, luck: int
) -> Iterator[tuple[int, int, Any]]:
    """Each tick once it is played: its number, its episode's first, and any score."""
    began = None
    for ghosts in tracks.ghosts(ticks):
        if began is None:
            # Seeded by the tick, so that two bots that begin at one time get the same luck.
            world.begin(ghosts, (luck + ghosts.tick) % 2**31)
            began, score = ghosts.tick, None
        else:
            score = world.tick(ghosts)
        yield ghosts.tick, began, score
        began = began if score is None else None


def play_agent(
    scenario: Scenario,
    make: MakeAgent,
    seed: int,
    ticks: range | None = None,
    *,
    detailed: bool = False,
    heartbeat: MutableSequence[int] | None = None,
) -> Playthrough:
    """Raises `AgentError`. If `ticks` starts late, the first view holds all earlier kills."""
    tracks, rate = scenario.tracks, scenario.tracks.rate
    ticks = range(tracks.ticks) if ticks is None else ticks
    agent_seed, luck = (derive_seed(use, seed, scenario.key) for use in ("agent", "luck"))
    briefing = Briefing(scenario.rules.graph, agent_seed >> 32, scenario.earlier)
    agent = AgentController(make, briefing, heartbeat)
    world, rosters = scenario.rules.world(agent), tracks.rosters()
    agent.players = list(rosters.values())[bisect_right(list(rosters), ticks.start) - 1]
    untold = deque((tracks.tick_at(kill.time), kill) for kill in scenario.kills)
    poses, alive, episodes = array("f"), bytearray(), []
    displaced = defaultdict[str, "array[float]"](lambda: array("f"))
    for tick, began, score in _ticks(world, tracks, ticks, luck):
        # For the next tick, since the agent decides before a tick is over.
        while untold and untold[0][0] <= tick:
            agent.news.append(untold.popleft()[1])
        agent.players = rosters.get(tick + 1, agent.players)
        poses.extend(stance := world.stance())
        alive.append(world.is_alive)
        for name, moved in world.displaced().items() if detailed else ():
            displaced[name].extend((tick - ticks.start, *(moved or [math.nan] * 5)))
        if score or tick == ticks.stop - 1:
            kind: Ending = "end" if not score else "kill" if score > 0 else "death"
            opponent = world.outcome.opponent if score else None
            episodes.append(
                Episode(began / rate, tick / rate, kind, opponent, stance[:3], score or 0)
            )
    trail = np.frombuffer(poses, np.float32).reshape(-1, 5)
    digest = hashlib.sha256(trail.astype("<f4").tobytes() + json.dumps(episodes).encode())
    detail = None
    if detailed:
        living = np.frombuffer(alive, np.bool_)
        rows = {n: np.frombuffer(own, np.float32).reshape(-1, 6) for n, own in displaced.items()}
        detail = Detail(ticks.start, trail, living, tuple(world.shells()), rows, agent.costs())
    return Playthrough(
        tuple(episodes), digest.hexdigest(), Counter(agent.taken), agent.orders, detail
    )


def play_world(
    scenario: Scenario,
    make: Callable[..., Any],
    seed: int,
    ticks: range | None,
    heartbeat: MutableSequence[int],
) -> Playthrough:
    """In a user's own world. `ticks` are the scenario's. Raises `AgentError`."""
    assert isinstance(scenario.rules, OwnRules)
    world = _Checked(make, scenario.rules.match, heartbeat)
    tracks, ticks = (
        resample(scenario.rules.match, world.rate),
        ticks or range(scenario.tracks.ticks),
    )
    first, stop = (tracks.tick_at(end / scenario.tracks.rate) for end in (ticks.start, ticks.stop))
    ticks, episodes = range(first, min(stop, tracks.ticks)), []
    for tick, began, score in _ticks(world, tracks, ticks, derive_seed("luck", seed, scenario.key)):
        if score is not None or tick == ticks.stop - 1:
            kind: Ending = "end" if score is None else "score"
            episodes.append(
                Episode(began / world.rate, tick / world.rate, kind, None, None, score or 0)
            )
    return Playthrough(tuple(episodes), hashlib.sha256(json.dumps(episodes).encode()).hexdigest())


class _Checked:
    """A user's world. Any failure of its code is raised as `AgentError`."""

    def __init__(
        self, make: Callable[..., Any], match: Any, heartbeat: MutableSequence[int]
    ) -> None:
        self._heartbeat, heartbeat[TICK] = heartbeat, LOADING
        try:
            self._world = make(match)
            self.rate = getattr(self._world, "ticks_per_second", DECISIONS_PER_SECOND)
            for name in ("begin", "tick"):
                if not callable(getattr(self._world, name, None)):
                    raise AgentError(f"a world needs a {name} method. See docs/worlds.md.")
            if not (_is_number(self.rate) and 0 < self.rate <= _MOST_TICKS_A_SECOND):
                raise AgentError(
                    f"ticks_per_second must be above 0 and at most {_MOST_TICKS_A_SECOND:,}, not "
                    f"{self.rate!r:.40}."
                )
        except (Exception, SystemExit) as error:
            raise AgentError(f"before its first tick: {describe_failure(error)}") from None
        heartbeat[TICK] = UNTIMED

    def begin(self, ghosts: Ghosts, seed: int) -> None:
        self._call(self._world.begin, ghosts, seed)

    def tick(self, ghosts: Ghosts) -> float | None:
        if (score := self._call(self._world.tick, ghosts)) is None:
            return None
        if not _is_number(score) or not abs(score) < _MOST_SCORE:
            raise AgentError(
                f"at {ghosts.time:.2f} s: tick must return None or a finite number, not "
                f"{score!r:.60}."
            )
        return float(score)

    def _call(self, method: Callable[..., Any], ghosts: Ghosts, *more: int) -> Any:
        self._heartbeat[TICK] = math.floor(ghosts.time * OwnRules.RATE)
        try:
            return method(ghosts, *more)
        except (Exception, SystemExit) as error:
            where = f"at tick {ghosts.tick} ({ghosts.time:.2f} s)"
            raise AgentError(f"{where}: {describe_failure(error)}") from None


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)
