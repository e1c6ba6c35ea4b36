"""What becomes of a confirmed sequence: it is written, shrunk, confirmed again and studied."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from breakplay.errors import BreakplayError
from breakplay.findings import study
from breakplay.findings.evidence import Evidence
from breakplay.findings.faults import exact
from breakplay.findings.files import load_finding, relative_folder, write_finding
from breakplay.findings.finding import Finding, Size
from breakplay.findings.groups import Groups, usual_kind
from breakplay.findings.recipes import inputs_of, labels_of
from breakplay.findings.replay import SHOWN_RUNS
from breakplay.findings.runner import OutOfSteps, Runner
from breakplay.findings.shrink import SEEDS, Shrinker
from breakplay.findings.stats import Rate
from breakplay.game import Inputs
from breakplay.game.controls import plain
from breakplay.game.holds import changes
from breakplay.game.slots import slots_of
from breakplay.hunt.journal.replaying import Journal
from breakplay.hunt.judge import Judge, Proof
from breakplay.hunt.ledger import Ledger
from breakplay.hunt.plan import Plan
from breakplay.play.faults import GameFault
from breakplay.play.player import Job, Player
from breakplay.play.pool import Pool
from breakplay.play.probe import Profile
from breakplay.play.recorder import record_all
from breakplay.play.recording import Recording
from breakplay.play.reported import reported
from breakplay.play.seeds import Seeds
from breakplay.play.trace import steady, trace
from breakplay.search import Result
from breakplay.search.held import held_inputs
from breakplay.search.protocol import Fault

_CONFIRMATIONS = 3  # Of shrunk sequences. Each is one more chance for luck at the gate.
_COPY_RUNS, _RANDOM_RUNS = 10, 100


class Shelf:
    """A finding is on disk from the moment it is confirmed, and is replaced as it improves."""

    def __init__(
        self,
        plan: Plan,
        pool: Pool,
        journal: Journal,
        game: Profile,
        ledger: Ledger,
        judge: Judge,
        past: list[Finding],
    ) -> None:
        self._plan, self._pool, self._journal, self._game = plan, pool, journal, game
        self._ledger, self._judge, self.groups = ledger, judge, Groups()
        self._seeds, self._report_seeds = Seeds(plan.seed, "shrink"), Seeds(plan.seed, "report")
        self._evidence = [Evidence(finding, self._labels(finding), []) for finding in past]
        self._written: set[Path] = set()
        self.full = False
        """Whether it has the findings asked for. One that is still being worked on counts."""
        self._count()

    @property
    def findings(self) -> list[Finding]:
        return [item.finding for item in self._evidence]

    def ranked(self) -> list[Evidence]:
        """The most forgiving of bad timing come first, and crashes and hangs last."""
        contrasts = iter(self.groups.contrasts())
        evidence = [
            item if item.finding.fault else replace(item, apart=next(contrasts, []))
            for item in self._evidence
        ]
        return sorted(
            evidence,
            key=lambda item: (bool(item.finding.fault), -round(item.finding.tolerance or 0, 2)),
        )

    def keep(self, proof: Proof) -> None:
        """Unless shrinking shows it to be a known exploit with padding."""
        ledger, found_at_step = self._ledger, self._ledger.now().steps
        ledger.phase = "recording"
        self._add(self._proved(proof) | {"found_at_step": found_at_step})
        if self._plan.illustrated:
            ledger.phase = "shrinking"
            if (shrunk := self._shrunk(proof)) is None:
                self.drop_last()
                return
            if shrunk is not proof:
                was, proof = size_of(proof.job.inputs), shrunk
                self._update(**self._proved(proof), shrunk_from=was)
        self.groups.add(proof.hits)
        if self._plan.illustrated:
            self._illustrate(proof)
            ledger.phase = "shrinking"
            self._study(proof)

    def add_fault(self, inputs: Inputs, fault: Fault) -> None:
        """As first seen. That run was picked for its luck, so it gives no rate."""
        group = {"cause": fault.cause} | ({"where": fault.where} if fault.where else {})
        self._add(
            {"kind": fault.kind, "group": group, "fault": fault, "seed": fault.seed}
            | {"hits": 0, "runs": 0, "found_at_step": self._ledger.now().steps}
            | self._sequence(inputs, self._played(inputs, fault))
        )

    def settle_fault(self, inputs: Inputs, fault: Fault, rate: Rate, was: Size | None) -> None:
        """The latest finding's recipe and rate."""
        self._ledger.phase = "recording"
        fields = {"fault": fault, "seed": fault.seed, "hits": rate.hits, "runs": rate.runs}
        sequence = self._sequence(inputs, self._played(inputs, fault))
        self._update(**fields, **sequence, shrunk_from=was)
        self._evidence[-1].recordings.extend(self.record([exact(fault.seed, inputs)], fault=fault))

    def _played(self, inputs: Inputs, fault: Fault) -> Inputs | None:
        """What the indices of a game with masks came to. Not even the time limit stops this."""
        if not self._game.masked:
            return None
        with self._ledger.unhurried():
            shown = self.record([exact(fault.seed, inputs)], pictures=False, fault=fault)
        return self._game.controls.inputs(shown[0].actions) if shown else None

    def drop_last(self) -> None:
        file = self._evidence.pop().finding.file
        self._count()
        history = self._ledger.history
        history[:] = [moment for moment in history if moment.findings <= len(self._evidence)]
        if file in self._written or not self._journal.replaying:  # Else it is a later finding's.
            self._written.discard(file)
            self._journal.flush()
            file.unlink(missing_ok=True)

    def illustrate_all(self) -> None:
        """For findings of earlier epochs, and one that was being shrunk when the hunt stopped."""
        for item in self._evidence:
            if not item.recordings:
                finding = item.finding
                job = Job(0, finding.seed, inputs_of(finding, self._pool, self._game))
                if finding.fault:
                    job = job._replace(exact=True)
                    item.recordings.extend(self.record([job], fault=finding.fault))
                else:
                    item.recordings.extend(self._several_runs(job))

    def random_play(self) -> Iterator[Rate]:
        """The rate of random held inputs, as it stands after each run. A stop may cut it short."""
        rng, pool, game = np.random.default_rng([self._plan.seed, 1]), self._pool, self._game
        hits = runs = 0
        while runs < _RANDOM_RUNS:
            while len(pool) < min(16, _RANDOM_RUNS - runs):
                inputs = game.hands.fit(held_inputs(game.controls, rng, self._plan.longest))
                pool.submit(Player.play, Job(0, self._report_seeds.fresh(), inputs))
            result = pool.take().result
            self._ledger.spent["report"] += result.steps
            hits, runs = hits + result.hit, runs + 1
            yield Rate(hits, runs)

    def record(
        self, jobs: list[Job], pictures: bool = True, fault: Fault | None = None
    ) -> list[Recording]:
        if sum(len(job.inputs) for job in jobs) > self._spare:
            return []
        bare = [job._replace(layout=None) for job in jobs]
        recordings = record_all(self._pool, bare, pictures, fault)
        self._ledger.spent["report"] += sum(recording.steps for recording in recordings)
        return recordings

    def _shrunk(self, proof: Proof) -> Proof | None:
        """The simplest proved sequence, or None for a copy of a known exploit."""
        spec, game, groups = self._plan.spec, self._game, self.groups
        length, runs = len(proof.job.inputs), spec.search.shrink_runs
        if not runs:
            return proof
        seeds = [self._seeds.fresh() for _ in range(SEEDS)]
        works = self._same_exploit(proof)
        shrinker = Shrinker(
            self.runner(runs * length), game.controls, game.hands, proof.job, seeds, works
        )
        trail = shrinker.shrink(max(length, self._plan.longest))
        runner = self.runner(2 * _CONFIRMATIONS * (proof.rate.runs + 100) * length)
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
        like = self.groups.like(proof.hits)
        if sum(map(like, proof.hits)) >= 0.8 * len(proof.hits):
            return like
        return lambda result: self.groups.sift(result).hit

    def _study(self, proof: Proof) -> None:
        longest = max(len(proof.job.inputs), self._plan.longest)
        runner = self.runner(study.MOST_RUNS * longest)
        experiments = study.Study(runner, self._game, proof.job.inputs, self._seeds)
        self._update(jitter=experiments.jitter(proof.rate, longest))
        self._update(knockouts=experiments.knockouts(), decided=experiments.decided(proof.rate))

    def _illustrate(self, proof: Proof) -> None:
        self._ledger.phase = "recording"
        job = proof.job._replace(layout=None)
        self._evidence[-1].recordings.extend(self._several_runs(job))
        if 3 * len(job.inputs) > self._spare:
            return
        with contextlib.suppress(GameFault):
            first, steps = self._pool.map(trace, [(job,)])[0]
            second, more = self._pool.map(trace, [(job,)])[0]
            names, third = self._pool.map(reported, [(job,)])[0]
            self._ledger.spent["report"] += steps + more + third
            self._update(trace=steady(first, second), values=sorted({*names, *self._ledger.rare}))

    def _several_runs(self, job: Job) -> list[Recording]:
        others = [job._replace(seed=self._report_seeds.fresh()) for _ in range(SHOWN_RUNS - 1)]
        return self.record([job, *others])

    def _proved(self, proof: Proof) -> dict[str, Any]:
        kinds, job = self._plan.spec.target.kinds, proof.job
        example = next(hit for hit in proof.hits if self._judge.seed_of(hit.id) == job.seed)
        return {
            "kind": "target",
            "group": plain(dict(zip(kinds, usual_kind(proof.hits), strict=True))),
            **asdict(proof.rate),
            "seed": job.seed,
            **self._sequence(job.inputs, example.played),
        }

    def _sequence(self, inputs: Inputs, played: Inputs | None) -> dict[str, Any]:
        """With masks, `inputs` are indices, and only a run can say what they come to."""
        controls = self._game.controls
        asked = plain(controls.actions(inputs))
        if not self._game.masked:
            return {"actions": asked, "indices": None}
        indices = [a - int(controls.low[0]) for a in asked] if controls.discrete else asked
        actions = asked if played is None else plain(controls.actions(played))
        return {"actions": actions, "indices": indices}

    def _add(self, fields: dict[str, Any]) -> None:
        spec, folder = self._plan.spec, self._plan.folder
        file = self._plan.finding_file(len(self._evidence) + 1)
        place = relative_folder(spec.folder, folder)
        finding = Finding(file=file, spec=spec.tables(), spec_folder=place, **fields)
        finding = replace(finding, controls=slots_of(self._game.controls))
        with contextlib.suppress(BreakplayError):  # It may have been accepted before a resume.
            if (before := load_finding(file)).found_at_step == finding.found_at_step:
                finding = replace(finding, accepted=before.accepted)
        self._evidence.append(Evidence(finding, [], []))
        self._count()
        self._ledger.history.append(self._ledger.now())
        self._update()

    def _update(self, **fields: Any) -> None:
        item = self._evidence[-1]
        finding = replace(item.finding, **fields)
        self._evidence[-1] = replace(item, finding=finding, labels=self._labels(finding))
        # A file that is there while the journal has more to give is in a later form than this.
        if not (self._journal.replaying and finding.file.exists()) or finding.file in self._written:
            self._journal.flush()  # First, so that a resumed hunt always comes to this finding.
            write_finding(finding)
            self._written.add(finding.file)

    def _count(self) -> None:
        self._ledger.findings = len(self._evidence)
        counted = [
            f for f in self.findings if not (f.fault and self._plan.quarry == "target first")
        ]
        self.full = len(counted) >= self._plan.findings

    def _labels(self, finding: Finding) -> list[str]:
        return labels_of(finding, self._game.controls)

    def runner(self, allowance: int) -> Runner:
        return Runner(self._pool, self._ledger.spent, "shrinking", min(allowance, self._spare))

    @property
    def _spare(self) -> int:
        return (self._plan.cap or 2**62) - sum(self._ledger.spent.values())


def size_of(inputs: Inputs) -> Size:
    return Size(len(inputs), int(np.count_nonzero(changes(inputs))))
