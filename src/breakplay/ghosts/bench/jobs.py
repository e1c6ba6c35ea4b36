"""What a worker can be asked to do."""

from __future__ import annotations

from collections.abc import Mapping, MutableSequence
from dataclasses import dataclass, replace

from breakplay.core.loading import load_callable
from breakplay.ghosts.agents.choice import Choice, Declared, maker
from breakplay.ghosts.agents.controller import AgentError
from breakplay.ghosts.bench.episodes import Playthrough, play
from breakplay.ghosts.bench.scenario import Scenario
from breakplay.workers.heartbeat import LOADING, TICK, UNTIMED


@dataclass(frozen=True)
class Job:
    choice: Choice
    scenario: int | None = None
    """With none, the job is to load the agent and say what it declares."""
    seed: int = 0
    ticks: range | None = None
    detailed: bool = False


def do(
    job: Job, scenarios: Mapping[int, Scenario], heartbeat: MutableSequence[int]
) -> Playthrough | Declared:
    heartbeat[TICK] = LOADING
    make, declared = maker(job.choice, load_callable)
    heartbeat[TICK] = UNTIMED
    if job.scenario is None:
        return declared
    scenario = scenarios[job.scenario]
    try:
        run = play(scenario, make, job.seed, job.ticks, detailed=job.detailed, heartbeat=heartbeat)
    except AgentError as error:
        raise AgentError(f"The agent {job.choice.name} failed in {scenario.name} {error}") from None
    return replace(run, orders=[]) if job.choice.bundled else run
