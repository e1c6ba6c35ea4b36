"""Runs on a pool, within an allowance of game steps."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from breakplay.findings.confirm import Test
from breakplay.findings.courses import thinned
from breakplay.play.player import Job, Player
from breakplay.play.pool import Pool
from breakplay.search import Result


class OutOfSteps(Exception):
    pass


class Runner:
    """Adds what it plays to `spent[purpose]`, and raises `OutOfSteps` before it overspends."""

    def __init__(self, pool: Pool, spent: dict[str, int], purpose: str, allowance: int) -> None:
        self._pool, self._spent, self._purpose = pool, spent, purpose
        self._limit = spent[purpose] + allowance

    @property
    def left(self) -> int:
        return self._limit - self._spent[self._purpose]

    def play(self, jobs: Iterable[Job]) -> list[Result]:
        jobs = list(jobs)
        if sum(len(job.inputs) for job in jobs) > self.left:
            raise OutOfSteps
        for job in jobs:
            self._pool.submit(Player.play, job)
        return [self._take() for _ in jobs]

    def test(
        self,
        test: Test,
        length: int,
        next_job: Callable[[], Job],
        sift: Callable[[Result], Result],
    ) -> list[Result]:
        """Play until `test` is decided. `sift` may turn a hit into a miss."""
        pool, results = self._pool, list[Result]()
        while test.passed is None or len(pool):
            while test.passed is None and len(pool) < min(test.wanted(), self.left // length):
                pool.submit(Player.play, next_job())
            if not len(pool):
                raise OutOfSteps
            result = self._take()
            if test.passed is None:  # Runs that were under way at the decision do not count.
                results.append(sift(result))
                test.add(results[-1].hit)
        return results

    def _take(self) -> Result:
        result: Result = self._pool.take().result
        self._spent[self._purpose] += result.steps
        return thinned(result)
