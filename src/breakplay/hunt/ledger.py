"""What a hunt has spent and seen, and whether it must stop."""

from __future__ import annotations

import contextlib
import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import astuple
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from breakplay.findings.faults import exact
from breakplay.findings.stats import Rate
from breakplay.game import Inputs
from breakplay.hunt.outcome import Phase, Progress, Stop
from breakplay.play.player import Job
from breakplay.search import Result
from breakplay.spec.runtime import FAR

_HISTORY = 400
_TICK_SECONDS = 0.1
_GRACE_SECONDS = 3.0
_BEST, _HITTERS, _MOST_RARE = 12, 50, 200
_CARRIED = ("runs", "hits", "abandoned", "known", "rejected", "nearest", "farthest", "_spacing")


class Stopped(Exception):
    def __init__(self, reason: Stop) -> None:
        self.reason = reason


class Ledger:
    def __init__(
        self,
        budget: int,
        seconds: float | None,
        has_near: bool,
        on_progress: Callable[[Progress], Any] | None,
    ) -> None:
        self.budget = budget
        self.spent = {"search": 0, "confirmation": 0, "shrinking": 0, "report": 0}
        self.phase: Phase = "starting"
        self.interrupted = False
        self.runs = self.hits = self.abandoned = self.known = self.findings = 0
        self.rejected = 0
        self.failed_tests = 0
        """Tests that have used up their share of the hunt's chance of error."""
        self.rare: set[str] = set()
        self._hitters: dict[bytes, tuple[Inputs, Rate]] = {}
        self.best_rejected: Rate | None = None
        self.cut_short = False
        self.nearest: float | None = None
        self.farthest = -math.inf
        self.nearest_job: Job | None = None
        self.history: list[Progress] = []
        self.best: deque[Inputs] = deque(maxlen=_BEST)
        """The latest sequences that came nearer than all before, or were candidates."""
        self.catching_up = False
        """While a resumed hunt goes through its journal, time does not count."""
        self._has_near = has_near
        self._on_progress = on_progress
        self._started = self._ticked = time.monotonic()
        self._seconds = math.inf if seconds is None else seconds
        self._interrupted_at = math.inf
        self._spacing, self._is_unhurried = 1, False

    @property
    def left(self) -> int:
        return self.budget - self.spent["search"] - self.spent["confirmation"]

    @property
    def share_of_time(self) -> float:
        return (time.monotonic() - self._started) / self._seconds

    @property
    def likeliest(self) -> Inputs | None:
        """The sequence with the best record of hits, in the search or in a test that it failed."""
        best = max(self._hitters.values(), key=lambda item: _promise(item[1]), default=None)
        return None if best is None else best[0]

    def now(self) -> Progress:
        seconds, steps = time.monotonic() - self._started, sum(self.spent.values())
        return Progress(
            steps, seconds, self.runs, self.hits, self.nearest, self.findings, self.phase
        )

    def searched(self, job: Job, result: Result) -> None:
        self.spent["search"] += result.steps - result.skipped
        self.runs += 1
        self.hits += result.hit
        self.rare.update(result.rare[: _MOST_RARE - len(self.rare)])
        if result.hit or self._hitters:
            self._count(job.inputs, Rate(int(result.hit), 1))
        self.abandoned += result.ending == "abandoned"
        if result.ending == "known":
            self.known += 1
        elif span := _span(result.near, math.inf) if self._has_near else _span(result.gap, FAR):
            nearest, farthest = span
            self.farthest = max(self.farthest, farthest)
            if self.nearest is None or nearest < self.nearest:
                self.nearest, self.nearest_job = nearest, exact(job.seed, job.inputs)
                self.best.append(job.inputs)
        if self.runs % self._spacing == 0:
            self.history.append(self.now())
            if len(self.history) >= _HISTORY:
                self.history, self._spacing = self.history[::2], self._spacing * 2

    def reject(self, inputs: Inputs, results: list[Result]) -> None:
        """A candidate has failed confirmation. A few lucky runs do not outrank a long record."""
        self.rejected += 1
        self.best.append(inputs)
        rate, best = Rate(sum(result.hit for result in results), len(results)), self.best_rejected
        self._count(inputs, rate)
        if rate.hits and (not best or _promise(rate) > _promise(best)):
            self.best_rejected = rate

    def _count(self, inputs: Inputs, rate: Rate) -> None:
        hitters, key = self._hitters, blake2b(inputs.tobytes(), digest_size=12).digest()
        if key in hitters or rate.hits:
            hitters[key] = inputs, rate + hitters.get(key, (inputs, Rate(0, 0)))[1]
        if len(hitters) > 2 * _HITTERS:
            ranked = sorted(hitters.items(), key=lambda item: -_promise(item[1][1]))
            self._hitters = dict(ranked[:_HITTERS])

    def tick(self) -> None:
        """Report progress, and raise `Stopped` if it is time.

        Runs for the report get a few seconds more, so that a stopped hunt still has pictures.
        """
        now = time.monotonic()
        if self._on_progress and now - self._ticked > _TICK_SECONDS:
            self._ticked = now
            self._on_progress(self.now())
        if self.interrupted:
            self._interrupted_at = min(self._interrupted_at, now)
        deadline = math.inf if self.catching_up else self._started + self._seconds
        grace = _GRACE_SECONDS if self.phase == "recording" else 0
        if self._is_unhurried:
            return
        if now >= min(deadline, self._interrupted_at) + grace:
            raise Stopped("interrupted" if self.interrupted else "time")

    @contextlib.contextmanager
    def unhurried(self) -> Iterator[None]:
        """Within this, neither the time limit nor a first Ctrl-C stops a wait."""
        self._is_unhurried = True
        try:
            yield
        finally:
            self._is_unhurried = False

    def set_clock(self, seconds: float) -> None:
        self._started = time.monotonic() - seconds

    def tally(self) -> dict[str, Any]:
        counts = {"runs": self.runs, "spent": self.spent, "failed_tests": self.failed_tests}
        return {"seconds": self.now().seconds, **counts}

    def catch_up(self, tally: dict[str, Any]) -> None:
        self.set_clock(tally["seconds"])
        self.runs, self.spent = tally["runs"], dict(tally["spent"])
        self.failed_tests = tally.get("failed_tests", 0)

    def state(self) -> dict[str, Any]:
        """For a checkpoint."""
        best, job = self.best_rejected, self.nearest_job
        return {
            **self.tally(),
            **{name: getattr(self, name) for name in _CARRIED},
            "best": list(self.best),
            "best_rejected": best and astuple(best),
            "nearest_job": job and (job.seed, job.inputs),
            "history": [astuple(moment) for moment in self.history],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.catch_up(state)
        for name in _CARRIED:
            setattr(self, name, state[name])
        self.best = deque(state["best"], maxlen=_BEST)
        best, job = state["best_rejected"], state["nearest_job"]
        self.best_rejected, self.nearest_job = best and Rate(*best), job and exact(*job)
        self.history = [Progress(*moment) for moment in state["history"]]


def _promise(rate: Rate) -> float:
    return rate.hits / (rate.runs + 4)


def _span(distances: NDArray[np.float64], limit: float) -> tuple[float, float] | None:
    """The least and the greatest of the finite distances below `limit`, if there are any."""
    if not len(distances):
        return None
    # On a short array these cost a fraction of `min` and `max`. Either would find a NaN.
    least, most = distances.item(distances.argmin()), distances.item(distances.argmax())
    if least > -math.inf and most < limit:
        return least, most
    return _span(distances[np.isfinite(distances) & (distances < limit)], limit)
