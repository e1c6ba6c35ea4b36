"""How far a result can be trusted: the world beside the recording, and warnings."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from breakplay.ghosts.agents.choice import Choice
from breakplay.ghosts.agents.fingerprints import is_copy
from breakplay.ghosts.bench.scenario import Scenario, Span
from breakplay.ghosts.matches.model import Match
from breakplay.ghosts.worlds.duel import DuelRules
from breakplay.ghosts.worlds.own import OwnRules

MOST_PLAYERS = 16
"""Only the players who stayed longest are checked, since each costs about one playthrough."""


@dataclass(frozen=True)
class PlayerCheck:
    player: str
    real_kills: int
    real_deaths: int
    """At an opponent's hand: the rules know no falls or team kills."""
    model_kills: int
    model_deaths: int


@dataclass(frozen=True)
class CheckedMatch:
    match: Match
    checks: tuple[PlayerCheck, ...]
    kills_in_sight: int
    """How many recorded kills the world's line of sight allows."""


def check_match(match: Match, scenario: Scenario) -> CheckedMatch:
    """Puts each recorded player's own track through the world's rules, in the agent's place."""
    stayed: Counter[str] = Counter()
    for stay in scenario.tracks.stays:
        stayed[stay.name] += len(stay.alive)
    kills, checks = match.kills, []
    most = 0 if isinstance(scenario.rules, OwnRules) else MOST_PLAYERS
    for name in sorted(name for name, _ in stayed.most_common(most)):
        outcomes = scenario.rules.judge(
            [stay for stay in scenario.tracks.stays if stay.name == name]
        )
        scored = sum(outcome.scored for outcome in outcomes)
        real = sum(kill.actor == name for kill in kills), sum(kill.victim == name for kill in kills)
        checks.append(PlayerCheck(name, *real, scored, len(outcomes) - scored))
    ends = ((kill.actor_at, kill.victim_at) for kill in kills)
    in_sight = sum(scenario.rules.clear(a, b) for a, b in ends if a and b)
    return CheckedMatch(match, tuple(checks), in_sight)


def first_unseen(span: Span, choices: Sequence[Choice]) -> float:
    """The second of the span from which none of them was tuned on it. It may be the span's end."""
    own, tracks, (start, stop) = span.scenario.fingerprint, span.scenario.tracks, span.seconds
    shares = (
        share if own == set(marks) else 1.0  # A part of a match may be from anywhere in it.
        for choice in choices
        for marks, share in choice.tuned_on
        if is_copy(own, set(marks))
    )
    return min(max(start, max(shares, default=0) * tracks.ticks / tracks.rate), stop)


def notes_on_tuning(spans: Sequence[Span], unseen: Sequence[float]) -> Iterator[str]:
    seen = [
        span.scenario.name + (f" up to {first:.0f} s" if first < span.seconds[1] else "")
        for span, first in zip(spans, unseen, strict=True)
        if first > span.seconds[0]
    ]
    if seen:
        yield (
            f"An agent here was tuned on {', '.join(seen)}, which flatters its totals. A lead "
            "or a verdict rests only on other play, so test it on matches that it has not seen."
        )


def notes_on(
    tested: Sequence[tuple[Match, Scenario]], choices: Sequence[Choice], duel: Mapping[str, float]
) -> Iterator[str]:
    """Warnings that a reader of the result would not guess from its numbers."""
    scenarios = [scenario for _, scenario in tested]
    for match, scenario in tested:
        yield from (f"{scenario.name}: {warning}" for warning in match.warnings)
        first = next(other for other in scenarios if other.original == scenario.original)
        if first is not scenario:
            yield (
                f"{scenario.name} is a copy of {first.name}. Neither is an earlier match to the "
                "other, and intervals count them as one."
            )
        if not scenario.rules.graph.edges and not choices[0].is_world:
            yield f"{scenario.name}: its players hardly move, so the agent has nowhere to go."
    remembers = any(c.agent == "adaptive" and c.values.get("memory") for c in choices)
    if remembers and not any(scenario.earlier for scenario in scenarios):
        yield (
            "No match has an earlier one on its level, so memory only weakens the lessons of the "
            "match itself. Name matches in the order they were played, or add --earlier."
        )
    if duel and not any(isinstance(scenario.rules, DuelRules) for scenario in scenarios):
        yield "--duel changes nothing here: no match is played by the duel model."
