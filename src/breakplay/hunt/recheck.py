"""A verdict on a finding in today's game."""

from __future__ import annotations

import contextlib
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from breakplay.errors import BreakplayError, GameError
from breakplay.findings.evidence import Evidence
from breakplay.findings.faults import MOST_RUNS, affordable
from breakplay.findings.finding import Finding
from breakplay.findings.groups import kind_of
from breakplay.findings.replay import inputs_of, is_hit, play_again
from breakplay.findings.simplify import resemblance
from breakplay.findings.stats import Rate
from breakplay.game import Controls, Inputs
from breakplay.hunt.loop import Hunt
from breakplay.hunt.outcome import Outcome
from breakplay.hunt.plan import Plan
from breakplay.play.faults import GameFault
from breakplay.play.player import Job
from breakplay.play.pool import Pool
from breakplay.play.probe import Profile, look
from breakplay.play.seeds import Seeds
from breakplay.play.trace import Difference, first_difference, trace
from breakplay.search import Result
from breakplay.search.nearby import NearbySearch
from breakplay.search.protocol import Fault
from breakplay.spec import Spec

Verdict = Literal["present", "moved", "fixed", "inconclusive"]

BUDGET_RUNS = 1500
"""The usual budget of the search near a recipe, in runs of `[target] steps`."""
_MOST_OTHERS = 3
_FEWEST_RUNS = 200  # A shorter search that finds nothing says nothing.
_RUNS, _MORE_RUNS = 100, 300
_FIRST_RUNS = 4
_MANY_CANDIDATES = 10  # After so many have failed, one more that is cut short is no news.


@dataclass(frozen=True)
class Recheck:
    finding: Finding
    verdict: Verdict
    today: Rate | None = None
    """The old recipe's rate, if it can still be played."""
    difference: Difference | None = None
    """Where the finding's own run first differs from what it was."""
    searched: int = 0
    """Game steps spent near the old recipe."""
    moved_to: Evidence | None = None
    doubt: str = ""
    """Why it is inconclusive."""
    steps_per_second: float | None = None
    seconds: float = 0.0
    fault: Fault | None = None
    """How the old recipe crashes or hangs the game today, if it does."""
    others: tuple[Path, ...] = ()
    """Findings of other exploits that the search came upon."""

    @property
    def fails(self) -> bool:
        return self.verdict in ("present", "moved") and self.finding.accepted is None


@dataclass(frozen=True)
class Settings:
    seed: int
    budget: int | None
    seconds: float | None
    workers: int
    open_pool: Callable[..., Pool]


def recheck_one(
    finding: Finding, spec: Spec, others: Sequence[Finding], folder: Path, settings: Settings
) -> Recheck:
    """`others` are different exploits of the same game. A new recipe is written to `folder`."""
    began = time.monotonic()
    with settings.open_pool(spec, settings.workers) as pool:
        game = look(pool, 30 * spec.target.steps)
        result = _replayed(finding, spec, pool, game, Seeds(settings.seed, "replay"))
    if result.verdict == "fixed":
        budget = settings.budget or BUDGET_RUNS * spec.target.steps
        plan = Plan(
            spec, folder, "nearby", NearbySearch, settings.seed, budget, settings.seconds, 1,
            settings.workers, [finding], others, kind_of(finding, spec.target.kinds),
            quarry=finding.fault or "target",
        )  # fmt: skip
        result = _search_near(result, plan, game.controls, settings)
    return replace(result, steps_per_second=game.steps_per_second, seconds=time.monotonic() - began)


def _replayed(finding: Finding, spec: Spec, pool: Pool, game: Profile, seeds: Seeds) -> Recheck:
    """`fixed` stands for now if the old recipe is proved to be below the rate."""
    try:
        inputs = inputs_of(finding, game.controls)
    except BreakplayError as error:
        return Recheck(finding, "inconclusive", doubt=f"Its recipe cannot be played. {error}")
    try:
        judge = _fault_today if finding.fault else _target_today
        return judge(finding, spec, pool, inputs, seeds)
    except GameError as error:
        return Recheck(finding, "inconclusive", doubt=str(error))


def _target_today(
    finding: Finding, spec: Spec, pool: Pool, inputs: Inputs, seeds: Seeds
) -> Recheck:
    results: list[Result] = []
    # The paper's filter keeps findings whose rate was never proved.
    rate = min(spec.target.rate, finding.rate.lower)
    for runs in (_FIRST_RUNS, _RUNS - _FIRST_RUNS, _MORE_RUNS):
        played = play_again(pool, finding, inputs, (seeds.fresh() for _ in range(runs)))
        results += [result for _, result in played]
        # Of any kind: a patch that only changes a `kinds` value has fixed nothing.
        today = Rate(sum(result.hit for result in results), len(results))
        faults = [result.fault for result in results if result.fault]
        if len(faults) == len(results):  # A hundred hangs would say no more.
            raise GameFault(faults[0])
        if len(results) >= _RUNS and not today.share < rate <= today.upper:
            break
    if faults and today.upper < rate <= Rate(today.hits + len(faults), today.runs).upper:
        raise GameFault(faults[0])  # That is no fix.
    difference = None
    with contextlib.suppress(GameFault):
        now, _ = pool.map(trace, [(Job(0, finding.seed, inputs), list(finding.trace))])[0]
        difference = first_difference(finding.trace, now, len(inputs))
    verdict: Verdict = "present" if today.upper >= rate else "fixed"
    return Recheck(finding, verdict, today, difference, fault=next(iter(faults), None))


def _fault_today(finding: Finding, spec: Spec, pool: Pool, inputs: Inputs, seeds: Seeds) -> Recheck:
    """Once is enough. Without it, there are so many runs that the old rate would have shown."""
    assert finding.fault
    enough = min(max(math.ceil(5 / max(finding.rate.lower, 1e-9)), _RUNS), 3 * MOST_RUNS)
    times, results = min(affordable(finding.fault, spec.game.timeout), _FIRST_RUNS), list[Result]()
    while len(results) < enough and sum(bool(result.fault) for result in results) < times:
        runs = min(max(times, len(results)), enough - len(results))
        played = play_again(pool, finding, inputs, (seeds.fresh() for _ in range(runs)))
        results += [result for _, result in played]
    today = Rate(sum(is_hit(finding, result) for result in results), len(results))
    if not today.hits:
        results += [result for _, result in play_again(pool, finding, inputs, [finding.seed])]
    if same := next((result for result in results if is_hit(finding, result)), None):
        return Recheck(finding, "present", today, fault=same.fault)
    if other := next((result.fault for result in results if result.fault), None):
        doubt = "It now fails in another way, which may hide the old one."
        return Recheck(finding, "inconclusive", today, doubt=doubt, fault=other)
    if finding.runs and not finding.hits:
        doubt = "It was too rare to show on fresh seeds when it was found, as well."
        return Recheck(finding, "inconclusive", today, doubt=doubt)
    return Recheck(finding, "fixed", today)


def _search_near(before: Recheck, plan: Plan, controls: Controls, settings: Settings) -> Recheck:
    """A recipe that is unlike the old one is another exploit, and the search goes on without it."""
    old, others = inputs_of(before.finding, controls), list[Path]()
    while True:
        result = _searched(before, plan.spec, Hunt(plan).run(settings.open_pool))
        result = replace(result, searched=before.searched + result.searched, others=tuple(others))
        if not result.moved_to or plan.only or before.finding.fault or len(others) == _MOST_OTHERS:
            return result
        new = result.moved_to.finding
        if resemblance(controls, old, inputs_of(new, controls)) >= 0.5:
            return result
        others.append(new.file)
        before = replace(before, searched=result.searched)
        plan = replace(plan, folder=plan.folder / "next", known=[*plan.known, new])


def _searched(before: Recheck, spec: Spec, outcome: Outcome) -> Recheck:
    if outcome.stopped == "interrupted":
        raise KeyboardInterrupt
    result = replace(before, searched=outcome.spent["search"] + outcome.spent["confirmation"])
    if outcome.evidence:
        return replace(result, verdict="moved", moved_to=outcome.evidence[0])
    best, doubt = outcome.best_rejected, outcome.error
    if (
        best
        and not before.finding.fault
        and best.runs >= _RUNS / 3
        and best.share >= spec.target.rate
    ):
        doubt = doubt or f"A variant hit in {best.hits} of {best.runs} runs, too few to confirm it."
    if outcome.cut_short and outcome.rejected < _MANY_CANDIDATES:
        doubt = doubt or "The search ended while a variant was being confirmed."
    if outcome.last.runs < _FEWEST_RUNS:
        doubt = doubt or f"Only {outcome.last.runs} variants were tried."
    if doubt and not outcome.error:
        doubt += " Raise --budget or --time."
    return replace(result, verdict="inconclusive", doubt=doubt) if doubt else result
