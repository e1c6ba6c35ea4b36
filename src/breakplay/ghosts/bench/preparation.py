"""Checks the arguments that `ghost` and `tune` share, and opens their agents and matches."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from breakplay.errors import BreakplayError, did_you_mean
from breakplay.ghosts.agents.choice import Choice, Value
from breakplay.ghosts.agents.files import choose
from breakplay.ghosts.bench.results import OBJECTIVES
from breakplay.ghosts.bench.scenario import Scenario, prepare
from breakplay.ghosts.matches.loading import Sources, load_match, name_matches, sources_of
from breakplay.ghosts.matches.model import Match
from breakplay.ghosts.worlds.fights import parse_duel
from breakplay.ghosts.worlds.level import LearntLevel
from breakplay.ghosts.worlds.protocol import WorldOptions
from breakplay.workers.pool import MAX_WORKERS

AgentName = str | Path | Callable[..., Any]

_MOST_RUNS = 1000


@dataclass(frozen=True)
class BenchOptions:
    """The flags of the same names. Making it raises `BreakplayError` for a wrong one."""

    ghosts: str
    duel: Mapping[str, float]
    objective: str
    runs: int
    seed: int
    workers: int | None
    timeout: float

    def __post_init__(self) -> None:
        check_word("ghosts", self.ghosts, ("reactive", "recorded"))
        check_word("objective", self.objective, list(OBJECTIVES))
        check_whole("runs", self.runs, 1, _MOST_RUNS)
        check_whole("seed", self.seed, 0, 2**63 - 1)
        check_whole("workers", self.workers, 1, MAX_WORKERS)
        if not self.timeout > 0:
            raise BreakplayError(f"timeout must be above 0 seconds, not {self.timeout!r}.")

    def open_matches(
        self, matches: Sources, earlier: Sources, level: Sources, columns: str | Path | None
    ) -> tuple[dict[str, Match], list[Scenario], list[Scenario]]:
        """The matches to test by name, their scenarios, and the scenarios of the `earlier` ones."""
        duel = parse_duel(self.duel)
        tested, known = _load(sources_of(matches), columns), _load(earlier, columns)
        levels = [LearntLevel(match, duel.cell) for match in _load(level, columns)]
        ready = prepare([*known, *tested], WorldOptions(self.ghosts == "reactive", duel, levels))
        return {match.name: match for match in tested}, ready[len(known) :], ready[: len(known)]


def choose_agents(*agents: tuple[AgentName | None, Mapping[str, Value] | None]) -> list[Choice]:
    """The memory in an agent.json is dropped, since it may be of the matches under test."""
    named = [(agent, values or {}) for agent, values in agents if agent is not None]
    return [choose(agent, values, Path.cwd())[0] for agent, values in named]


def _load(sources: Sources, columns: str | Path | None) -> list[Match]:
    matches = []
    for name, source in name_matches(sources).items():
        match = source if isinstance(source, Match) else load_match(source, columns=columns)
        if match.corrupt:
            raise BreakplayError(
                f"{name} cannot be tested on. {' '.join(match.warnings)} "
                "Get a sound copy, or leave the match out."
            )
        matches.append(replace(match, name=name))
    return matches


def check_whole(name: str, value: object, least: int, most: int) -> None:
    if value is not None and (type(value) is not int or not least <= value <= most):
        raise BreakplayError(f"{name} is a whole number from {least} to {most:,}, not {value!r}.")


def check_word(name: str, word: str, known: Sequence[str]) -> None:
    if word not in known:
        hint = did_you_mean(str(word), known) or f" Use one of: {', '.join(known)}."
        raise BreakplayError(f'--{name} cannot be "{word}".{hint}')
