"""A pool that notices every crash and hang, and keeps runs away from those that are known."""

from __future__ import annotations

import contextlib
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from breakplay.findings.faults import exact
from breakplay.findings.triggers import Trigger, first_trigger, without
from breakplay.game import Inputs
from breakplay.play.keeper import OUT_OF_MEMORY
from breakplay.play.omens import Omen
from breakplay.play.player import Job, Played, Player
from breakplay.play.pool import Pool
from breakplay.play.probe import Profile
from breakplay.search.protocol import Fault, Result

EXAMPLES = 12
MOST_CAUSES = 1000


class Sighting(NamedTuple):
    """A run as it was played, up to the step of a fault."""

    job: Job
    fault: Fault


class Lookout(Pool):
    """What it learns of, it leaves in three queues for when the pool is idle."""

    def __init__(self, pool: Pool, game: Profile) -> None:
        self._pool, self._game = pool, game
        self.new: deque[Sighting] = deque()
        """The first run with each fault."""
        self.frequent: deque[list[Sighting]] = deque()
        """Runs with a fault that keeps coming back."""
        self.audits: deque[Sighting] = deque()
        """Runs that were spared a fault, to be played after all: was it true?"""
        self.triggers: list[Trigger] = []
        self.omens: list[Omen] = []
        self.sound: deque[Job] = deque(maxlen=EXAMPLES)
        """The latest trials that went well."""
        self.seen: Counter[Any] = Counter()
        self.careful = True
        self._jobs: deque[tuple[Job | None, Fault | None]] = deque()
        self._examples: defaultdict[Any, list[Sighting]] = defaultdict(list)
        self._spared: Counter[Any] = Counter()
        self._hangs = frozenset[Any]()

    def __len__(self) -> int:
        return len(self._jobs)

    @property
    def has_news(self) -> bool:
        return bool(self.new or self.frequent or self.audits)

    def steered(self, seed: int | None, inputs: Inputs) -> Inputs:
        """A trial as it will be played; or a candidate, which has no seed yet."""
        fit = self._game.hands.fit
        inputs = fit(inputs)
        if not self.triggers or not (first := first_trigger(self.triggers, inputs)):
            return inputs
        if seed is not None:
            self._spare(exact(seed, inputs[: first[0]]), first[1].fault)
        return fit(without(self.triggers, self._game.controls, inputs))

    def submit(self, function: Callable[..., Any], *arguments: Any) -> None:
        if function is not Player.play:
            self._jobs.append((None, None))
            self._pool.submit(function, *arguments)
            return
        job, fault = arguments[0], None
        if self.careful and self.omens:
            job = job._replace(omens=tuple(self.omens))
        if self.careful and self.triggers:
            first = first_trigger(self.triggers, job.inputs)
            if first and not (job.start and job.start.step >= first[0]):
                job, fault = job._replace(inputs=job.inputs[: first[0] - 1]), first[1].fault
        self._jobs.append((job, fault))
        self._pool.submit(function, job)

    def take(self) -> Any:
        job, expected = self._jobs[0]
        try:
            answer = self._pool.take()
        finally:  # A wait may be stopped, and taken up again.
            if len(self._jobs) > len(self._pool):
                self._jobs.popleft()
        if job is None:
            return answer
        result: Result = answer.result
        if result.fault and result.foreseen:
            self._spare(self._as_played(job, result.fault.step), result.fault)
        elif result.fault:
            self.sight(self._as_played(job, result.fault.step), result.fault, job.trial)
        elif expected and result.ending == "limit":
            result = result._replace(ending=expected.kind, fault=expected, foreseen=True)
            return Played(result, answer.saves)
        elif job.trial:
            self.sound.append(job)
        if result.hit and result.played is None:
            return Played(result._replace(played=job.inputs[: result.steps]), answer.saves)
        return answer

    def drop_waiting(self) -> None:
        self._pool.drop_waiting()
        while len(self._jobs) > len(self._pool):
            self._jobs.pop()

    def close(self) -> None:
        self._pool.close()

    def sight(self, job: Job, fault: Fault, in_search: bool = False) -> None:
        key = fault.key
        if key not in self.seen:
            if len(self.seen) >= MOST_CAUSES:
                return
            self.new.append(Sighting(job, fault))
            if fault.line and (fault.kind == "hang" or fault.cause == OUT_OF_MEMORY):
                self._hangs |= {key}
                self._pool.expect_hangs(self._hangs)
        self.seen[key] += in_search
        if in_search and fault.step:
            examples = self._examples[key]
            examples[:] = [*examples[1 - EXAMPLES :], Sighting(job, fault)]
            rounds, rest = divmod(self.seen[key], EXAMPLES)
            if not rest and _now_and_then(rounds):
                self.frequent.append(list(examples))

    def forget(self, fault: Fault) -> None:
        """Its next sighting is new again."""
        del self.seen[fault.key]

    def refute(self, fault: Fault) -> None:
        self.triggers = [trigger for trigger in self.triggers if trigger.fault.key != fault.key]
        self.omens = [omen for omen in self.omens if omen.fault.key != fault.key]
        del self._spared[fault.key]

    @contextlib.contextmanager
    def hands_off(self, patient: bool = False) -> Iterator[None]:
        """Every run is played as it is. `patient`: a hang is waited for to the end, too."""
        self.careful = False
        self._pool.expect_hangs(frozenset() if patient else self._hangs)
        try:
            yield
        finally:
            self.careful = True
            self._pool.expect_hangs(self._hangs)

    def _spare(self, job: Job, fault: Fault) -> None:
        self._spared[fault.key] += 1
        if _now_and_then(self._spared[fault.key]):
            self.audits.append(Sighting(job, fault))

    def _as_played(self, job: Job, step: int) -> Job:
        inputs = job.inputs if job.exact else self._game.hands.shake(job.inputs, job.seed)
        return exact(job.seed, inputs[: max(step, 1)])


def _now_and_then(count: int) -> bool:
    """At 1, 2, 3, 4, 6, 8, 12, 16, 24 and so on."""
    return count // (count & -count) in (1, 3)
