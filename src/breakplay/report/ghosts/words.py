"""Results in words, for the page and the terminal alike."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from breakplay.ghosts.bench.intervals import ENOUGH_MATCHES, Estimate
from breakplay.ghosts.bench.results import OBJECTIVES, GhostResult, Scorecard
from breakplay.report.words import count


def signed(value: float) -> str:
    return f"{round(value, 2) + 0:+.2f}"


def settings(values: Mapping[str, Any]) -> str:
    simple = ((name, value) for name, value in values.items() if not isinstance(value, dict))
    return ", ".join(f"{n} {v:g}" if isinstance(v, float) else f"{n} {v}" for n, v in simple)


def agent_words(card: Scorecard) -> str:
    return card.agent + (f" ({settings(card.parameters)})" if card.parameters else "")


def interval(estimate: Estimate) -> str:
    if estimate.low is None or estimate.high is None:
        return "too little play for an interval"
    return f"95% interval {signed(estimate.low)} to {signed(estimate.high)}"


def unit(result: GhostResult) -> str:
    return f"{'points' if result.agent.is_world else OBJECTIVES[result.objective].words} a minute"


def counts(card: Scorecard) -> str:
    kills = f"{count(card.kills, 'kill')} and {count(card.deaths, 'death')}"
    total = f"a score of {card.score:,.6g}" if card.is_world else kills
    return f"{total} in {count(card.episodes, 'episode')}"


def floor(result: GhostResult) -> str:
    """Nothing, if there is none or it is the agent itself."""
    if not result.floor or result.floor.agent == result.agent.agent:
        return ""
    own, lead = (
        result.floor.rate(result.objective),
        result.agent.rate(result.objective, result.floor),
    )
    return (
        f"The floor, an agent that does not move, gets {signed(own.value)}. The lead of "
        f"{result.agent.agent} over it is {signed(lead.value)} ({interval(lead)})."
    )


def more_matches(result: GhostResult) -> str:
    if (more := result.more_matches) is None:
        return ""
    amount = "over 1,000" if more > 1000 else f"about {more}"
    matches = "match" if more == 1 else "matches"
    return f"If the lead is as large as it looks, {amount} more {matches} like these would show it."


def verdict(result: GhostResult) -> str:
    assert result.against
    ours, theirs = result.agent.agent, result.against.agent
    theirs = "its baseline" if theirs == ours else theirs
    if result.verdict == "inconclusive":
        return f"No clear difference between {ours} and {theirs}"
    kind = "world" if result.agent.is_world else "agent"
    return f"The {kind} {ours} is {result.verdict} than {theirs}"


def scope(estimate: Estimate) -> str:
    if estimate.low is None:
        return "An interval needs at least a minute of play that was not tuned on."
    if estimate.by == "match":
        return f"The interval is from the spread between {estimate.units} matches."
    return (
        f"The interval is from the spread between {estimate.units} blocks of time, so it speaks "
        f"only for these players in these matches. To say more takes {ENOUGH_MATCHES} matches."
    )
