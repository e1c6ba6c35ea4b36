"""The `ghost` command as one call."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from breakplay.ghosts.agents.choice import Value
from breakplay.ghosts.bench.preparation import (
    AgentName,
    BenchOptions,
    choose_bots,
    usual_runs,
)
from breakplay.ghosts.bench.results import GhostResult
from breakplay.ghosts.bench.runner import OnProgress, open_runner, spawn_seeds
from breakplay.ghosts.bench.scenario import in_order
from breakplay.ghosts.matches.loading import Sources
from breakplay.report.ghosts import claim_folder, write_ghost_result
from breakplay.workers.pool import all_cores

_WORTH_WORKERS = 4 * 3600
"""Seconds of play. For less than this, starting workers takes longer than it saves."""


def run_ghosts(
    matches: Sources,
    *,
    agent: AgentName = "adaptive",
    world: AgentName | None = None,
    parameters: Mapping[str, Value] | None = None,
    against: AgentName | None = None,
    against_parameters: Mapping[str, Value] | None = None,
    earlier: Sources = (),
    level: Sources = (),
    ghosts: str = "reactive",
    duel: Mapping[str, float] | None = None,
    objective: str = "score",
    runs: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    timeout: float = 10.0,
    columns: str | Path | None = None,
    out: str | Path | None = None,
    chat: bool = False,
    on_progress: OnProgress | None = None,
) -> GhostResult:
    """Play an agent through each match, `runs` times, and another `against` it on the same seeds.

    `matches` are `Match` objects, their folders, or folders of them, in the order in which they
    were played: an agent knows those before it on the same level, and those in `earlier`. Where
    there is no map, `level` holds matches to learn it from, in place of the tested one. `out` is a
    folder for the report. With a `world` of your own, as in docs/worlds.md, that is what is tested.
    Raises `BreakplayError` for bad input or an agent that fails.

    Workers are spawned, so a script must call this under `if __name__ == "__main__":`.
    """
    options = BenchOptions(ghosts, duel or {}, objective, runs, seed, workers, timeout, chat)
    choices, rules = choose_bots(
        world, (agent, parameters), (against, against_parameters), objective
    )
    folder = claim_folder(out, "ghost")
    loaded, scenarios, known = options.open_matches(matches, earlier, level, columns, rules)
    runs = runs or (1 if choices[0].is_world else usual_runs(loaded.values()))
    spans = in_order(scenarios, known)
    if workers is None:
        play = runs * (len(choices) + 1) * sum(match.seconds for match in loaded.values())
        light = play < _WORTH_WORKERS and all(choice.bundled for choice in choices)
        workers = 1 if light else all_cores()
    with open_runner(spans, choices, workers, timeout, cluster, on_progress) as runner:
        runner.expected = (len(choices) + (not choices[0].is_world)) * len(spans) * runs
        seeds = spawn_seeds(seed, "ghost", runs)
        result = runner.compare(choices, loaded, spans, seeds, options, detailed=bool(folder))
    return write_ghost_result(result, folder) if folder else result
