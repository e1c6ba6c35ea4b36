"""A verdict on a finding in today's game. It is `fixed` only when every other is ruled out."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from breakplay.errors import BreakplayError, GameError
from breakplay.findings.evidence import Evidence
from breakplay.findings.finding import Finding
from breakplay.findings.groups import kind_of
from breakplay.findings.project import game_in_words
from breakplay.findings.recipes import actions_today, recipe_today
from breakplay.findings.runner import OutOfSteps
from breakplay.findings.simplify import resemblance
from breakplay.findings.stats import Rate
from breakplay.game import Inputs
from breakplay.hunt.loop import Hunt
from breakplay.hunt.outcome import Outcome
from breakplay.hunt.plan import Plan
from breakplay.hunt.retest import RUNS, Retest
from breakplay.play.pool import Pool
from breakplay.play.trace import Difference
from breakplay.search import DefaultSearch
from breakplay.search.nearby import NearbySearch
from breakplay.search.protocol import Fault
from breakplay.spec import Spec

Verdict = Literal["present", "moved", "weakened", "fixed", "inconclusive"]

BUDGET_RUNS = 3000
"""The usual budget for a finding, in runs."""
_FEWEST_RUNS = {"near the recipe": 200, "afresh": 100}  # A shorter search says nothing.
_MANY_CANDIDATES = 10  # After so many have failed, one more that is cut short is no news.
_MORE = " Raise --budget or --time."


@dataclass(frozen=True)
class Recheck:
    finding: Finding
    verdict: Verdict
    game: str = ""
    """Which game was played, with its file as seen from the working folder."""
    today: Rate | None = None
    """The old recipe's rate, if it can still be played."""
    difference: Difference | None = None
    """Where the finding's own run first differs from what it was."""
    searched: int = 0
    """Game steps spent on searching, near the old recipe and afresh."""
    steps: int = 0
    """All game steps spent."""
    moved_to: Evidence | None = None
    variant: tuple[list[str], Rate] | None = None
    """For `weakened`, if it is a variant that still hits: its actions in words, and its rate."""
    random_play: Rate | None = None
    doubt: str = ""
    """Why it is inconclusive."""
    steps_per_second: float | None = None
    seconds: float = 0.0
    fault: Fault | None = None
    """How the old recipe crashes or hangs the game today, if it does."""
    others: tuple[Path, ...] = ()
    """The file of `moved_to`, if that is another exploit and no variant of the old one."""

    @property
    def fails(self) -> bool:
        return self.verdict != "fixed" and self.finding.accepted is None


@dataclass(frozen=True)
class Settings:
    seed: int
    budget: int | None
    seconds: float | None
    workers: int
    open_pool: Callable[..., Pool]


def usual_budget(finding: Finding, spec: Spec) -> int:
    """Enough for the searches to go well beyond where the first hunt found it."""
    length = min(spec.target.steps, max(200, 5 * len(finding.actions)))
    proof = 2 * finding.runs * len(finding.actions)
    return max(BUDGET_RUNS * length, 4 * finding.found_at_step) + proof


def recheck_one(
    finding: Finding, spec: Spec, others: Sequence[Finding], folder: Path, settings: Settings
) -> Recheck:
    """`others` are the findings that cover other exploits. A new one is written to `folder`."""
    began = time.monotonic()
    budget = settings.budget or usual_budget(finding, spec)
    with settings.open_pool(spec, settings.workers) as pool:
        retest = Retest(finding, spec, pool, settings.seed, budget)
        session = _Session(retest, others, folder, settings)
        try:
            result = session.verdict()
        except OutOfSteps:
            result = session.doubting(f"The budget of {budget:,} steps is too small.{_MORE}")
        except GameError as error:
            result = session.doubting(str(error))
    return replace(
        result,
        game=game_in_words(spec),
        steps=budget - retest.left,
        steps_per_second=retest.game.steps_per_second,
        seconds=time.monotonic() - began,
    )


class _Session:
    def __init__(
        self, retest: Retest, others: Sequence[Finding], folder: Path, settings: Settings
    ) -> None:
        self._retest, self._others, self._folder = retest, others, folder
        self._settings, self._finding, self._spec = settings, retest.finding, retest.spec
        self._result = Recheck(retest.finding, "fixed")
        self._doubts: list[str] = []

    def doubting(self, doubt: str) -> Recheck:
        """What was shown before the doubt arose still stands."""
        if self._result.verdict != "fixed":
            return self._result
        return replace(self._result, verdict="inconclusive", doubt=doubt)

    def verdict(self) -> Recheck:
        retest, finding = self._retest, self._finding
        try:
            (recipes, unclear, is_whole), steps = recipe_today(finding, retest.pool, retest.game)
            retest.charge(steps)
        except GameError:
            raise
        except BreakplayError as error:
            recipes, unclear, is_whole = [], str(error).rstrip("."), False
        if unclear:
            self._doubts.append(f"Its recipe cannot be played as it was: {unclear}.")
        if is_whole:
            self._replay(recipes[0])
        if self._result.verdict in ("present", "inconclusive"):
            return self._result

        # A fifth is kept for measuring the best variant.
        share = (retest.left - min(retest.left // 5, 9 * RUNS * self._spec.target.steps)) // 2
        if recipes:
            has_names = finding.controls and not any(s.is_anonymous for s in finding.controls)
            nearby = partial(NearbySearch, relabel=bool(unclear) or not has_names)
            outcome = self._search("near the recipe", nearby, recipes, share)
            if self._result.verdict == "fixed" and not finding.fault:
                self._judge_variant(outcome, recipes[0])
                self._doubts += retest.renamed_values(outcome.rare)
        if self._result.verdict == "fixed":
            self._search("afresh", DefaultSearch, recipes[:1], retest.left * 9 // 10)
        return self.doubting(self._doubts[0]) if self._doubts else self._result

    def _replay(self, recipe: Inputs) -> None:
        retest = self._retest
        if self._finding.fault:
            today, fault, doubt = retest.fault_today(recipe)
            verdict: Verdict = "inconclusive" if doubt else "present" if fault else "fixed"
            self._update(verdict=verdict, today=today, fault=fault, doubt=doubt)
            return
        today, fault = retest.target_today(recipe)
        self._update(today=today, fault=fault)
        if today.upper >= retest.rate:
            self._update(verdict="present")
        self._update(difference=retest.difference(recipe))
        if self._result.verdict == "fixed" and retest.beats_random_play(recipe, today):
            self._update(verdict="weakened", random_play=retest.random_play)

    def _judge_variant(self, outcome: Outcome, recipe: Inputs) -> None:
        """A patch may both move an exploit and lower its rate."""
        retest, variant, controls = self._retest, outcome.likeliest, self._retest.game.controls
        if variant is None or resemblance(controls, recipe, variant) < 0.5:
            return
        rate = retest.variant_today(variant, outcome.is_new)
        if retest.beats_random_play(variant, rate):
            found = controls.labels(variant), rate
            self._update(verdict="weakened", variant=found, random_play=retest.random_play)

    def _search(
        self, where: str, strategy: Callable[..., DefaultSearch], starts: list[Inputs], budget: int
    ) -> Outcome:
        finding, spec, settings, retest = self._finding, self._spec, self._settings, self._retest
        if budget < 1:
            raise OutOfSteps
        plan = Plan(
            spec,
            self._folder,
            "recheck",
            strategy,
            settings.seed,
            budget,
            settings.seconds and settings.seconds / 2,
            1,
            settings.workers,
            starts,
            self._others,
            None if where == "afresh" else kind_of(finding, spec.target.kinds),
            quarry=finding.fault or "target",
            cap=retest.left,
        )
        outcome = Hunt(plan).run(settings.open_pool)
        if outcome.stopped == "interrupted":
            raise KeyboardInterrupt
        retest.charge(outcome.steps)
        searched = outcome.spent["search"] + outcome.spent["confirmation"]
        self._update(searched=self._result.searched + searched)
        if outcome.evidence:
            new = outcome.evidence[0]
            others = () if self._is_variant(new.finding) else (new.finding.file,)
            self._update(verdict="moved", moved_to=new, others=others)
        elif outcome.error:
            self._doubts.append(outcome.error)
        elif outcome.cut_short and outcome.rejected < _MANY_CANDIDATES:
            self._doubts.append(f"The search ended while a way was being confirmed.{_MORE}")
        elif outcome.last.runs < _FEWEST_RUNS[where]:
            self._doubts.append(f"Only {outcome.last.runs} runs were tried {where}.{_MORE}")
        return outcome

    def _is_variant(self, new: Finding) -> bool:
        old, controls = self._finding, self._retest.game.controls
        if old.fault or old.group:
            return bool(old.fault) or old.group == new.group
        try:
            guesses = actions_today(old, controls).guesses
        except BreakplayError:
            return False
        inputs = controls.inputs(new.actions)
        return any(resemblance(controls, guess, inputs) >= 0.5 for guess in guesses)

    def _update(self, **fields: Any) -> None:
        self._result = replace(self._result, **fields)
