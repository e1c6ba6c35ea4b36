"""The hunt's inner loop: ask, play, tell, confirm.

What is asked, and when a strategy is told, depends only on earlier results. Neither the number
of workers nor their speed enters, so a seed and a budget always give the same findings.

An epoch is the life of one strategy. Most hunts have only one.
"""

from __future__ import annotations

import contextlib
from collections import deque
from dataclasses import replace

from breakplay.checks.quick import quick_check
from breakplay.errors import GameError
from breakplay.findings.faults import exact
from breakplay.findings.finding import Finding
from breakplay.findings.runner import OutOfSteps, Runner
from breakplay.findings.stats import Rate
from breakplay.game import Inputs
from breakplay.hunt.grouping import make_groups
from breakplay.hunt.guard import Guarded
from breakplay.hunt.journal.replaying import Journal
from breakplay.hunt.judge import Judge
from breakplay.hunt.ledger import Ledger
from breakplay.hunt.lookout import Lookout
from breakplay.hunt.outcome import Stop
from breakplay.hunt.plan import Plan
from breakplay.hunt.shelf import Shelf
from breakplay.hunt.shortcuts import Shortcuts
from breakplay.hunt.triage import Triage
from breakplay.play import probe
from breakplay.play.faults import GameFault, last_words
from breakplay.play.player import Job, Played, Player
from breakplay.play.recording import Recording
from breakplay.play.sampler import Layout
from breakplay.play.seeds import Seeds
from breakplay.search import Problem, Result, Trial
from breakplay.search.protocol import Fault

# Runs in flight. A strategy hears of a run that much later, which wastes steps, so the number
# stays a small share of the runs so far.
_FEWEST_IN_FLIGHT, _MOST_IN_FLIGHT, _SHARE_IN_FLIGHT = 4, 256, 1 / 40
_PURPOSES = {"searching": "search", "confirming": "confirmation", "shrinking": "shrinking"}
_CLOCK_RUNS = 64
_JOURNAL_BYTES = 64 << 20
_HOPELESS_RUNS = 100


class Epoch:
    def __init__(
        self, plan: Plan, journal: Journal, game: probe.Profile, ledger: Ledger, past: list[Finding]
    ) -> None:
        """`past` are the findings of earlier epochs."""
        self._plan, self._journal, self._game, self._ledger = plan, journal, game, ledger
        self._pool = Lookout(journal, game)
        self._worlds, self._seeds = Seeds(plan.seed, "world"), Seeds(plan.seed, "search")
        self._shortcuts: Shortcuts | None = None
        self._longest = plan.longest
        self._began_with, self._hopeless, self._time_spent = ledger.left, 0, 0.0
        self.judge = Judge(plan.spec, plan.seed, ledger)
        self.shelf = Shelf(plan, self._pool, journal, game, ledger, self.judge, past)
        self.triage = Triage(plan, self._pool, game, ledger, self.shelf)
        self.strategy: Guarded | None = None
        self.notes: list[str] = []
        self.random_play: Rate | None = None
        self.nearest_run: Recording | None = None
        for inputs, fault in game.faults:
            self._pool.sight(exact(fault.seed, inputs[: max(1, fault.step)]), fault)

    def start(self, starts: list[Inputs]) -> None:
        plan, ledger, game, pool = self._plan, self._ledger, self._game, self._pool
        target, longest = plan.spec.target, self._longest
        longest = self._longest = max([longest, *map(len, starts)])
        if longest < target.steps:
            self.notes.append(
                f"Runs were cut to {longest:,} steps, since this budget could not prove a longer "
                f"recipe. [target] steps allows {target.steps:,}."
            )
        restores = game.saves and ledger.left > probe.restore_check_cost(longest)
        problem = Problem(
            game.controls, longest, target.rate, plan.seed, plan.spec.search,
            bool(target.near), starts, restores, game.hands.fit,
        )  # fmt: skip
        # The check costs steps, and only a strategy that exists can say whether it needs it.
        self.strategy = Guarded(plan.strategy, problem)
        if restores and self.strategy.observes:
            flaw, steps = probe.restore_problem(pool, game.layout)
            ledger.spent["search"] += steps
            if flaw:
                self.notes.append(f"The game's save and restore were not used: {flaw}.")
                self.strategy = Guarded(plan.strategy, replace(problem, restores=False))
            else:
                self._shortcuts = Shortcuts(longest)
        runner = Runner(pool, ledger.spent, "search", ledger.left)
        self.shelf.groups, notes = make_groups(
            plan, pool, game, runner, self._seeds, self.shelf.findings
        )
        self.notes += notes
        if plan.illustrated and not ledger.runs and not game.faults:
            warnings, steps = quick_check(pool, target.steps, ledger.left)
            ledger.spent["search"] += steps
            self.notes += warnings

    def search(self) -> Stop | None:
        """Why the hunt is over, or None if only the epoch is."""
        try:
            return self._search()
        except OutOfSteps:
            self._attend_to_new(True)
            return "findings" if self.shelf.full else "budget"

    def _search(self) -> Stop | None:
        ledger, pool, strategy, groups = self._ledger, self._pool, self.strategy, self.shelf.groups
        assert strategy
        length = self._longest
        flying: deque[Job] = deque()
        candidates: deque[Inputs] = deque()
        layout = self._game.layout if strategy.observes or groups.needs_values else None
        while not self.shelf.full:
            ledger.phase = "searching"
            ledger.tick()
            if groups.needs_values:
                groups.relax(self._share_spent())
            window = min(_FEWEST_IN_FLIGHT + int(ledger.runs * _SHARE_IN_FLIGHT), _MOST_IN_FLIGHT)
            window = max(window, self._plan.spec.search.parallel or 0)
            # One run is held back, to record the nearest if nothing is found.
            affordable = ledger.left // length - 1
            room = min(window, affordable) - len(flying)
            due = not candidates and room > 0 and (room >= window // 4 or not flying)
            if due and not (pool.has_news or self._is_over() or self._is_hopeless()):
                for trial in strategy.ask(room)[:room]:
                    flying.append(self._job(trial, layout))
                    pool.submit(Player.play, flying[-1])
            if flying:
                result = self._take(flying.popleft())
                if (candidate := strategy.tell(result)) is not None:
                    candidates.append(candidate)
            elif pool.has_news:
                self.triage.attend()
            elif candidates:
                candidate = candidates.popleft()
                strategy.judged(candidate, *self._confirm(candidate))
            elif affordable > 0 and self._is_over():
                return None
            else:
                return "exhausted" if affordable > 0 else "budget"
        return "findings"

    def _take(self, job: Job) -> Result:
        played: Played = self._pool.take()
        result = self.shelf.groups.sift(played.result)
        self._ledger.searched(job, result)
        if self._shortcuts:
            self._shortcuts.add(job, played.saves)
        fault = result.fault
        self._hopeless = self._hopeless + 1 if fault and fault.step <= 1 else 0
        if fault and self._hopeless == _HOPELESS_RUNS:
            if not fault.step:
                raise GameError(
                    f"The game has come to fail in every reset: {fault}{last_words(fault.output)}"
                )
            self.notes.append(
                f"{_HOPELESS_RUNS} runs in a row failed in their first step, so there is nothing "
                "to search until that is fixed."
            )
        return result

    def _is_hopeless(self) -> bool:
        return self._hopeless >= _HOPELESS_RUNS

    def _is_over(self) -> bool:
        weight, steps = self._plan.epoch
        is_old = self._journal.weight > weight and self._began_with - self._ledger.left > steps
        return is_old or self._journal.size > _JOURNAL_BYTES

    def _share_spent(self) -> float:
        """Of the budget or the time, whichever is further on."""
        ledger = self._ledger
        if ledger.runs % _CLOCK_RUNS == 0:
            self._time_spent = self._journal.settle(ledger.share_of_time)
        return max(1 - ledger.left / ledger.budget, self._time_spent)

    def _job(self, trial: Trial, layout: Layout | None) -> Job:
        # The jitter is added here, because saved states go by the inputs that were really played.
        seed = self._seed(trial.world)
        inputs = self._game.hands.shake(self._pool.steered(seed, trial.inputs), seed)
        job = Job(trial.id, seed, inputs, layout, True, trial=True)
        if self._shortcuts and trial.world is not None and not self.shelf.groups.needs_whole_runs:
            return self._shortcuts.shorten(job)
        return job

    def _confirm(self, inputs: Inputs) -> tuple[bool, list[Result]]:
        ledger, game, groups = self._ledger, self._game, self.shelf.groups
        if isinstance(self._plan.quarry, Fault):
            return False, []
        ledger.phase, ledger.cut_short = "confirming", True
        runner = Runner(self._pool, ledger.spent, "confirmation", ledger.left)
        layout = game.layout if groups.needs_values else None
        job = Job(0, 0, self._pool.steered(None, inputs), layout)
        proof, results = self.judge.confirm(runner, job, groups.sift, game.hands.reach)
        ledger.cut_short = False
        if proof:
            self.shelf.keep(proof)
        else:
            ledger.reject(job.inputs, results)
        return proof is not None, results

    def _seed(self, world: int | None) -> int:
        if world is None:
            return self._seeds.fresh()
        return self._worlds[world] if world >= 0 else self.judge.seed_of(world)

    def finish(self, in_time: bool) -> None:
        """Play what the report needs and, if there is time, see to the latest faults."""
        ledger, shelf = self._ledger, self.shelf
        self._drain()
        self._attend_to_new(in_time)
        if not self._plan.cap:
            shelf.illustrate_all()
        if self._plan.cap:  # A recheck has no report.
            return
        if any(not finding.fault for finding in shelf.findings):
            for rate in shelf.random_play():
                self.random_play = rate
            self._attend_to_new(in_time)
        elif not shelf.findings and (job := ledger.nearest_job) and ledger.left >= len(job.inputs):
            self.nearest_run = next(iter(shelf.record([job])), None)

    def close(self) -> None:
        """Write the faults that there was no time for, while their actions can still be played."""
        if self._pool.new and self._game.masked:
            with self._ledger.unhurried():
                self._drain()
            self.triage.close(may_play=True)

    def _drain(self) -> None:
        ledger, pool = self._ledger, self._pool
        purpose, ledger.phase = _PURPOSES.get(ledger.phase, "report"), "recording"
        pool.drop_waiting()
        while len(pool):
            with contextlib.suppress(GameFault):
                if isinstance(played := pool.take(), Played):
                    ledger.spent[purpose] += played.result.steps - played.result.skipped

    def _attend_to_new(self, in_time: bool) -> None:
        while in_time and self._pool.new:
            self.triage.attend()
        self._ledger.phase = "recording"
