"""Take a candidate through confirmation."""

from __future__ import annotations

from collections.abc import Callable
from statistics import median_low
from typing import NamedTuple

from breakplay.errors import BreakplayError
from breakplay.findings.confirm import new_test
from breakplay.findings.groups import usual_kind
from breakplay.findings.runner import Runner
from breakplay.findings.stats import Rate
from breakplay.hunt.ledger import Ledger
from breakplay.play.player import Job
from breakplay.play.seeds import Seeds
from breakplay.search import Result
from breakplay.spec import Spec


class Proof(NamedTuple):
    """A sequence that passed its test."""

    job: Job
    """The sequence, with the seed of its latest hit."""
    hits: list[Result]
    rate: Rate


class Judge:
    """All its runs start from a clean reset, on seeds that nothing else uses."""

    def __init__(self, spec: Spec, seed: int, ledger: Ledger) -> None:
        self._spec, self._ledger = spec, ledger
        self._seeds, self._played = Seeds(seed, "confirm"), 0

    def confirm(
        self, runner: Runner, job: Job, sift: Callable[[Result], Result], reach: int
    ) -> tuple[Proof | None, list[Result]]:
        """The proof of `job`'s inputs if they pass, and their runs, whose ids count down from -1.

        A proved sequence is cut no sooner than `reach` steps after its latest hit.
        """

        def next_job() -> Job:
            self._played += 1
            return job._replace(id=-self._played, seed=self.seed_of(-self._played))

        spec, ledger = self._spec, self._ledger
        test = new_test(spec, ledger.failed_tests)
        ledger.failed_tests += 1  # A test that is broken off has used its share of the error too.
        results = runner.test(test, len(job.inputs), next_job, sift)
        if not test.passed:
            return None, results
        ledger.failed_tests -= 1
        hits = [result for result in results if result.hit]
        kind = usual_kind(hits)
        example = max((hit for hit in hits if hit.group == kind), key=lambda hit: hit.steps)
        # Few runs show little of how late a hit can come, so their spread is left as room.
        steps = [hit.steps for hit in hits]
        inputs = job.inputs[: 2 * max(steps) - median_low(steps) + reach]
        proved = job._replace(seed=self.seed_of(example.id), inputs=inputs)
        bound = None if spec.search.keep_hits else spec.target.rate
        return Proof(proved, hits, Rate(len(hits), len(results), bound)), results

    def seed_of(self, run: int) -> int:
        """The seed of a past run. No later confirmation uses it, so the search may."""
        if not -self._played <= run < 0:
            raise BreakplayError(f"The strategy asked for world {run}, which has not been played.")
        return self._seeds[-run - 1]
