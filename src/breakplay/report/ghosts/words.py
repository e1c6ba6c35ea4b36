"""Results in words, for the page and the terminal alike."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from breakplay.ghosts.bench.intervals import ENOUGH_MATCHES, Estimate
from breakplay.ghosts.bench.results import OBJECTIVES, GhostResult, Scorecard


def signed(value: float) -> str:
    return f"{round(value, 2) + 0:+.2f}"


def settings(values: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{n} {v:g}" if isinstance(v, float) else f"{n} {v}" for n, v in values.items()
    )


def agent_words(card: Scorecard) -> str:
    return card.agent + (f" ({settings(card.parameters)})" if card.parameters else "")


def interval(estimate: Estimate) -> str:
    if estimate.low is None or estimate.high is None:
        return "too little play for an interval"
    return f"95% interval {signed(estimate.low)} to {signed(estimate.high)}"


def unit(result: GhostResult) -> str:
    return f"{OBJECTIVES[result.objective].words} a minute"


def verdict(result: GhostResult) -> str:
    assert result.against
    ours, theirs = result.agent.agent, result.against.agent
    theirs = "its baseline" if theirs == ours else theirs
    if result.verdict == "inconclusive":
        return f"No clear difference between {ours} and {theirs}"
    return f"The agent {ours} is {result.verdict} than {theirs}"


def scope(estimate: Estimate) -> str:
    if estimate.low is None:
        return "An interval needs at least a minute of play."
    if estimate.by == "match":
        return f"The interval is from the spread between {estimate.units} matches."
    return (
        f"The interval is from the spread between {estimate.units} blocks of time, so it speaks "
        f"only for these players in these matches. To say more takes {ENOUGH_MATCHES} matches."
    )
