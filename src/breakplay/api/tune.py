"""The `tune` command as one call."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from breakplay.errors import BreakplayError
from breakplay.ghosts.agents.choice import Value
from breakplay.ghosts.bench.preparation import (
    AgentName,
    BenchOptions,
    check_whole,
    check_word,
    choose_bots,
)
from breakplay.ghosts.bench.results import Tuning
from breakplay.ghosts.bench.runner import OnProgress, open_runner, spawn_seeds
from breakplay.ghosts.bench.splitting import split
from breakplay.ghosts.bench.tuning import MOST_TRIALS, need_optuna, search
from breakplay.ghosts.matches.loading import Sources
from breakplay.report.ghosts import claim_folder, write_tuning
from breakplay.workers.pool import all_cores


def tune_agent(
    matches: Sources,
    *,
    agent: AgentName = "adaptive",
    world: AgentName | None = None,
    parameters: Mapping[str, Value] | None = None,
    trials: int | None = None,
    grid: int | None = None,
    hold_out: str | None = None,
    against: AgentName | None = None,
    against_parameters: Mapping[str, Value] | None = None,
    earlier: Sources = (),
    level: Sources = (),
    ghosts: str = "reactive",
    duel: Mapping[str, float] | None = None,
    objective: str = "score",
    runs: int = 2,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    timeout: float = 10.0,
    columns: str | Path | None = None,
    out: str | Path | None = None,
    chat: bool = False,
    on_progress: OnProgress | None = None,
) -> Tuning:
    """Search an agent's declared parameters, then test the best `against` another on held-out play.

    With `trials`, Optuna searches; otherwise a grid of `grid` points a side, by default 11.
    By default the other is `plain`, or a world's own defaults.
    `parameters` are held fixed. `hold_out` is "matches" or "time". The rest is as `run_ghosts`.
    """
    options = BenchOptions(ghosts, duel or {}, objective, runs, seed, workers, timeout, chat)
    if trials is not None and grid is not None:
        raise BreakplayError("Give --trials for a search by Optuna or --grid for a grid, not both.")
    check_whole("trials", trials, 1, MOST_TRIALS)
    check_whole("grid", grid, 2, MOST_TRIALS)
    check_word("hold-out", hold_out or "time", ("matches", "time"))
    if trials:
        need_optuna()
    (choice, rival), rules = choose_bots(
        world, (agent, parameters), (against, against_parameters), objective, needs_rival=True
    )
    folder = claim_folder(out, "tune")
    loaded, scenarios, known = options.open_matches(matches, earlier, level, columns, rules)
    parts = split(known, scenarios, hold_out)
    spans, workers = parts.tuning + parts.held_out, workers or all_cores()
    with open_runner(spans, [choice, rival], workers, timeout, cluster, on_progress) as runner:
        ranges = runner.declared(choice).ranges
        runner.declared(rival)
        ranges = {name: span for name, span in ranges.items() if name not in (parameters or {})}
        if not ranges:
            raise BreakplayError(
                f"{choice.title} has nothing left to tune. It declares what can "
                'be tuned as in: make.parameters = {"range": (1.0, 8.0)}'
            )
        fresh = spawn_seeds(seed, "held out", max(runs, 10))
        runner.expected = (3 - choice.is_world) * len(parts.held_out) * len(fresh)
        seeds = spawn_seeds(seed, "tune", runs)
        tried = search(
            runner, choice, ranges, parts.tuning, seeds, objective, points=grid or 11, trials=trials
        )
        best = max(tried, key=lambda trial: trial.value)
        choice = replace(choice, values={**choice.values, **best.parameters})
        result = runner.compare(
            [choice, rival], loaded, parts.held_out, fresh, options, detailed=bool(folder)
        )
    used = {span.scenario.name for span in spans}
    copies = [f"{name} is a copy, and was left out." for name in loaded if name not in used]
    result = replace(result, notes=(*result.notes, *copies))
    method = "optuna" if trials else "grid"
    tuning = Tuning(method, ranges, parts.by, parts.tuning, tried, best, result)
    return write_tuning(tuning, choice, folder) if folder else tuning
