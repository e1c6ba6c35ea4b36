"""The hunt: ask, play, tell, confirm.

What is asked, and when a strategy is told, depends only on earlier results. Neither the number
of workers nor their speed enters, so a seed and a budget always give the same findings.
"""

from __future__ import annotations

import contextlib
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from breakplay.errors import BreakplayError
from breakplay.findings.groups import Groups
from breakplay.findings.runner import OutOfSteps, Runner
from breakplay.findings.stats import Rate
from breakplay.game import Inputs
from breakplay.hunt.advice import advice
from breakplay.hunt.grouping import make_groups
from breakplay.hunt.guard import Guarded
from breakplay.hunt.judge import Judge
from breakplay.hunt.ledger import Ledger, Stopped
from breakplay.hunt.outcome import Outcome, Progress, Stop
from breakplay.hunt.plan import Plan
from breakplay.hunt.shelf import Shelf
from breakplay.hunt.shortcuts import Shortcuts
from breakplay.hunt.starts import read_starts
from breakplay.play import probe
from breakplay.play.player import Job, Played, Player
from breakplay.play.pool import Pool, ProcessPool
from breakplay.play.recording import Recording
from breakplay.play.sampler import Layout
from breakplay.play.seeds import Seeds
from breakplay.search import Problem, Result, Trial

# Runs in flight. A strategy hears of a run that much later, which wastes steps, so the number
# stays a small share of the runs so far.
_FEWEST_IN_FLIGHT, _MOST_IN_FLIGHT, _SHARE_IN_FLIGHT = 4, 256, 1 / 40
_PURPOSES = {"searching": "search", "confirming": "confirmation", "shrinking": "shrinking"}


class Hunt:
    def __init__(self, plan: Plan, on_progress: Callable[[Progress], Any] | None = None) -> None:
        self._plan, self._spec = plan, plan.spec
        self._ledger = Ledger(plan.budget, plan.seconds, bool(plan.spec.target.near), on_progress)
        self._judge = Judge(plan.spec, plan.seed)
        self._groups = Groups()
        self._shelf: Shelf | None = None
        self._random_play: Rate | None = None
        self._worlds, self._seeds = Seeds(plan.seed, "world"), Seeds(plan.seed, "search")
        self._game: probe.Profile | None = None
        self._strategy: Guarded | None = None
        self._shortcuts: Shortcuts | None = None
        self._nearest_run: Recording | None = None
        self._warnings: list[str] = []

    def run(self, open_pool: Callable[..., Pool] = ProcessPool) -> Outcome:
        """Raises `BreakplayError` if it cannot start. A later error is part of the outcome."""
        ledger, error = self._ledger, None
        stopped: Stop | None = None
        try:
            with (
                _gentle_interrupt(ledger),
                open_pool(self._spec, self._plan.workers, ledger.tick) as pool,
            ):
                game, strategy = self._start(pool)
                shelf = self._shelf = Shelf(
                    self._plan, pool, game, ledger, self._judge, self._groups
                )
                try:
                    stopped = self._search(pool, game, strategy, shelf)
                except Stopped as stop:
                    stopped = stop.reason
                except OutOfSteps:
                    stopped = "budget"
                if self._plan.illustrated:
                    self._finish(pool, game, shelf)
        except Stopped as stop:
            stopped = stopped or stop.reason
        except KeyboardInterrupt:
            stopped = "interrupted"
        except (BreakplayError, OSError) as problem:
            if ledger.interrupted:  # Ctrl-C also reaches a worker that is still starting.
                stopped = "interrupted"
            elif ledger.phase == "starting":
                raise
            else:
                stopped, error = "error", str(problem)
        assert stopped
        return self._outcome(stopped, error)

    def _start(self, pool: Pool) -> tuple[probe.Profile, Guarded]:
        plan, ledger, target = self._plan, self._ledger, self._spec.target
        game = self._game = pool.map(probe.profile, [(ledger.left,)])[0]
        ledger.spent["search"] += game.steps
        starts = read_starts(plan.starts, game.controls, target.steps)
        restores = game.saves and ledger.left > probe.restore_check_cost(target.steps)
        problem = Problem(
            game.controls, target.steps, target.rate, plan.seed, self._spec.search,
            bool(target.near), starts, restores, game.hands.fit,
        )  # fmt: skip
        # The check costs steps, and only a strategy that exists can say whether it needs it.
        strategy = self._strategy = Guarded(plan.strategy, problem)
        if restores and strategy.observes:
            fault, steps = pool.map(probe.check_restore, [(game.layout,)])[0]
            ledger.spent["search"] += steps
            if fault:
                self._warnings.append(f"The game's save and restore were not used: {fault}.")
                strategy = self._strategy = Guarded(plan.strategy, replace(problem, restores=False))
            else:
                self._shortcuts = Shortcuts(target.steps)
        runner = Runner(pool, ledger.spent, "search", ledger.left)
        self._groups, notes = make_groups(plan, game, runner, self._seeds)
        self._warnings += notes
        return game, strategy

    def _search(self, pool: Pool, game: probe.Profile, strategy: Guarded, shelf: Shelf) -> Stop:
        ledger, groups, length = self._ledger, self._groups, self._spec.target.steps
        flying: deque[Job] = deque()
        candidates: deque[Inputs] = deque()
        layout = game.layout if strategy.observes or groups.needs_values else None
        while len(shelf) < self._plan.findings:
            ledger.phase = "searching"
            ledger.tick()
            if groups.needs_values:
                groups.relax(ledger.share_spent)
            window = min(_FEWEST_IN_FLIGHT + int(ledger.runs * _SHARE_IN_FLIGHT), _MOST_IN_FLIGHT)
            # One run is held back, to record the nearest if nothing is found.
            affordable = ledger.left // length - 1
            room = min(window, affordable) - len(flying)
            if not candidates and room > 0 and (room >= window // 4 or not flying):
                for trial in strategy.ask(room)[:room]:
                    flying.append(self._job(trial, game, layout))
                    pool.submit(Player.play, flying[-1])
            if flying:
                played: Played = pool.take()
                job, result = flying.popleft(), groups.sift(played.result)
                ledger.searched(job, result)
                if self._shortcuts:
                    self._shortcuts.add(job, played.saves)
                if (candidate := strategy.tell(result)) is not None:
                    candidates.append(candidate)
            elif candidates:
                candidate = candidates.popleft()
                strategy.judged(candidate, *self._confirm(pool, game, shelf, candidate))
            else:
                return "exhausted" if affordable > 0 else "budget"
        return "findings"

    def _job(self, trial: Trial, game: probe.Profile, layout: Layout | None) -> Job:
        # The jitter is added here, because saved states go by the inputs that were really played.
        seed = self._seed(trial.world)
        job = Job(
            trial.id, seed, game.hands.shake(game.hands.fit(trial.inputs), seed), layout, True
        )
        if self._shortcuts and trial.world is not None and not self._groups.needs_whole_runs:
            return self._shortcuts.shorten(job)
        return job

    def _confirm(
        self, pool: Pool, game: probe.Profile, shelf: Shelf, inputs: Inputs
    ) -> tuple[bool, list[Result]]:
        ledger, groups = self._ledger, self._groups
        ledger.phase, ledger.cut_short = "confirming", True
        runner = Runner(pool, ledger.spent, "confirmation", ledger.left)
        job = Job(0, 0, game.hands.fit(inputs), game.layout if groups.needs_values else None)
        proof, results = self._judge.confirm(runner, job, groups.sift, game.hands.reach)
        ledger.cut_short = False
        if proof:
            shelf.keep(proof)
        else:
            ledger.reject(results)
        return proof is not None, results

    def _seed(self, world: int | None) -> int:
        if world is None:
            return self._seeds.fresh()
        return self._worlds[world] if world >= 0 else self._judge.seed_of(world)

    def _finish(self, pool: Pool, game: probe.Profile, shelf: Shelf) -> None:
        """Play what the report needs."""
        ledger = self._ledger
        purpose, ledger.phase = _PURPOSES.get(ledger.phase, "report"), "recording"
        pool.drop_waiting()
        while len(pool):
            if isinstance(played := pool.take(), Played):
                ledger.spent[purpose] += played.result.steps - played.result.skipped
        if len(shelf):
            shelf.illustrate_last()
            for rate in shelf.random_play():
                self._random_play = rate
        elif ledger.nearest_job and ledger.left >= len(ledger.nearest_job.inputs):
            self._nearest_run = shelf.record([ledger.nearest_job])[0]

    def _outcome(self, stopped: Stop, error: str | None) -> Outcome:
        plan, ledger, target = self._plan, self._ledger, self._spec.target
        evidence, notes = self._shelf.ranked() if self._shelf else [], list(self._warnings)
        if not evidence and not error:
            notes += advice(self._spec, ledger)
        return Outcome(
            name=self._spec.name,
            game=str(self._spec.game),
            unwanted=target.unwanted,
            abandon=target.abandon,
            near=target.near,
            rate=target.rate,
            length=target.steps,
            strategy=plan.strategy_name,
            seed=plan.seed,
            budget=plan.budget,
            folder=plan.folder,
            stopped=stopped,
            error=error,
            last=ledger.now(),
            spent=ledger.spent,
            history=[*ledger.history, ledger.now()],
            evidence=evidence,
            random_play=self._random_play,
            rejected=ledger.rejected,
            best_rejected=ledger.best_rejected,
            cut_short=ledger.cut_short,
            nearest_run=self._nearest_run,
            advice=notes,
            steps_per_second=self._game.steps_per_second if self._game else None,
            search_seconds=self._strategy.seconds if self._strategy else 0.0,
        )


@contextlib.contextmanager
def _gentle_interrupt(ledger: Ledger) -> Iterator[None]:
    """The first Ctrl-C asks the hunt to stop at a safe point; the second does not wait."""

    def interrupt(*_: object) -> None:
        if ledger.interrupted:
            raise KeyboardInterrupt
        ledger.interrupted = True

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = {
        number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
