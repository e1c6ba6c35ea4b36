"""Ask and tell for libraries that want to own the loop."""

from __future__ import annotations

import random
from abc import ABC, abstractmethod
from itertools import count as counter
from typing import Any

from greenlet import greenlet

from breakplay.core import Inputs
from breakplay.core.result import Result
from breakplay.exploits.play.trial import Trial
from breakplay.exploits.search import Problem


class Driven(ABC):
    """Runs `search` in a greenlet, one run at a time, so it never acts on stale results.

    The global `random` is the search's own while it runs, although the hunt seeds it at each reset.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._ids = counter()
        self._search = greenlet(self._main)
        self._request: Any = self._search.switch()

    @abstractmethod
    def search(self) -> None:
        """Call `play` and `confirm` for ever."""

    def play(self, inputs: Inputs, world: int | None = None) -> Result:
        return self._wait_for(Trial(next(self._ids), inputs, world))

    def confirm(self, inputs: Inputs) -> list[Result]:
        """The runs of a confirmation. It must follow a `play`."""
        return self._wait_for(inputs)

    def ask(self, count: int) -> list[Trial]:
        trial, self._request = self._request, None
        return [] if trial is None else [trial]

    def tell(self, result: Result) -> Inputs | None:
        request = self._search.switch(result)
        self._request = request if isinstance(request, Trial) else None
        return None if self._request else request

    def judged(self, inputs: Inputs, confirmed: bool, results: list[Result]) -> None:
        self._request = self._search.switch(results)

    def close(self) -> None:
        """Unwind the search, so that its library releases what it holds."""
        self._search.throw(_Closed)

    def _main(self) -> None:
        random.seed(self.problem.seed)
        try:
            self.search()
        except _Closed:
            return

    def _wait_for(self, request: Trial | Inputs) -> Any:
        state = random.getstate()
        answer = self._search.parent.switch(request)
        random.setstate(state)
        return answer


class _Closed(KeyboardInterrupt):
    """Hypothesis takes most other exceptions for a failing test, and plays it again."""
