"""Take a candidate through confirmation, and keep it if it passes."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from breakplay.errors import BreakplayError
from breakplay.findings.confirm import Standard, Test
from breakplay.findings.evidence import Evidence
from breakplay.findings.files import relative_folder, write_finding
from breakplay.findings.finding import Finding
from breakplay.findings.replay import SHOWN_RUNS
from breakplay.findings.stats import Rate
from breakplay.game import Inputs
from breakplay.game.controls import plain
from breakplay.hunt.ledger import Ledger, Stopped
from breakplay.play.player import Job, Player
from breakplay.play.pool import Pool
from breakplay.play.probe import Profile
from breakplay.play.recorder import record
from breakplay.play.recording import Recording
from breakplay.play.seeds import Seeds
from breakplay.search import Result
from breakplay.search.held import held_inputs
from breakplay.spec import Spec

_RANDOM_RUNS = 100


class Judge:
    """All its runs start from a clean reset, on seeds that nothing else uses."""

    def __init__(self, spec: Spec, folder: Path, seed: int, ledger: Ledger) -> None:
        self._spec, self._folder, self._seed, self._ledger = spec, folder, seed, ledger
        self._standard = Standard(spec)
        self._seeds, self._report_seeds = Seeds(seed, "confirm"), Seeds(seed, "report")
        self._played = 0
        self._found: list[Inputs] = []
        self.known: frozenset[tuple[Any, ...]] = frozenset()
        self.evidence: list[Evidence] = []
        self.rejected = 0
        self.best_rejected: Rate | None = None
        self.random_play: Rate | None = None
        self.cut_short = False

    def confirm(self, pool: Pool, game: Profile, inputs: Inputs) -> tuple[bool, list[Result]]:
        """Whether the candidate is a new finding, and its runs. Their ids count down from -1."""
        if any(np.array_equal(found, inputs[: len(found)]) for found in self._found):
            return False, []
        self._ledger.phase, self.cut_short = "confirming", True
        tests, results = self._standard.tests(), []
        for test in tests:
            latest = self._run(pool, test, inputs)
            results += latest
            if not test.passed:
                break
        self.cut_short = False
        if test.passed:
            self._keep(pool, game, inputs, latest)
        else:
            self.rejected += 1
            self._standard.gate_failures += test is tests[-1]
            rate = Rate(sum(result.hit for result in results), len(results))
            if rate.hits and (not self.best_rejected or _beats(rate, self.best_rejected)):
                self.best_rejected = rate
        return bool(test.passed), results

    def seed_of(self, run: int) -> int:
        """The seed of a past run. No later confirmation uses it, so the search may."""
        if not -self._played <= run < 0:
            raise BreakplayError(f"The strategy asked for world {run}, which has not been played.")
        return self._seeds[-run - 1]

    def _run(self, pool: Pool, test: Test, inputs: Inputs) -> list[Result]:
        ledger, results = self._ledger, list[Result]()
        while test.passed is None or len(pool):
            while test.passed is None and len(pool) < min(
                test.wanted(), ledger.left // len(inputs)
            ):
                self._played += 1
                seed = self.seed_of(-self._played)
                pool.submit(Player.play, Job(-self._played, seed, inputs, known=self.known))
            if not len(pool):
                raise Stopped("budget")
            results.append(pool.take().result)
            ledger.spent["confirmation"] += results[-1].steps
            if test.passed is None:
                test.add(results[-1].hit)
        return results

    def _keep(self, pool: Pool, game: Profile, inputs: Inputs, gate: list[Result]) -> None:
        spec, ledger, controls = self._spec, self._ledger, game.controls
        ledger.phase = "recording"
        hits = [result for result in gate if result.hit]
        # Steps after the latest hit changed no run. The cut sequence still reaches `rate`.
        inputs = inputs[: max(result.steps for result in hits)]
        group = Counter(result.group for result in hits).most_common(1)[0][0]
        example = max((r for r in hits if r.group == group), key=lambda result: result.steps)
        found_at_step = ledger.now().steps
        shown = [Job(0, self.seed_of(example.id), inputs)]
        shown += [Job(0, self._report_seeds.fresh(), inputs) for _ in range(SHOWN_RUNS - 1)]
        actions, indices = plain(controls.actions(inputs)), None
        if game.masked:
            indices = [action - int(controls.low[0]) for action in actions]
            actions = self.record(pool, shown[:1], pictures=False)[0].actions
        finding = Finding(
            file=self._folder / f"finding-{len(self.evidence) + 1}.json",
            kind="target",
            group=plain(dict(zip(spec.target.kinds, group, strict=True))),
            actions=actions,
            indices=indices,
            hits=len(hits),
            runs=len(gate),
            found_at_step=found_at_step,
            seed=self.seed_of(example.id),
            spec=spec.tables(),
            spec_folder=relative_folder(spec.folder, self._folder),
        )
        write_finding(finding)
        self._found.append(inputs)
        if spec.target.kinds:
            self.known |= {group}
        self.evidence.append(Evidence(finding, controls.labels(controls.inputs(actions)), []))
        ledger.findings += 1
        ledger.history.append(ledger.now())
        self.evidence[-1].recordings.extend(self.record(pool, shown))

    def record(self, pool: Pool, jobs: list[Job], pictures: bool = True) -> list[Recording]:
        recordings = pool.map(record, ((job, pictures and job is jobs[0]) for job in jobs))
        self._ledger.spent["report"] += sum(recording.steps for recording in recordings)
        return recordings

    def measure_random_play(self, pool: Pool, game: Profile) -> None:
        """Ctrl-C or the time limit cuts it short; the rate then stands on fewer runs."""
        rng, ledger = np.random.default_rng([self._seed, 1]), self._ledger
        hits = runs = 0
        while runs < _RANDOM_RUNS:
            while len(pool) < min(16, _RANDOM_RUNS - runs):
                inputs = held_inputs(game.controls, rng, self._spec.target.steps)
                pool.submit(Player.play, Job(0, self._report_seeds.fresh(), inputs))
            result = pool.take().result
            ledger.spent["report"] += result.steps
            hits, runs = hits + result.hit, runs + 1
            self.random_play = Rate(hits, runs)


def _beats(rate: Rate, other: Rate) -> bool:
    """A few lucky runs do not outrank a long record."""
    return rate.hits / (rate.runs + 4) > other.hits / (other.runs + 4)
