"""Matches made ready for the bench, each with the earlier matches that an agent may know."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from breakplay.bundled.tanks import rules
from breakplay.bundled.tanks.settings import GAME
from breakplay.bundled.tanks.world import TankWorld
from breakplay.errors import BreakplayError
from breakplay.ghosts.agents.deaths import Past, past_of, place_deaths, place_past
from breakplay.ghosts.agents.protocol import Kill, Record
from breakplay.ghosts.matches.model import Match
from breakplay.ghosts.worlds import fights
from breakplay.ghosts.worlds.duel import DuelWorld
from breakplay.ghosts.worlds.ground import Ground
from breakplay.ghosts.worlds.protocol import World
from breakplay.ghosts.worlds.tracks import Cast, cast_of

LONGEST = 12 * 3600
"""Seconds."""
_TELLING = 3
"""This many deaths in common, each at the same place and interval, make two matches one."""


@dataclass(frozen=True, eq=False)
class Stage:
    name: str
    cast: Cast
    world: World
    past: Past
    kills: tuple[Kill, ...]
    """`past`, placed on the graph."""
    key: str
    """From where the players start. It varies spawns between matches, whatever their names."""
    level: int = 0
    """Matches on one level share this number."""
    original: int = 0
    """A match and its copies share this: the index of the first."""
    earlier: tuple[Record, ...] = ()
    earlier_names: tuple[str, ...] = ()

    def until(self, time: float) -> Stage:
        """As an earlier match, of which only the start is known."""
        past = self.past.until(time)
        return replace(self, past=past, kills=self.kills[: len(past.deaths)])


def prepare(
    matches: Sequence[Match], duel: fights.Duel, fire_back: bool, levels: Sequence[Match] = ()
) -> list[Stage]:
    """The stages, with no earlier matches yet.

    A match with no map is played on the first of `levels` that fits it, or else on its own tracks.
    """
    grounds = [Ground(match, duel.cell) for match in levels]
    stages: list[Stage] = []
    marks: list[set[object]] = []
    for index, match in enumerate(matches):
        stage, own = _stage(match, duel, fire_back, grounds), _marks(match)
        copied = [s.original for s, other in zip(stages, marks, strict=True) if _copy(own, other)]
        original = min(copied, default=index)
        # This one may be the whole of which two earlier ones were parts.
        stages = [replace(s, original=original) if s.original in copied else s for s in stages]
        firsts = {s.level: s for s in reversed(stages)}
        level = min((n for n, first in firsts.items() if _same_level(stage, first)), default=None)
        stages.append(
            replace(stage, original=original, level=len(firsts) if level is None else level)
        )
        marks.append(own)
    return stages


def remembering(stage: Stage, before: Sequence[Stage]) -> Stage:
    """`stage`, knowing those of `before` that are on its level: each once, and never itself."""
    known: dict[int, Stage] = {}
    for other in before:
        if other.level == stage.level and other.original != stage.original:
            known.setdefault(other.original, other)
    graph, clear = stage.world.graph, stage.world.clear
    earlier = tuple(
        Record(other.past.players, other.kills)
        if other.world.graph is graph
        else place_past(other.past, graph, clear)
        for other in known.values()
    )
    return replace(stage, earlier=earlier, earlier_names=tuple(o.name for o in known.values()))


def _stage(match: Match, duel: fights.Duel, fire_back: bool, grounds: Sequence[Ground]) -> Stage:
    if match.seconds > LONGEST:
        raise BreakplayError(
            f"{match.name} lasts {match.seconds:,.0f} s, and the bench takes at most 12 hours. "
            "If its time is not in seconds, give the unit in columns.toml."
        )
    cast = cast_of(match, rules.RATE if match.game == GAME else fights.RATE)
    if cast.ticks < 2 or not cast.parts:
        raise BreakplayError(f"{match.name} is too short: nobody is recorded for two ticks.")
    world: World = (
        TankWorld(match, cast, fire_back)
        if match.game == GAME
        else DuelWorld(match, cast, _ground(match, duel, grounds), duel, fire_back)
    )
    past = past_of(match)
    starts = sorted(np.round(part.poses[0], 1).tolist() for part in cast.parts if not part.start)
    kills = place_deaths(past.deaths, world.graph, world.clear)
    return Stage(match.name, cast, world, past, kills, f"{match.seed} {starts}")


def _ground(match: Match, duel: fights.Duel, given: Sequence[Ground]) -> Ground:
    own = Ground(match, duel.cell)
    fitting = [ground for ground in given if own.within(ground)]
    if given and not fitting:
        raise BreakplayError(
            f"{match.name} was played on ground that no --level match covers. Name a longer match "
            "on the same map, or leave --level out to learn from its own tracks."
        )
    return fitting[0] if fitting else own


def _same_level(a: Stage, b: Stage) -> bool:
    one, other = a.world, b.world
    if isinstance(one, TankWorld) and isinstance(other, TankWorld):
        return one.level.text == other.level.text
    if isinstance(one, DuelWorld) and isinstance(other, DuelWorld):
        return one.ground.within(other.ground) and other.ground.within(one.ground)
    return False


def _marks(match: Match) -> set[object]:
    """What a copy keeps, though it be renamed, cut short or started later."""
    deaths = past_of(match).deaths
    if len(deaths) < 2:
        places = np.sort(np.concatenate([track.position.ravel() for track in match.tracks]))
        whole: set[object] = {hashlib.sha256(places.tobytes()).digest()}
        return {(d.time, d.victim_at) for d in deaths} or whole
    return {(deaths[0].time, deaths[0].victim_at)} | {
        (round(b.time - a.time, 2), *(f"{value:.4g}" for value in b.victim_at or ()))
        for a, b in pairwise(deaths)
    }


def _copy(a: set[object], b: set[object]) -> bool:
    return len(a & b) >= min(_TELLING, len(a), len(b))
