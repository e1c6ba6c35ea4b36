"""Fresh processes for a check, and the clock that bounds it."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import Any

from breakplay.checks.watching import Run, Seen, watch
from breakplay.errors import GameError
from breakplay.play.clocks import Path
from breakplay.play.player import Player
from breakplay.play.pool import Pool, ProcessPool
from breakplay.spec import Spec

_PILOTS = (2, 8, 32, 128)
# The fewest runs that answer every question, with those that find the cause of a difference.
_RUNS_NEEDED = 24


class OutOfTime(Exception):
    pass


class NoStart(GameError):
    """The game did not start."""


class Rig:
    """`seconds` bounds the playing. Each start of the game has the pool's own limit."""

    def __init__(self, spec: Spec, seconds: float) -> None:
        self.spec, self.seconds = spec, seconds
        self.steps = 0
        self.clocks: frozenset[Path] = frozenset()
        """The wall clocks found so far, which every run leaves out."""
        self.start_seconds = 0.0
        """What the starts took, together."""
        self._began = time.monotonic()
        self._starting = False

    @property
    def used(self) -> float:
        """The share of the time that is gone."""
        return (time.monotonic() - self._began - self.start_seconds) / self.seconds

    @contextlib.contextmanager
    def process(self, hash_seed: int = 1) -> Iterator[Process]:
        """A new process with a new game. `hash_seed` fixes the order of its sets of text."""
        with contextlib.ExitStack() as stack:
            self._starting, asked = True, time.monotonic()
            try:
                pool = stack.enter_context(ProcessPool(self.spec, 1, self._tick, hash_seed))
                pool.map(_ready, [()])
            except GameError as error:
                raise NoStart(str(error)) from None
            finally:
                self._starting = False
                self.start_seconds += time.monotonic() - asked
            yield Process(self, pool)

    def _tick(self) -> None:
        if not self._starting and self.used > 1:
            raise OutOfTime


class Process:
    def __init__(self, rig: Rig, pool: Pool) -> None:
        self._rig, self._pool = rig, pool

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """`function(player, *arguments)`. Raises `GameError` if the game raises, dies or hangs."""
        return self._pool.map(function, [arguments])[0]

    def play(self, run: Run) -> Seen:
        seen: Seen = self.call(watch, run._replace(clocks=self._rig.clocks))
        self._rig.steps += seen.steps
        return seen

    def affordable_length(self) -> int:
        """[target] steps, or less if the game is too slow for enough runs of that length."""
        steps, allowed = self._rig.spec.target.steps, self._rig.seconds / _RUNS_NEEDED
        pace = float("inf")
        for number, length in enumerate(_PILOTS):
            asked = time.monotonic()
            seen = self.play(Run.numbered(number, min(length, steps)))
            took = time.monotonic() - asked
            # The best of several: a first run may compile, and any may lose the processor.
            pace = min(pace, max(took - seen.reset_seconds, 1e-6) / max(seen.steps, 1))
            if pace * steps < allowed or (number and 4 * took > allowed):
                break
        return min(steps, max(int(allowed / pace), _PILOTS[0]))

    def survey(self, length: int, most: int, share: float) -> Iterator[Seen]:
        """Random runs: two, and then up to `most` until that `share` of the time is used."""
        for number in range(most):
            if number >= 2 and self._rig.used > share:
                return
            yield self.play(Run.numbered(number, length))


def _ready(player: Player) -> None:
    """Its answer shows that the game has started."""
