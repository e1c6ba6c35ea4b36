"""The `ghost` and `tune` commands, each as one call."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from breakplay.errors import BreakplayError, did_you_mean
from breakplay.ghosts.agents.choice import Choice, Value
from breakplay.ghosts.agents.files import choose
from breakplay.ghosts.bench import searching
from breakplay.ghosts.bench.checking import check_players, kills_in_sight
from breakplay.ghosts.bench.notes import notes_on
from breakplay.ghosts.bench.results import OBJECTIVES, GhostResult, Span, TestedMatch, Tuning
from breakplay.ghosts.bench.splitting import split
from breakplay.ghosts.bench.stage import Stage, prepare, remembering
from breakplay.ghosts.bench.testing import OnProgress, Tester, open_tester, spawn_seeds
from breakplay.ghosts.bench.tuning import search
from breakplay.ghosts.matches.loading import load_match
from breakplay.ghosts.matches.model import Match
from breakplay.ghosts.worlds.fights import parse_duel
from breakplay.report.ghosts import claim_folder, write_ghost_result, write_tuning
from breakplay.report.viewer.menu import Source, list_entries, sources_of
from breakplay.workers.pool import MAX_WORKERS, all_cores

AgentName = str | Path | Callable[..., Any]
Sources = Source | Iterable[Source]

_MOST_RUNS = 1000
_WORTH_WORKERS = 4 * 3600
"""Seconds of play. Less is done before more workers would have paid for their start."""


def run_ghosts(
    matches: Sources,
    *,
    agent: AgentName = "adaptive",
    parameters: Mapping[str, Value] | None = None,
    against: AgentName | None = None,
    against_parameters: Mapping[str, Value] | None = None,
    earlier: Sources = (),
    level: Sources = (),
    ghosts: str = "reactive",
    duel: Mapping[str, float] | None = None,
    objective: str = "score",
    runs: int = 1,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    timeout: float = 10.0,
    columns: str | Path | None = None,
    out: str | Path | None = None,
    on_progress: OnProgress | None = None,
) -> GhostResult:
    """Play an agent through each match, `runs` times, and another `against` it on the same seeds.

    `matches` are `Match` objects, their folders, or folders of them, in the order in which they
    were played: an agent knows those before it on the same level, and those in `earlier`. Where
    there is no map, `level` holds matches to learn it from, in place of the tested one. `out` is a
    folder for the report. Raises `BreakplayError` for bad input or an agent that fails.

    Workers are spawned, so a script must call this under `if __name__ == "__main__":`.
    """
    _check_common(objective, runs, seed, workers, timeout)
    if against is None and against_parameters:
        raise BreakplayError("Name the agent that those parameters are for, with --against.")
    choices = _choices((agent, parameters), (against, against_parameters))
    folder = claim_folder(out, "ghost")
    loaded, known, stages = _prepared(matches, earlier, level, columns, ghosts, duel)
    stages = [remembering(stage, [*known, *stages[:n]]) for n, stage in enumerate(stages)]
    spans = [Span(stage, range(stage.cast.ticks)) for stage in stages]
    if workers is None:
        play = runs * len(choices) * sum(match.seconds for match in loaded)
        light = play < _WORTH_WORKERS and all(choice.bundled for choice in choices)
        workers = 1 if light else all_cores()
    with open_tester(stages, workers, timeout, on_progress, cluster, choices) as tester:
        tester.expected = len(choices) * len(spans) * runs
        seeds = spawn_seeds(seed, "ghost", runs)
        result = _test(tester, choices, loaded, spans, seeds, seed, ghosts, objective, duel, folder)
    return write_ghost_result(result, folder) if folder else result


def tune_agent(
    matches: Sources,
    *,
    agent: AgentName = "adaptive",
    parameters: Mapping[str, Value] | None = None,
    trials: int | None = None,
    grid: int | None = None,
    hold_out: str | None = None,
    against: AgentName = "plain",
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
    on_progress: OnProgress | None = None,
) -> Tuning:
    """Search an agent's declared parameters, then test the best `against` another on held-out play.

    With `trials`, Optuna searches; otherwise a grid of `grid` points a side, by default 11.
    `parameters` are held fixed. `hold_out` is "matches" or "time". The rest is as `run_ghosts`.
    """
    _check_common(objective, runs, seed, workers, timeout)
    if trials is not None and grid is not None:
        raise BreakplayError("Give --trials for a search by Optuna or --grid for a grid, not both.")
    _check_whole("trials", trials, 1, searching.MOST_TRIALS)
    _check_whole("grid", grid, 2, searching.MOST_TRIALS)
    _check_word("hold-out", hold_out or "time", ("matches", "time"))
    if trials:
        searching.need_optuna()
    choice, rival = _choices((agent, parameters), (against or "plain", against_parameters))
    folder = claim_folder(out, "tune")
    loaded, known, stages = _prepared(matches, earlier, level, columns, ghosts, duel)
    parts = split(known, stages, hold_out)
    staged = list(dict.fromkeys(span.stage for span in parts.tuning + parts.held_out))
    by_name = {match.name: match for match in loaded}
    workers, pair = workers or all_cores(), [choice, rival]
    with open_tester(staged, workers, timeout, on_progress, cluster, pair) as tester:
        ranges = tester.declared(choice).ranges
        tester.declared(rival)
        ranges = {name: span for name, span in ranges.items() if name not in (parameters or {})}
        if not ranges:
            raise BreakplayError(
                f"The agent {choice.name} has nothing left to tune. An agent declares what can "
                'be tuned as in: make.parameters = {"range": (1.0, 8.0)}'
            )
        fresh = spawn_seeds(seed, "held out", max(runs, 10))
        tester.expected = 2 * len(parts.held_out) * len(fresh)
        seeds = spawn_seeds(seed, "tune", runs)
        tried = search(
            tester, choice, ranges, parts.tuning, seeds, objective, points=grid or 11, trials=trials
        )
        best = max(tried, key=lambda trial: trial.value)
        choice = replace(choice, values={**choice.values, **best.parameters})
        held = [by_name[span.stage.name] for span in parts.held_out]
        spans, pair = parts.held_out, [choice, rival]
        result = _test(tester, pair, held, spans, fresh, seed, ghosts, objective, duel, folder)
    used = {stage.name for stage in staged}
    copies = [f"{name} is a copy, and was left out." for name in by_name if name not in used]
    result = replace(result, notes=(*result.notes, *copies))
    method = "optuna" if trials else "grid"
    tuning = Tuning(method, ranges, parts.by, parts.tuning, tried, best, result)
    return write_tuning(tuning, choice, folder) if folder else tuning


def _test(
    tester: Tester,
    choices: Sequence[Choice],
    matches: Sequence[Match],
    spans: Sequence[Span],
    seeds: Sequence[int],
    seed: int,
    ghosts: str,
    objective: str,
    duel: Mapping[str, float] | None,
    folder: Path | None,
) -> GhostResult:
    notes = tuple(notes_on(matches, spans, choices, duel or {}))
    shown = [tester.declared(choice).values for choice in choices]
    played = tester.sides(choices, spans, seeds, detailed=folder is not None)
    ours, *others = (replace(s, parameters=values) for s, values in zip(played, shown, strict=True))
    tested = [
        TestedMatch(match, check_players(match, stage), kills_in_sight(match, stage))
        for match, (stage, _) in zip(matches, spans, strict=True)
    ]
    return GhostResult(seed, ghosts, objective, tested, ours, next(iter(others), None), notes)


def _choices(*agents: tuple[AgentName | None, Mapping[str, Value] | None]) -> list[Choice]:
    # What an agent.json remembers is left behind: it may be of the very matches that are tested.
    named = [(agent, values or {}) for agent, values in agents if agent is not None]
    return [choose(agent, values, Path.cwd())[0] for agent, values in named]


def _prepared(
    matches: Sources,
    earlier: Sources,
    level: Sources,
    columns: str | Path | None,
    ghosts: str,
    duel: Mapping[str, float] | None,
) -> tuple[list[Match], list[Stage], list[Stage]]:
    """The matches to test, the stages of the `earlier` ones, and their own stages."""

    def load(sources: Sources) -> list[Match]:
        entries = list_entries(
            [sources] if isinstance(sources, Source) else sources, columns
        ).values()
        opened = [
            replace(one if isinstance(one, Match) else load_match(one, columns=columns), name=name)
            for name, one in ((entry.name, entry.source) for entry in entries)
        ]
        for match in opened:
            if match.corrupt:
                raise BreakplayError(
                    f"{match.name} cannot be tested on. {' '.join(match.warnings)} "
                    "Get a sound copy, or leave the match out."
                )
        return opened

    _check_word("ghosts", ghosts, ("reactive", "recorded"))
    model = parse_duel(duel or {})
    loaded = load(sources_of(matches))
    known = load(earlier)
    stages = prepare([*known, *loaded], model, ghosts == "reactive", load(level))
    return loaded, stages[: len(known)], stages[len(known) :]


def _check_common(objective: str, runs: int, seed: int, workers: int | None, limit: float) -> None:
    _check_word("objective", objective, list(OBJECTIVES))
    _check_whole("runs", runs, 1, _MOST_RUNS)
    _check_whole("seed", seed, 0, 2**63 - 1)
    _check_whole("workers", workers, 1, MAX_WORKERS)
    if not limit > 0:
        raise BreakplayError(f"timeout must be above 0 seconds, not {limit!r}.")


def _check_whole(name: str, value: object, least: int, most: int) -> None:
    if value is not None and (type(value) is not int or not least <= value <= most):
        raise BreakplayError(f"{name} is a whole number from {least} to {most:,}, not {value!r}.")


def _check_word(name: str, word: str, known: Sequence[str]) -> None:
    if word not in known:
        hint = did_you_mean(str(word), known) or f" Use one of: {', '.join(known)}."
        raise BreakplayError(f'--{name} cannot be "{word}".{hint}')
