"""Plays a user's agent a second time, to see that it does the same."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from breakplay.ghosts.agents.controller import AgentError
from breakplay.ghosts.agents.protocol import Order
from breakplay.ghosts.bench.episodes import Playthrough
from breakplay.ghosts.bench.jobs import Job
from breakplay.ghosts.bench.scenario import Scenario
from breakplay.ghosts.bench.workers import Workers


def check_repeats(
    jobs: Sequence[Job], runs: Sequence[Playthrough], scenarios: Sequence[Scenario], second: Workers
) -> None:
    """Raises `AgentError` with the first tick at which two plays of one job differ."""
    played = [(job, run) for job, run in zip(jobs, runs, strict=True) if not job.choice.bundled]
    # Backwards, so that what an agent keeps from one run to the next shows too.
    again = second.map([replace(job, detailed=False) for job, _ in reversed(played)])
    for (job, run), other in zip(played, reversed(again), strict=True):
        if job.stage is None or run.orders == other.orders:
            continue
        pair = next(pair for pair in zip_longest(run.orders, other.orders) if pair[0] != pair[1])
        scenario, tick = scenarios[job.stage], min(change[0] for change in pair if change)
        raise AgentError(
            f"The agent {job.choice.name} is not deterministic. Two runs of {scenario.name} on one "
            f"seed first differ at tick {tick} ({tick / scenario.tracks.rate:.2f} s): it answered "
            f"{_order_at(run, tick)} in one and {_order_at(other, tick)} in the other. Take "
            "randomness only from briefing.seed. Look also for clocks, the order of a set, and "
            "state that outlives a run."
        )


def _order_at(run: Playthrough, tick: int) -> str:
    order = next((order for when, order in reversed(run.orders) if when <= tick), Order())
    return str(order.to if order == Order(order.to) else order)
