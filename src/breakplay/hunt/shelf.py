"""What becomes of a confirmed sequence: it is written, shrunk, confirmed again and studied."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np

from breakplay.findings import study
from breakplay.findings.evidence import Evidence
from breakplay.findings.files import relative_folder, write_finding
from breakplay.findings.finding import Finding, Size
from breakplay.findings.groups import Groups, usual_kind
from breakplay.findings.replay import SHOWN_RUNS, inputs_of
from breakplay.findings.runner import OutOfSteps, Runner
from breakplay.findings.shrink import SEEDS, Shrinker
from breakplay.findings.stats import Rate
from breakplay.game import Inputs
from breakplay.game.controls import plain
from breakplay.game.holds import changes
from breakplay.hunt.judge import Judge, Proof
from breakplay.hunt.ledger import Ledger
from breakplay.hunt.plan import Plan
from breakplay.play.player import Job, Player
from breakplay.play.pool import Pool
from breakplay.play.probe import Profile
from breakplay.play.recorder import record
from breakplay.play.recording import Recording
from breakplay.play.seeds import Seeds
from breakplay.play.trace import steady, trace
from breakplay.search import Result
from breakplay.search.held import held_inputs

_CONFIRMATIONS = 3  # Of shrunk sequences. Each is one more chance for luck at the gate.
_COPY_RUNS, _RANDOM_RUNS = 10, 100


class Shelf:
    """A finding is on disk from the moment it is confirmed, and is replaced as it improves."""

    def __init__(
        self, plan: Plan, pool: Pool, game: Profile, ledger: Ledger, judge: Judge, groups: Groups
    ) -> None:
        self._plan, self._pool, self._game = plan, pool, game
        self._ledger, self._judge, self._groups = ledger, judge, groups
        self._seeds, self._report_seeds = Seeds(plan.seed, "shrink"), Seeds(plan.seed, "report")
        self._evidence: list[Evidence] = []

    def __len__(self) -> int:
        return len(self._evidence)

    def ranked(self) -> list[Evidence]:
        """The most forgiving of bad timing come first."""
        told = zip_longest(self._evidence, self._groups.contrasts())
        evidence = [replace(item, apart=apart or []) for item, apart in told if item]
        return sorted(evidence, key=lambda item: -round(item.finding.tolerance or 0, 2))

    def keep(self, proof: Proof) -> None:
        """Unless shrinking shows it to be a known exploit with padding."""
        ledger, groups, found_at_step = self._ledger, self._groups, self._ledger.now().steps
        ledger.phase = "recording"
        self._evidence.append(self._written(proof, len(self) + 1, found_at_step))
        ledger.findings += 1
        moment = ledger.now()
        ledger.history.append(moment)
        if self._plan.illustrated:
            ledger.phase = "shrinking"
            if (shrunk := self._shrunk(proof)) is None:
                self._evidence.pop().finding.file.unlink()
                ledger.findings -= 1
                ledger.history.remove(moment)
                return
            if shrunk is not proof:
                was, proof = _size(proof.job.inputs), shrunk
                self._evidence[-1] = self._written(proof, len(self), found_at_step, was)
        groups.add(proof.hits)
        if self._plan.illustrated:
            self._illustrate(proof)
            ledger.phase = "shrinking"
            self._study(proof)

    def illustrate_last(self) -> None:
        """For a hunt that was stopped while it shrank a finding."""
        if self._evidence and not self._evidence[-1].recordings:
            finding = self._evidence[-1].finding
            self._record_runs(Job(0, finding.seed, inputs_of(finding, self._game.controls)))

    def random_play(self) -> Iterator[Rate]:
        """The rate of random held inputs, as it stands after each run. A stop may cut it short."""
        rng, pool, game = np.random.default_rng([self._plan.seed, 1]), self._pool, self._game
        hits = runs = 0
        while runs < _RANDOM_RUNS:
            while len(pool) < min(16, _RANDOM_RUNS - runs):
                inputs = game.hands.fit(
                    held_inputs(game.controls, rng, self._plan.spec.target.steps)
                )
                pool.submit(Player.play, Job(0, self._report_seeds.fresh(), inputs))
            result = pool.take().result
            self._ledger.spent["report"] += result.steps
            hits, runs = hits + result.hit, runs + 1
            yield Rate(hits, runs)

    def record(self, jobs: list[Job], pictures: bool = True) -> list[Recording]:
        calls = ((job._replace(layout=None), pictures and job is jobs[0]) for job in jobs)
        recordings = self._pool.map(record, calls)
        self._ledger.spent["report"] += sum(recording.steps for recording in recordings)
        return recordings

    def _shrunk(self, proof: Proof) -> Proof | None:
        """The simplest proved sequence, or None for a copy of a known exploit."""
        spec, game, groups = self._plan.spec, self._game, self._groups
        length, runs = len(proof.job.inputs), spec.search.shrink_runs
        if not runs:
            return proof
        seeds = [self._seeds.fresh() for _ in range(SEEDS)]
        works = self._same_exploit(proof)
        shrinker = Shrinker(
            self._runner(runs * length), game.controls, game.hands, proof.job, seeds, works
        )
        trail = shrinker.shrink(spec.target.steps)
        runner = self._runner(2 * _CONFIRMATIONS * (self._judge.standard.runs + 50) * length)
        with contextlib.suppress(OutOfSteps):
            if trail and groups.needs_values:
                simplest = proof.job._replace(inputs=trail[-1])
                played = runner.play(simplest._replace(seed=seed) for seed in seeds[:_COPY_RUNS])
                known = [run for run in played if run.hit and groups.known(run)]
                if 2 * len(known) >= _COPY_RUNS:
                    groups.absorb(proof.hits, known)
                    return None
            # Should the simplest fail, go back a little, and then halfway.
            picks = [len(trail) - 1, len(trail) * 3 // 4 - 1, len(trail) // 3 - 1]
            for index in dict.fromkeys(pick for pick in picks if pick >= 0):
                job = proof.job._replace(inputs=trail[index])
                if again := self._judge.confirm(runner, job, groups.sift, game.hands.reach)[0]:
                    return again
        return proof

    def _same_exploit(self, proof: Proof) -> Callable[[Result], bool]:
        """Shrinking must not slide into another exploit. But some recipes work in several ways."""
        like = self._groups.like(proof.hits)
        if sum(map(like, proof.hits)) >= 0.8 * len(proof.hits):
            return like
        return lambda result: self._groups.sift(result).hit

    def _study(self, proof: Proof) -> None:
        longest = self._plan.spec.target.steps
        runner = self._runner(study.MOST_RUNS * longest)
        experiments = study.Study(runner, self._game, proof.job.inputs, self._seeds)
        self._update(jitter=experiments.jitter(proof.rate, longest))
        self._update(knockouts=experiments.knockouts(), decided=experiments.decided(proof.rate))

    def _illustrate(self, proof: Proof) -> None:
        self._ledger.phase = "recording"
        job = proof.job._replace(layout=None)
        self._record_runs(job)
        (first, steps), (second, more) = self._pool.map(trace, [(job,)] * 2)
        self._ledger.spent["report"] += steps + more
        self._update(trace=steady(first, second))

    def _record_runs(self, job: Job) -> None:
        others = [job._replace(seed=self._report_seeds.fresh()) for _ in range(SHOWN_RUNS - 1)]
        self._evidence[-1].recordings.extend(self.record([job, *others]))

    def _written(
        self, proof: Proof, number: int, found_at_step: int, shrunk_from: Size | None = None
    ) -> Evidence:
        spec, folder, controls = self._plan.spec, self._plan.folder, self._game.controls
        actions, indices = plain(controls.actions(proof.job.inputs)), None
        if self._game.masked:
            indices = [action - int(controls.low[0]) for action in actions]
            actions = self.record([proof.job], pictures=False)[0].actions
        finding = Finding(
            file=folder / f"finding-{number}.json",
            kind="target",
            group=plain(dict(zip(spec.target.kinds, usual_kind(proof.hits), strict=True))),
            actions=actions,
            indices=indices,
            hits=len(proof.hits),
            runs=proof.runs,
            found_at_step=found_at_step,
            seed=proof.job.seed,
            spec=spec.tables(),
            spec_folder=relative_folder(spec.folder, folder),
            shrunk_from=shrunk_from,
        )
        folder.mkdir(parents=True, exist_ok=True)
        write_finding(finding)
        return Evidence(finding, controls.labels(controls.inputs(actions)), [])

    def _update(self, **fields: Any) -> None:
        item = self._evidence[-1]
        self._evidence[-1] = replace(item, finding=replace(item.finding, **fields))
        write_finding(self._evidence[-1].finding)

    def _runner(self, allowance: int) -> Runner:
        return Runner(self._pool, self._ledger.spent, "shrinking", allowance)


def _size(inputs: Inputs) -> Size:
    return Size(len(inputs), int(np.count_nonzero(changes(inputs))))
