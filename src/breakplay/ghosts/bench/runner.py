"""Plays agents through spans of matches on workers, for both `ghost` and `tune`."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from pathlib import Path

from breakplay.core.privacy import without_paths
from breakplay.ghosts.agents.choice import Choice, Declared
from breakplay.ghosts.agents.controller import AgentError
from breakplay.ghosts.agents.protocol import Order
from breakplay.ghosts.bench.checking import check_match, first_unseen, notes_on, notes_on_tuning
from breakplay.ghosts.bench.episodes import Playthrough, derive_seed
from breakplay.ghosts.bench.jobs import Job
from breakplay.ghosts.bench.preparation import BenchOptions
from breakplay.ghosts.bench.results import GhostResult, Scorecard
from breakplay.ghosts.bench.scenario import Scenario, Span
from breakplay.ghosts.bench.workers import Workers
from breakplay.ghosts.matches.model import Match

OnProgress = Callable[[int, int], object]
"""Called with the runs done so far, and the runs that there are to do."""
_FLOOR = Choice("still")
_ALSO = "Look also for clocks, the order of a set, and state that outlives a run."


@dataclass
class Runner:
    """`second` replays the jobs of users' agents, in processes that hash text differently."""

    scenarios: Sequence[Scenario]
    first: Workers
    second: Workers
    on_progress: OnProgress | None
    expected: int = 0
    done: int = 0

    def declared(self, choice: Choice) -> Declared:
        declared: Declared = self.first.map([Job(choice)])[0]
        return declared

    def scorecards(
        self,
        choices: Sequence[Choice],
        spans: Sequence[Span],
        seeds: Sequence[int],
        *,
        detailed: bool = False,
        twice: bool = True,
    ) -> list[Scorecard]:
        """Every agent on the same spans and seeds. `twice` checks that each is deterministic."""
        jobs = [
            Job(choice, self.scenarios.index(scenario), seed, ticks, detailed and seed == seeds[0])
            for choice in choices
            for scenario, ticks in spans
            for seed in seeds
        ]
        runs = self.first.map(jobs, self._count)
        if twice:
            check_repeats(jobs, runs, self.scenarios, self.second)
        each = iter(runs)
        return [
            Scorecard(
                without_paths(choice.name, Path.cwd()),
                choice.values,
                spans,
                [[next(each) for _ in seeds] for _ in spans],
                choice.is_world,
            )
            for choice in choices
        ]

    def compare(
        self,
        choices: Sequence[Choice],
        matches: Mapping[str, Match],
        spans: Sequence[Span],
        seeds: Sequence[int],
        options: BenchOptions,
        *,
        detailed: bool,
    ) -> GhostResult:
        """The result of the first agent, against the second if there is one."""
        pairs = [(matches[scenario.name], scenario) for scenario, _ in spans]
        fair = [first_unseen(span, choices) for span in spans]
        notes = (*notes_on(pairs, choices, options.duel), *notes_on_tuning(spans, fair))
        values = [self.declared(choice).values for choice in choices]
        cards = self.scorecards(choices, spans, seeds, detailed=detailed)
        ours, *others = (replace(c, parameters=v) for c, v in zip(cards, values, strict=True))
        tested, rival = [check_match(*pair) for pair in pairs], next(iter(others), None)
        floor = next((card for card in cards if card.agent == _FLOOR.name), None)
        if not floor and not choices[0].is_world:
            floor = self.scorecards([_FLOOR], spans, seeds)[0]
        return GhostResult(
            options.seed, options.ghosts, options.objective, tested, ours, rival, notes, floor, fair
        )

    def _count(self) -> None:
        self.done += 1
        if self.on_progress:
            self.on_progress(self.done, max(self.done, self.expected))


@contextlib.contextmanager
def open_runner(
    spans: Sequence[Span],
    choices: Sequence[Choice],
    workers: int,
    timeout: float,
    cluster: str | None,
    on_progress: OnProgress | None,
) -> Iterator[Runner]:
    """A runner that can play these spans, with these agents under any parameters."""
    scenarios = list(dict.fromkeys(span.scenario for span in spans))
    opening = partial(Workers, scenarios, workers, timeout, cluster, choices)
    with contextlib.closing(opening()) as first, contextlib.closing(opening(second=True)) as two:
        yield Runner(scenarios, first, two, on_progress)


def spawn_seeds(seed: int, purpose: str, runs: int) -> list[int]:
    return [derive_seed(purpose, seed, run) for run in range(runs)]


def check_repeats(
    jobs: Sequence[Job], runs: Sequence[Playthrough], scenarios: Sequence[Scenario], second: Workers
) -> None:
    """Raises `AgentError` with the first tick at which two plays of one job differ."""
    played = [(job, run) for job, run in zip(jobs, runs, strict=True) if not job.choice.bundled]
    # Backwards, so that what an agent keeps from one run to the next shows too.
    again = second.map([replace(job, detailed=False) for job, _ in reversed(played)])
    for (job, run), other in zip(played, reversed(again), strict=True):
        if job.scenario is None or (run.orders, run.episodes) == (other.orders, other.episodes):
            continue
        if job.choice.is_world:
            one, two = next(
                p for p in zip(run.episodes, other.episodes, strict=False) if p[0] != p[1]
            )
            raise AgentError(
                f"{job.choice.title} is not deterministic. In two runs of "
                f"{scenarios[job.scenario].name} on one seed, the episode from {one.start:.2f} s "
                f"ended at {one.end:.2f} s with {one.score:g}, and at {two.end:.2f} s with "
                f"{two.score:g}. Take randomness only from the seed that begin is given. {_ALSO}"
            )
        pair = next(pair for pair in zip_longest(run.orders, other.orders) if pair[0] != pair[1])
        scenario, tick = scenarios[job.scenario], min(change[0] for change in pair if change)
        raise AgentError(
            f"The agent {job.choice.name} is not deterministic. Two runs of {scenario.name} on one "
            f"seed first differ at tick {tick} ({tick / scenario.tracks.rate:.2f} s): it answered "
            f"{_order_at(run, tick)} in one and {_order_at(other, tick)} in the other. Take "
            f"randomness only from briefing.seed. {_ALSO}"
        )


def _order_at(run: Playthrough, tick: int) -> str:
    order = next((order for when, order in reversed(run.orders) if when <= tick), Order())
    return str(order.to if order == Order(order.to) else order)
