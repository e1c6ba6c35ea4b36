"""A verdict on a finding in today's game."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from breakplay.errors import BreakplayError, GameError
from breakplay.findings.evidence import Evidence
from breakplay.findings.finding import Finding
from breakplay.findings.groups import Kind, kind_of
from breakplay.findings.replay import inputs_of
from breakplay.findings.stats import Rate
from breakplay.hunt.loop import Hunt
from breakplay.hunt.outcome import Outcome
from breakplay.hunt.plan import Plan
from breakplay.play.player import Job, Player
from breakplay.play.pool import Pool
from breakplay.play.probe import Profile, profile
from breakplay.play.seeds import Seeds
from breakplay.play.trace import Difference, first_difference, trace
from breakplay.search import Result
from breakplay.search.nearby import NearbySearch
from breakplay.spec import Spec

Verdict = Literal["present", "moved", "fixed", "inconclusive"]

BUDGET_RUNS = 1500
"""The usual budget of the search near a recipe, in runs of `[target] steps`."""
_FEWEST_RUNS = 200  # A shorter search that finds nothing says nothing.
_RUNS, _MORE_RUNS = 100, 300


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
        game: Profile = pool.map(profile, [(30 * spec.target.steps,)])[0]
        result = _replayed(finding, spec, pool, game, Seeds(settings.seed, "replay"))
    if result.verdict == "fixed":
        budget = settings.budget or BUDGET_RUNS * spec.target.steps
        plan = Plan(
            spec, folder, "nearby", NearbySearch, settings.seed, budget, settings.seconds, 1,
            settings.workers, [finding], others, kind_of(finding, spec.target.kinds),
        )  # fmt: skip
        result = _searched(result, spec, Hunt(plan).run(settings.open_pool))
    return replace(result, steps_per_second=game.steps_per_second, seconds=time.monotonic() - began)


def _replayed(finding: Finding, spec: Spec, pool: Pool, game: Profile, seeds: Seeds) -> Recheck:
    """`fixed` stands for now if the old recipe is proved to be below the rate."""
    try:
        inputs = inputs_of(finding, game.controls)
    except BreakplayError as error:
        return Recheck(finding, "inconclusive", doubt=f"Its recipe cannot be played. {error}")
    kind, today = kind_of(finding, spec.target.kinds), Rate(0, 0)
    # The paper's filter keeps findings whose rate was never proved.
    rate = min(spec.target.rate, finding.rate.lower)
    try:
        for runs in (_RUNS, _MORE_RUNS):
            played = pool.map(Player.play, ((Job(0, seeds.fresh(), inputs),) for _ in range(runs)))
            today = Rate(
                today.hits + _hits(kind, [item.result for item in played]), today.runs + runs
            )
            if not today.share < rate <= today.upper:
                break
        now, _ = pool.map(trace, [(Job(0, finding.seed, inputs), list(finding.trace))])[0]
    except GameError as error:
        return Recheck(finding, "inconclusive", doubt=str(error))
    difference = first_difference(finding.trace, now, len(inputs))
    return Recheck(finding, "present" if today.upper >= rate else "fixed", today, difference)


def _hits(kind: Kind | None, results: Sequence[Result]) -> int:
    """A recipe may work in several ways, as long as its own kind is still among the common ones."""
    hits = [result for result in results if result.hit]
    own = sum(kind in (None, hit.group) for hit in hits)
    return len(hits) if 4 * own >= len(hits) else own


def _searched(before: Recheck, spec: Spec, outcome: Outcome) -> Recheck:
    if outcome.stopped == "interrupted":
        raise KeyboardInterrupt
    result = replace(before, searched=outcome.spent["search"] + outcome.spent["confirmation"])
    if outcome.evidence:
        return replace(result, verdict="moved", moved_to=outcome.evidence[0])
    best, doubt = outcome.best_rejected, outcome.error
    if best and best.runs >= _RUNS / 3 and best.share >= spec.target.rate:
        doubt = doubt or f"A variant hit in {best.hits} of {best.runs} runs, too few to confirm it."
    if outcome.cut_short:
        doubt = doubt or "The search ended while a variant was being confirmed."
    if outcome.last.runs < _FEWEST_RUNS:
        doubt = doubt or f"Only {outcome.last.runs} variants were tried."
    if doubt and not outcome.error:
        doubt += " Raise --budget or --time."
    return replace(result, verdict="inconclusive", doubt=doubt) if doubt else result
