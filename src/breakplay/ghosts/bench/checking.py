"""A check on the rules: each recorded player's own track, put through them in the agent's place."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from breakplay.ghosts.bench.stage import Stage
from breakplay.ghosts.matches.model import Match

MOST_PLAYERS = 16
"""Those who stayed longest are checked. Each costs about as much as a run."""


@dataclass(frozen=True)
class PlayerCheck:
    player: str
    real_kills: int
    real_deaths: int
    """At an opponent's hand: the rules know no falls or team kills."""
    model_kills: int
    model_deaths: int


def check_players(match: Match, stage: Stage) -> tuple[PlayerCheck, ...]:
    stayed: Counter[str] = Counter()
    for part in stage.cast.parts:
        stayed[part.name] += len(part.alive)
    kills, checks = match.kills, []
    for name in sorted(name for name, _ in stayed.most_common(MOST_PLAYERS)):
        blows = stage.world.judge([part for part in stage.cast.parts if part.name == name])
        scored = sum(blow.scored for blow in blows)
        real = sum(kill.actor == name for kill in kills), sum(kill.victim == name for kill in kills)
        checks.append(PlayerCheck(name, *real, scored, len(blows) - scored))
    return tuple(checks)


def kills_in_sight(match: Match, stage: Stage) -> int:
    """How many real kills the model's line of sight allows."""
    ends = ((kill.actor_at, kill.victim_at) for kill in match.kills)
    return sum(stage.world.clear(a, b) for a, b in ends if a and b)
