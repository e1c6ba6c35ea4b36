"""Runs of a finding's recipe on today's game, within a budget."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection

import numpy as np

from breakplay.findings.faults import MOST_RUNS, affordable
from breakplay.findings.finding import Finding
from breakplay.findings.replay import is_hit
from breakplay.findings.runner import OutOfSteps, Runner
from breakplay.findings.stats import Rate, chance_of_lead
from breakplay.game import Inputs
from breakplay.play.faults import GameFault
from breakplay.play.player import Job
from breakplay.play.pool import Pool
from breakplay.play.probe import look
from breakplay.play.reported import reported
from breakplay.play.seeds import Seeds
from breakplay.play.trace import Difference, first_difference, trace
from breakplay.search import Result
from breakplay.search.held import held_inputs
from breakplay.search.protocol import Fault
from breakplay.spec import Spec

RUNS = 100
_FIRST_RUNS, _MORE_RUNS = 4, 300
_WEAK_SHARE = 1 / 4  # Of the rate. A recipe that may hit this often is not fixed.
_CLEARLY = 0.01


class Retest:
    """Each method raises `OutOfSteps` rather than overspend."""

    def __init__(self, finding: Finding, spec: Spec, pool: Pool, seed: int, budget: int) -> None:
        self.finding, self.spec, self.pool = finding, spec, pool
        self.game = look(pool, min(30 * spec.target.steps, max(budget // 4, 1)))
        self._spent = {"replay": 0}
        self._runner = Runner(pool, self._spent, "replay", budget)
        self._seeds, self._rng = Seeds(seed, "replay"), np.random.default_rng([seed, 4])
        self._longest = min(spec.target.steps, max(200, 5 * len(finding.actions)))
        self.charge(self.game.steps)
        # The paper's filter keeps findings whose rate was never proved.
        self.rate = min(spec.target.rate, finding.rate.lower or 1)
        self.random_play: Rate | None = None
        self._reported: dict[str, bool] = {}

    @property
    def left(self) -> int:
        return self._runner.left

    def charge(self, steps: int) -> None:
        self._spent["replay"] += steps

    def target_today(self, recipe: Inputs) -> tuple[Rate, Fault | None]:
        """Raises `GameFault` if crashes or hangs are all that keeps the recipe from its rate."""
        results: list[Result] = []
        for runs in (_FIRST_RUNS, RUNS - _FIRST_RUNS, _MORE_RUNS):
            results += self._play(recipe, min(runs, max(self.left // len(recipe), 1)))
            # Of any kind: a patch that only changes a `kinds` value has fixed nothing.
            today = Rate(sum(result.hit for result in results), len(results))
            faults = [result.fault for result in results if result.fault]
            if len(faults) == len(results):  # A hundred hangs would say no more.
                raise GameFault(faults[0])
            is_near_the_line = len(results) < RUNS or today.share < self.rate <= today.upper
            if not is_near_the_line or (self.left < len(recipe) and today.lower >= self.rate):
                break
        with_faults = Rate(today.hits + len(faults), today.runs)
        if today.upper < self.rate <= with_faults.upper:
            raise GameFault(faults[0])
        self._reported |= {name: True for result in results for name in result.rare}
        return today, next(iter(faults), None)

    def fault_today(self, recipe: Inputs) -> tuple[Rate, Fault | None, str]:
        """Its rate, how it fails if it does, and any doubt.

        Once is enough. Without that, there are so many runs that the old rate would have shown.
        """
        finding = self.finding
        assert finding.fault
        enough = min(max(math.ceil(5 / max(finding.rate.lower, 1e-9)), RUNS), 3 * MOST_RUNS)
        times = min(affordable(finding.fault, self.spec.game.timeout), _FIRST_RUNS)
        results: list[Result] = []
        while len(results) < enough and sum(bool(result.fault) for result in results) < times:
            results += self._play(recipe, min(max(times, len(results)), enough - len(results)))
        today = Rate(sum(is_hit(finding, result) for result in results), len(results))
        if not today.hits:
            results += self._runner.play([Job(0, finding.seed, recipe, exact=True)])
        if same := next((result for result in results if is_hit(finding, result)), None):
            return today, same.fault, ""
        if other := next((result.fault for result in results if result.fault), None):
            return today, other, "It now fails in another way, which may hide the old one."
        if finding.runs and not finding.hits:
            return today, None, "It was too rare to show on fresh seeds when it was found, as well."
        return today, None, ""

    def variant_today(self, variant: Inputs, is_new: Callable[[Result], bool]) -> Rate:
        """It stops as soon as the rate is shown to be too low to matter."""
        rate = Rate(0, 0)
        while rate.runs < RUNS and rate.upper >= _WEAK_SHARE * self.rate:
            results = self._play(variant, RUNS // 4)
            rate += Rate(sum(map(is_new, results)), len(results))
        return rate

    def beats_random_play(self, recipe: Inputs, rate: Rate) -> bool:
        """Whether it may hit a quarter as often as required, and clearly more than random play."""
        if rate.upper < _WEAK_SHARE * self.rate:
            return False
        chance = self.random_play = self.random_play or self._random_runs(RUNS)
        if rate.share > chance.share and chance_of_lead(rate, chance) > _CLEARLY:
            results = self._play(recipe, _MORE_RUNS)
            rate += Rate(sum(result.hit for result in results), len(results))
            chance = self.random_play = chance + self._random_runs(_MORE_RUNS)
        return rate.upper >= _WEAK_SHARE * self.rate and chance_of_lead(rate, chance) <= _CLEARLY

    def difference(self, recipe: Inputs) -> Difference | None:
        finding = self.finding
        job = Job(0, finding.seed, recipe)
        if self.left < 2 * len(recipe):
            raise OutOfSteps
        try:
            now, steps = self.pool.map(trace, [(job, list(finding.trace))])[0]
            self.charge(steps)
            values, steps = self.pool.map(reported, [(job,)])[0]
            self.charge(steps)
        except GameFault as error:
            self.charge(error.fault.step)
            return None
        self._reported = values | self._reported
        return first_difference(finding.trace, now, len(recipe))

    def renamed_values(self, rare: Collection[str]) -> list[str]:
        """A doubt, if a value that the target reads is gone and another has taken its place."""
        now = self._reported | dict.fromkeys(rare, True)
        # A finding of version 1 knows only the values of its trace.
        then = set(self.finding.values or [*self.finding.trace, *self.spec.game.sometimes])
        read = {
            name
            for name, keys in self.spec.game_names().items()
            if set(keys) - {"[target] kinds", "[target] near"}
        }
        tops = {name.partition(".")[0] for name in now}
        gone = [n for n in sorted(then) if n.partition(".")[0] in read and n not in {*now, *tops}]
        new = [name for name, changes in now.items() if changes and name not in then]
        if not (gone and new):
            return []
        return [
            f'The game never reported "{gone[0]}", and now reports "{new[0]}". If the value was '
            "renamed, recheck with --spec and a spec that reads the new name."
        ]

    def _random_runs(self, runs: int) -> Rate:
        game = self.game
        sequences = (held_inputs(game.controls, self._rng, self._longest) for _ in range(runs))
        jobs = (Job(0, self._seeds.fresh(), game.hands.fit(inputs)) for inputs in sequences)
        return Rate(sum(self._runner.play([job])[0].hit for job in jobs), runs)

    def _play(self, recipe: Inputs, runs: int) -> list[Result]:
        exact = bool(self.finding.fault)
        jobs = (Job(0, self._seeds.fresh(), recipe, self.game.layout, exact) for _ in range(runs))
        return self._runner.play(jobs)
