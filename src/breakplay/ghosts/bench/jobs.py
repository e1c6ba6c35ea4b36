"""What a worker can be asked to do."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, MutableSequence
from dataclasses import dataclass, replace
from pathlib import Path

from breakplay.core.loading import load_callable
from breakplay.ghosts.agents.choice import Choice, Declared, maker
from breakplay.ghosts.agents.controller import AgentError
from breakplay.ghosts.bench.episodes import Playthrough, play_agent, play_world
from breakplay.ghosts.bench.isolation import own_modules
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
    choice = job.choice
    is_named = isinstance(choice.agent, str) and not choice.bundled
    with own_modules((choice.folder, choice.agent)) if is_named else contextlib.nullcontext():
        heartbeat[TICK] = LOADING
        make, declared = maker(choice, _load_spec if choice.spec else load_callable)
        heartbeat[TICK] = UNTIMED
        if job.scenario is None:
            return declared
        scenario, seed, ticks = scenarios[job.scenario], job.seed, job.ticks
        try:
            if choice.is_world:
                return play_world(scenario, make, seed, ticks, heartbeat)
            run = play_agent(
                scenario, make, seed, ticks, detailed=job.detailed, heartbeat=heartbeat
            )
        except AgentError as error:
            raise AgentError(f"{choice.title} failed in {scenario.name} {error}") from None
        finally:
            heartbeat[TICK] = UNTIMED
    return replace(run, orders=[]) if choice.bundled else run


def _load_spec(name: str, folder: Path) -> type:
    from breakplay.ghosts.worlds.bridged import bridged_world

    return bridged_world(folder / name)
