"""Checks the arguments that `ghost` and `tune` share, and opens their agents and matches."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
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
from breakplay.ghosts.worlds.registry import OWN, WORLDS
from breakplay.workers.pool import MAX_WORKERS

AgentName = str | Path | Callable[..., Any]

_MOST_RUNS = 1000
_USUAL_SECONDS, _MOST_USUAL_RUNS = 8 * 3600, 25


@dataclass(frozen=True)
class BenchOptions:
    """The flags of the same names. Making it raises `BreakplayError` for a wrong one."""

    ghosts: str
    duel: Mapping[str, float]
    objective: str
    runs: int | None
    seed: int
    workers: int | None
    timeout: float
    chat: bool = False

    def __post_init__(self) -> None:
        check_word("ghosts", self.ghosts, ("reactive", "recorded"))
        check_word("objective", self.objective, list(OBJECTIVES))
        check_whole("runs", self.runs, 1, _MOST_RUNS)
        check_whole("seed", self.seed, 0, 2**63 - 1)
        check_whole("workers", self.workers, 1, MAX_WORKERS)
        if not self.timeout > 0:
            raise BreakplayError(f"timeout must be above 0 seconds, not {self.timeout!r}.")

    def open_matches(
        self,
        matches: Sources,
        earlier: Sources,
        level: Sources,
        columns: str | Path | None,
        rules: str,
    ) -> tuple[dict[str, Match], list[Scenario], list[Scenario]]:
        """The matches to test by name, their scenarios, and the scenarios of the `earlier` ones."""
        duel = parse_duel(self.duel)
        tested, known = _load(sources_of(matches), columns), _load(earlier, columns)
        if not self.chat:
            tested = [
                replace(m, events=tuple(e for e in m.events if e.kind != "chat")) for m in tested
            ]
        levels = [LearntLevel(match, duel.cell) for match in _load(level, columns)]
        ready = prepare(
            [*known, *tested], WorldOptions(self.ghosts == "reactive", duel, levels, rules)
        )
        return {match.name: match for match in tested}, ready[len(known) :], ready[: len(known)]


def usual_runs(matches: Iterable[Match]) -> int:
    """Enough for eight hours of play. On tanks that shows a lead of half a kill a minute."""
    seconds = sum(match.seconds for match in matches)
    return min(math.ceil(_USUAL_SECONDS / seconds), _MOST_USUAL_RUNS)


def choose_bots(
    world: AgentName | None,
    agent: tuple[AgentName, Mapping[str, Value] | None],
    against: tuple[AgentName | None, Mapping[str, Value] | None],
    objective: str,
    needs_rival: bool = False,
) -> tuple[list[Choice], str]:
    """The bot, and any that it is compared with; and the name of the rules for the matches.

    The memory in an agent.json is dropped, since it may be of the matches under test.
    """

    def chosen(name: AgentName, values: Mapping[str, Value] | None) -> Choice:
        return choose(name, values or {}, Path.cwd())[0]

    ours, (rival, values) = chosen(*agent), against
    if world is not None and world not in tuple(WORLDS):
        if agent[0] != "adaptive" and not ours.is_world:
            raise BreakplayError("A world moves a bot of its own. Leave out --agent.")
        named = chosen(world, ours.values)
        ours = replace(named, is_world=True, tuned_on=(*named.tuned_on, *ours.tuned_on))
    if not ours.is_world:
        if rival is None and values and not needs_rival:
            raise BreakplayError("Name the agent that those parameters are for, with --against.")
        rivals = [chosen(rival or "plain", values)] if rival or needs_rival else []
        if rivals and rivals[0].is_world:
            raise BreakplayError(f"{rival} is of a world, and cannot be compared with an agent.")
        return [ours, *rivals], str(world or "")
    if objective != "score":
        raise BreakplayError("A world keeps its own score. Leave out --objective.")
    itself = replace(ours, values=dict(values or {}), tuned_on=())
    rivals = [chosen(rival, values)] if rival else [itself] * bool(values or needs_rival)
    choices = [ours, *(replace(other, is_world=True) for other in rivals)]
    for spec in filter(None, (choice.spec for choice in choices)):
        from breakplay.ghosts.worlds.bridged import prepare_engine

        prepare_engine(spec)
    return choices, OWN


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
