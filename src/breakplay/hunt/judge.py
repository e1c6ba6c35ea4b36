"""Take a candidate through confirmation."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from breakplay.errors import BreakplayError
from breakplay.findings.confirm import Standard
from breakplay.findings.groups import usual_kind
from breakplay.findings.runner import Runner
from breakplay.findings.stats import Rate
from breakplay.play.player import Job
from breakplay.play.seeds import Seeds
from breakplay.search import Result
from breakplay.spec import Spec


class Proof(NamedTuple):
    """A sequence that passed the gate."""

    job: Job
    """The sequence, with the seed of its latest hit."""
    hits: list[Result]
    runs: int

    @property
    def rate(self) -> Rate:
        return Rate(len(self.hits), self.runs)


class Judge:
    """All its runs start from a clean reset, on seeds that nothing else uses."""

    def __init__(self, spec: Spec, seed: int) -> None:
        self.standard = Standard(spec)
        self._seeds, self._played = Seeds(seed, "confirm"), 0

    def confirm(
        self, runner: Runner, job: Job, sift: Callable[[Result], Result], reach: int
    ) -> tuple[Proof | None, list[Result]]:
        """The proof of `job`'s inputs if they pass, and their runs, whose ids count down from -1.

        A proved sequence ends `reach` steps after its latest hit.
        """

        def next_job() -> Job:
            self._played += 1
            return job._replace(id=-self._played, seed=self.seed_of(-self._played))

        tests, results = self.standard.tests(), []
        for test in tests:
            latest = runner.test(test, len(job.inputs), next_job, sift)
            results += latest
            if not test.passed:
                self.standard.gate_failures += test is tests[-1]
                return None, results
        hits = [result for result in latest if result.hit]
        kind = usual_kind(hits)
        example = max((hit for hit in hits if hit.group == kind), key=lambda hit: hit.steps)
        # Steps after the latest hit changed no run. The cut sequence still reaches `rate`.
        inputs = job.inputs[: max(hit.steps for hit in hits) + reach]
        proved = job._replace(seed=self.seed_of(example.id), inputs=inputs)
        return Proof(proved, hits, len(latest)), results

    def seed_of(self, run: int) -> int:
        """The seed of a past run. No later confirmation uses it, so the search may."""
        if not -self._played <= run < 0:
            raise BreakplayError(f"The strategy asked for world {run}, which has not been played.")
        return self._seeds[-run - 1]
