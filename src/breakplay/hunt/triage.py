"""What becomes of a crash or a hang: it is written, reproduced, shrunk, measured and avoided."""

from __future__ import annotations

import contextlib
from collections import Counter

from breakplay.errors import BreakplayError
from breakplay.findings import faults
from breakplay.findings.faults import Reproducer, exact
from breakplay.findings.finding import Finding
from breakplay.findings.recipes import inputs_of
from breakplay.findings.runner import OutOfSteps, Runner
from breakplay.findings.triggers import learn_trigger
from breakplay.game import Inputs
from breakplay.hunt.ledger import Ledger
from breakplay.hunt.lookout import Lookout, Sighting
from breakplay.hunt.plan import Plan
from breakplay.hunt.shelf import Shelf, size_of
from breakplay.play.faults import GameFault
from breakplay.play.omens import Omen, learn_bounds
from breakplay.play.probe import Profile
from breakplay.play.seeds import Seeds
from breakplay.search.protocol import Fault

MOST_UNASKED = 20
"""Crashes and hangs that get a finding, beside those that a hunt is for."""
_SLOW_STEPS = 3  # A hang that does not repeat is put down to a busy machine, until this many.
_RARE_EFFORT, _TRIGGER_RUNS, _MOST_OMENS = 10, 1000, 16


class Triage:
    def __init__(
        self, plan: Plan, lookout: Lookout, game: Profile, ledger: Ledger, shelf: Shelf
    ) -> None:
        self._plan, self._lookout, self._game = plan, lookout, game
        self._ledger, self._shelf, self._seeds = ledger, shelf, Seeds(plan.seed, "fault")
        self._slow: Counter[object] = Counter()
        self.notes: list[str] = []

    def attend(self) -> None:
        """Deal with one piece of the lookout's news. The pool must be idle."""
        lookout = self._lookout
        self._ledger.phase = "shrinking"
        with contextlib.suppress(OutOfSteps):
            if lookout.new:
                self._first(lookout.new.popleft())
            elif lookout.audits:
                self._audit(lookout.audits.popleft())
            else:
                self._foresee(lookout.frequent.popleft())

    def close(self, may_play: bool) -> None:
        """The hunt is over. What it saw and had no time for is not to be lost."""
        while self._lookout.new:
            sighting = self._lookout.new.popleft()
            fault = sighting.fault
            if self._known(fault, may_play=False):
                continue
            if self._wanted(fault) and (may_play or not self._game.masked):
                self._shelf.add_fault(sighting.job.inputs, fault)
            else:
                self._pass_over(fault)

    def _first(self, sighting: Sighting) -> None:
        (job, fault), recipe = sighting, None
        if known := self._known(fault):
            with contextlib.suppress(BreakplayError):
                recipe = inputs_of(known, self._lookout, self._game)
        elif self._wanted(fault):
            recipe = self._report(job.inputs, fault)
        else:
            self._pass_over(fault)
            recipe = job.inputs
        # Once the hunt has its findings, only a target's runs for the report are left to spare.
        is_over = self._shelf.full and all(finding.fault for finding in self._shelf.findings)
        if recipe is not None and fault.step and not is_over:
            longest = self._plan.longest
            runner, controls = self._runner(_TRIGGER_RUNS * longest), self._game.controls
            if trigger := learn_trigger(runner, controls, fault, recipe, longest, self._seeds):
                self._lookout.triggers.append(trigger)

    def _report(self, inputs: Inputs, fault: Fault) -> Inputs | None:
        """Returns the recipe, if it fails on fresh seeds."""
        shelf, spec = self._shelf, self._plan.spec
        shelf.add_fault(inputs, fault)
        runs = Reproducer(
            self._runner(3 * faults.MOST_RUNS * len(inputs)), self._game, fault, self._seeds
        )
        again = runs.play(inputs, [fault.seed])
        fresh, rough = runs.pilot(inputs)
        seen, recipe, rough_after = [*again, *fresh], inputs, rough
        if not seen and fault.kind == "hang" and self._only_slow(fault):
            shelf.drop_last()
            return None
        if seen and spec.search.shrink_runs:
            effort = spec.search.shrink_runs * (_RARE_EFFORT if rough < 1 else 1)
            shrinker = Reproducer(
                self._runner(effort * len(inputs)), self._game, fault, self._seeds
            )
            recipe, shown, rough_after = shrinker.shrink(inputs, seen, rough)
            seen = [shown]
        times = faults.affordable(fault, spec.game.timeout)
        for final, guess in ((recipe, rough_after), (inputs, rough)):
            with self._lookout.hands_off(patient=True):
                rate, failed = runs.rate(final, guess, times)
                examples = failed or runs.play(final, [seen[0].seed] if seen else [])
            if examples or final is inputs:  # Else shrinking made a slow step of a hang.
                break
            seen = [*again, *fresh]
        shelf.settle_fault(
            final,
            examples[0] if examples else fault,
            rate,
            None if final is inputs else size_of(inputs),
        )
        return final if rate.hits else None

    def _only_slow(self, fault: Fault) -> bool:
        self._slow[fault.key] += 1
        if self._slow[fault.key] >= _SLOW_STEPS:
            return False
        self._lookout.forget(fault)
        self._note(
            f"A step took over {self._plan.spec.game.timeout:g} s"
            f"{fault.where and f' ({fault.where})'}, and not when it was played again. "
            "The machine may have been busy."
        )
        return True

    def _audit(self, spared: Sighting) -> None:
        with self._lookout.hands_off():
            (result,) = self._runner(len(spared.job.inputs)).play([spared.job])
        if not result.fault and result.steps == len(spared.job.inputs):
            self._lookout.refute(spared.fault)

    def _foresee(self, examples: list[Sighting]) -> None:
        lookout, fatal = self._lookout, [example.job for example in examples]
        sound = [exact(job.seed, job.inputs) for job in lookout.sound]
        try:
            bounds, steps = lookout.map(learn_bounds, [(fatal, sound)])[0]
        except GameFault as error:  # The game does not repeat itself.
            bounds, steps = (), error.fault.step
        self._ledger.spent["shrinking"] += steps
        if bounds:
            brief = examples[0].fault._replace(message="", traceback="", output="")
            lookout.omens = [*lookout.omens[1 - _MOST_OMENS :], Omen(brief, bounds)]

    def _known(self, fault: Fault, may_play: bool = True) -> Finding | None:
        for finding in (*self._shelf.findings, *self._plan.known):
            if finding.fault and finding.fault.key == fault.key:
                return finding
        # Its line may have moved, or this may be another line that reads the same.
        for finding in self._plan.known:
            if finding.fault and finding.fault.is_like(fault):
                if not may_play:
                    return finding
                with contextlib.suppress(BreakplayError), self._lookout.hands_off():
                    inputs = inputs_of(finding, self._lookout, self._game)
                    (today,) = self._runner(len(inputs)).play([exact(finding.seed, inputs)])
                    if today.fault and today.fault.key == fault.key:
                        return finding
        return None

    def _wanted(self, fault: Fault) -> bool:
        plan = self._plan
        if isinstance(plan.quarry, Fault):
            return plan.quarry.is_near(fault) and not self._shelf.full
        if plan.quarry == "target first" and plan.illustrated:
            return sum(bool(finding.fault) for finding in self._shelf.findings) < MOST_UNASKED
        return plan.quarry == "any" and not self._shelf.full

    def _pass_over(self, fault: Fault) -> None:
        self._note(f"This {fault.kind} was seen too, and has no finding: {fault}")

    def _note(self, note: str) -> None:
        if note not in self.notes and len(self.notes) < MOST_UNASKED:
            self.notes.append(note)

    def _runner(self, allowance: int) -> Runner:
        return self._shelf.runner(allowance)
