"""A hunt from start to end: its pool, its journal, its epochs and its outcome."""

from __future__ import annotations

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path
from typing import Any

from breakplay.errors import BreakplayError, WriteError
from breakplay.findings.confirm import new_test
from breakplay.findings.files import load_finding
from breakplay.findings.recipes import inputs_of
from breakplay.game import Inputs
from breakplay.hunt.advice import advice
from breakplay.hunt.epoch import Epoch
from breakplay.hunt.journal.replaying import Diverged, Journal
from breakplay.hunt.ledger import Ledger, Stopped
from breakplay.hunt.outcome import Outcome, Progress, Stop
from breakplay.hunt.plan import Plan
from breakplay.hunt.starts import read_starts
from breakplay.play import probe
from breakplay.play.pool import Pool, ProcessPool
from breakplay.play.seeds import child_seed
from breakplay.play.sources import checksums

Checkpoint = dict[str, Any]
"""All that one epoch hands to the next, beside the findings' files."""

_STARTED_AFRESH = (
    "After the resume, the hunt no longer asked for the runs in its journal: its limits, its "
    "strategy or breakplay differ. It kept its findings and its count of steps, and began a new "
    "search."
)


class Hunt:
    def __init__(self, plan: Plan, on_progress: Callable[[Progress], Any] | None = None) -> None:
        new_test(plan.spec, 0)  # A rate that cannot be proved is refused before the game starts.
        self._plan, self._spec = plan, plan.spec
        self._ledger = Ledger(plan.budget, plan.seconds, bool(plan.spec.target.near), on_progress)
        self._journal: Journal | None = None
        self._epoch: Epoch | None = None
        self._game: probe.Profile | None = None
        self._notes = list(plan.notes)
        self._starts: list[Inputs] = []
        self._search_seconds, self._is_new = 0.0, True

    def run(self, open_pool: Callable[..., Pool] = ProcessPool) -> Outcome:
        """Raises `BreakplayError` if it cannot start. A later error is part of the outcome."""
        ledger, error = self._ledger, None
        stopped: Stop | None = None
        try:
            with (
                _gentle_interrupt(ledger),
                open_pool(self._spec, self._plan.workers, self._tick) as pool,
                Journal(pool, ledger, self._plan.journal) as self._journal,
            ):
                stopped = self._epochs(pool, self._journal)
                if self._epoch:
                    self._epoch.close()
        except Stopped as stop:
            stopped = stop.reason
        except KeyboardInterrupt:
            stopped = "interrupted"
        except (BreakplayError, OSError) as problem:
            if ledger.interrupted:  # Ctrl-C also reaches a worker that is still starting.
                stopped = "interrupted"
            elif ledger.catching_up or isinstance(problem, OSError | WriteError):
                raise
            elif ledger.phase == "starting":
                if self._plan.journal and self._is_new:
                    self._plan.journal.unlink(missing_ok=True)
                raise
            else:
                stopped, error = "error", str(problem)
        if ledger.catching_up and stopped == "interrupted":
            raise KeyboardInterrupt  # A report of the hunt so far would leave findings out.
        if self._epoch:
            self._epoch.triage.close(may_play=False)
        assert stopped
        return self._outcome(stopped, error)

    def _tick(self) -> None:
        if self._journal is not None:
            self._journal.tick()
        self._ledger.tick()

    def _epochs(self, pool: Pool, journal: Journal) -> Stop:
        plan, ledger = self._plan, self._ledger
        self._is_new = not (plan.journal and plan.journal.exists())
        ledger.catching_up = not self._is_new
        game = self._game = probe.look(pool, max(plan.budget // 2, 1))
        self._starts = read_starts(plan.starts, pool, game, plan.spec)
        for finding in plan.check_game(pool.map(checksums, [()])[0]) if plan.check_game else ():
            with contextlib.suppress(BreakplayError):
                ledger.best.append(inputs_of(finding, pool, game)[: plan.spec.target.steps])
        checkpoint = journal.reopen()
        ledger.catching_up = bool(checkpoint)
        # Findings without a checkpoint have lost their journal. They are not to be overwritten.
        kept = len(self._files()) if self._plan.journal else 0
        checkpoint = checkpoint or journal.begin(self._checkpoint(0, kept))
        while True:
            try:
                if stopped := self._live_through(checkpoint, journal):
                    return stopped
                found = self._ledger.findings
            except Diverged:
                self._ledger.catch_up(journal.last_tally)
                self._notes.append(_STARTED_AFRESH)
                found = len(self._files())
            checkpoint = journal.begin(self._checkpoint(checkpoint["epoch"] + 1, found))

    def _live_through(self, checkpoint: Checkpoint, journal: Journal) -> Stop | None:
        """One epoch. It has only the checkpoint to go by, so that a resumed one goes the same."""
        plan, ledger, number = self._plan, self._ledger, checkpoint["epoch"]
        ledger.restore(checkpoint["ledger"])
        self._notes = list(dict.fromkeys([*checkpoint["notes"], *plan.notes]))
        self._search_seconds = checkpoint["search_seconds"]
        past = [load_finding(plan.finding_file(n + 1)) for n in range(checkpoint["findings"])]
        game = self._settled_game(journal, first=not number)
        starts = [*self._starts, *ledger.best]
        plan = replace(plan, seed=child_seed(plan.seed, number))
        epoch = self._epoch = Epoch(plan, journal, game, ledger, past)
        journal.at_stake = lambda: any(
            load_finding(file).runs for file in self._files()[ledger.findings :]
        )
        ledger.catching_up &= journal.replaying
        try:
            epoch.start(starts)
            stopped = epoch.search()
        except Stopped as stop:
            if ledger.catching_up:
                raise
            stopped = stop.reason
            journal.close()
        if stopped and plan.illustrated:
            with contextlib.suppress(Stopped):
                epoch.finish(in_time=stopped not in ("time", "interrupted"))
        journal.finish()
        return stopped

    def _settled_game(self, journal: Journal, first: bool) -> probe.Profile:
        """A game that ignores its seed may look a little different each time."""
        game = self._game
        assert game
        span = [game.controls.low.tolist(), game.controls.high.tolist()]
        seen = span, game.layout, game.columns, game.masked, game.steps, game.faults
        before, layout, columns, masked, steps, faults = journal.settle(seen)
        if before != span:
            raise BreakplayError(
                f"Cannot resume {self._plan.folder}, because the game's actions have changed."
            )
        self._ledger.spent["search"] += steps * first
        return replace(game, layout=layout, columns=columns, masked=masked, faults=faults)

    def _checkpoint(self, number: int, findings: int) -> Checkpoint:
        return {
            "epoch": number,
            "findings": findings,
            "ledger": self._ledger.state(),
            "notes": self._all_notes(),
            "search_seconds": self._all_search_seconds(),
        }

    def _files(self) -> list[Path]:
        return list(takewhile(Path.exists, map(self._plan.finding_file, count(1))))

    def _all_notes(self) -> list[str]:
        latest = [*self._epoch.notes, *self._epoch.triage.notes] if self._epoch else []
        return list(dict.fromkeys([*self._notes, *latest]))

    def _all_search_seconds(self) -> float:
        strategy = self._epoch.strategy if self._epoch else None
        return self._search_seconds + (strategy.seconds if strategy else 0.0)

    def _outcome(self, stopped: Stop, error: str | None) -> Outcome:
        plan, ledger, target, epoch = self._plan, self._ledger, self._spec.target, self._epoch
        evidence, notes = epoch.shelf.ranked() if epoch else [], self._all_notes()
        if not error and all(item.finding.fault for item in evidence):
            masked = bool(self._game and self._game.masked)
            notes += advice(self._spec, ledger, stopped == "findings", masked)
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
            random_play=epoch.random_play if epoch else None,
            rejected=ledger.rejected,
            best_rejected=ledger.best_rejected,
            cut_short=ledger.cut_short,
            nearest_run=epoch.nearest_run if epoch else None,
            advice=notes,
            steps_per_second=self._game.steps_per_second if self._game else None,
            search_seconds=self._all_search_seconds(),
            likeliest=ledger.likeliest,
            is_new=lambda run: bool(epoch and epoch.shelf.groups.sift(run).hit),
            rare=frozenset(ledger.rare),
            is_stale=plan.is_unchecked and not (self._journal is not None and self._journal.trials),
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
