"""A strategy behind checks, since it may be a user's own code."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from breakplay.errors import BreakplayError, describe_exception
from breakplay.game import Inputs
from breakplay.search import Problem, Result, Strategy, Trial


class Guarded:
    """Names what a strategy did wrong, and counts its CPU time."""

    def __init__(self, make: Callable[[Problem], Strategy], problem: Problem) -> None:
        self.seconds = 0.0
        self._problem = problem
        self._strategy = self._call(make, problem)
        if not (hasattr(self._strategy, "ask") and hasattr(self._strategy, "tell")):
            raise BreakplayError("A strategy needs the methods ask(count) and tell(result).")
        self.observes = bool(getattr(self._strategy, "observes", False))

    def ask(self, count: int) -> list[Trial]:
        trials = self._call(self._strategy.ask, count)
        if not isinstance(trials, list) or not all(isinstance(t, Trial) for t in trials):
            raise BreakplayError(f"The strategy's ask() gave {trials!r:.80}, not a list of Trial.")
        checked = self._checked([trial.inputs for trial in trials])
        return [Trial(t.id, inputs, t.world) for t, inputs in zip(trials, checked, strict=True)]

    def tell(self, result: Result) -> Inputs | None:
        candidate = self._call(self._strategy.tell, result)
        return None if candidate is None else self._checked([candidate])[0]

    def judged(self, inputs: Inputs, confirmed: bool, results: list[Result]) -> None:
        if hasattr(self._strategy, "judged"):
            self._call(self._strategy.judged, inputs, confirmed, results)

    def _checked(self, sequences: list[Any]) -> list[Inputs]:
        """Copies, which the strategy cannot change later."""
        if not sequences:
            return []
        controls, steps = self._problem.controls, self._problem.steps
        try:
            copies = [np.array(inputs, np.float64) for inputs in sequences]
        except Exception as error:
            raise _failure(error) from error
        for rows in copies:
            if rows.ndim != 2 or rows.shape[1] != controls.width or not 1 <= len(rows) <= steps:
                raise BreakplayError(
                    f"The strategy gave inputs of shape {rows.shape}. "
                    f"They need 1 to {steps} rows and {controls.width} columns."
                )
        rows = np.concatenate(copies)
        if np.count_nonzero((controls.low <= rows) & (rows <= controls.high)) < rows.size:
            raise BreakplayError("The strategy gave inputs outside controls.low to controls.high.")
        return copies

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        started = time.thread_time()
        try:
            return function(*arguments)
        except Exception as error:
            raise _failure(error) from error
        finally:
            self.seconds += time.thread_time() - started


def _failure(error: Exception) -> BreakplayError:
    return BreakplayError(f"The strategy failed: {describe_exception(error)}")
