"""Measure and shrink a sequence that crashes or hangs the game.

A run that fails costs a new process or a timeout, and one that does not is cheap. So all that is
done here is sized by the number of failures, where other findings count runs.
"""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice, product

import numpy as np

from breakplay.findings.runner import OutOfSteps, Runner
from breakplay.findings.simplify import Pass, Splice, complexity, passes
from breakplay.findings.stats import Rate
from breakplay.game import Controls, Inputs
from breakplay.game.holds import splice
from breakplay.play.keeper import OUT_OF_MEMORY
from breakplay.play.player import Job
from breakplay.play.probe import Profile
from breakplay.play.seeds import Seeds
from breakplay.search.protocol import Fault

MOST_RUNS = 1000
_PILOT_RUNS, _PILOT_FAULTS = 200, 4
_MOST_EDITS, _MOST_TRIES = 60, 100
_WAITED_SECONDS = 30


def affordable(fault: Fault, timeout: float) -> int:
    """How many times to let it happen, for a rate."""
    if fault.kind == "hang":
        return min(max(int(_WAITED_SECONDS / timeout), 3), 10)
    return 5 if fault.cause == OUT_OF_MEMORY else 40


def exact(seed: int, inputs: Inputs) -> Job:
    """A fault is about the game and not the player, so [player] jitter is left out."""
    return Job(0, seed, inputs, exact=True)


class Reproducer:
    """Runs that look for one fault."""

    def __init__(self, runner: Runner, game: Profile, fault: Fault, seeds: Seeds) -> None:
        self._runner, self._game, self._key, self._seeds = runner, game, fault.key, seeds

    def play(self, inputs: Inputs, seeds: list[int]) -> list[Fault]:
        results = self._runner.play(exact(seed, inputs) for seed in seeds)
        return [r.fault for r in results if r.fault and r.fault.key == self._key]

    def pilot(self, inputs: Inputs) -> tuple[list[Fault], float]:
        """A few faults on fresh seeds, and a rough rate. It only sizes what follows."""
        faults, runs = list[Fault](), 0
        while len(faults) < _PILOT_FAULTS and runs < _PILOT_RUNS:
            count = max(_PILOT_FAULTS - len(faults), runs // 4)
            faults += self.play(inputs, [self._seeds.fresh() for _ in range(count)])
            runs += count
        return faults, len(faults) / runs

    def rate(self, inputs: Inputs, rough: float, faults: int) -> tuple[Rate, list[Fault]]:
        """On fresh seeds. Their number is fixed beforehand, so that the bounds are exact."""
        runs = min(MOST_RUNS, math.ceil(faults / max(rough, 1e-9)))
        seen = self.play(inputs, [self._seeds.fresh() for _ in range(runs)])
        return Rate(len(seen), runs), seen

    def shrink(
        self, inputs: Inputs, seen: list[Fault], rough: float
    ) -> tuple[Inputs, Fault, float]:
        """A simpler sequence, how it failed, and its rough rate. `seen` are faults of `inputs`."""
        shrinking = _Shrinking(self, self._game, inputs, seen)
        with contextlib.suppress(OutOfSteps):
            if rough == 1:
                shrinking.run([])
                rough = rough if shrinking.current is inputs else self.pilot(shrinking.current)[1]
            if rough < 1:
                # An edit shifts the game's random draws, so a chancy fault needs other seeds too.
                tries = min(_MOST_TRIES, max(8, math.ceil(3 / max(rough, 0.01))))
                shrinking.run([self._seeds.fresh() for _ in range(tries)])
                rough = self.pilot(shrinking.current)[1]
        return shrinking.current, shrinking.fault, rough


class _Shrinking:
    def __init__(self, runs: Reproducer, game: Profile, inputs: Inputs, seen: list[Fault]) -> None:
        self._runs, self._game, self._edits_left = runs, game, _MOST_EDITS
        self._seeds = [fault.seed for fault in seen[:3]]
        self._tried: set[bytes] = set()
        self.current, self.fault = inputs, seen[0]
        self._spare: list[int] = []

    def run(self, spare: list[int]) -> None:
        """With `spare` seeds, one fault on any seed will do. Without, it must fail on them all."""
        self._spare, self._tried, before = spare, set(), None
        bold = [_endings, _stretches]
        if self._game.masked:
            bold.append(partial(_short_ones, self._game.controls))
        while before is not self.current:
            before = self.current
            for edits in (*bold, *passes(self._game.controls, self.current)):
                self._run_pass(edits)

    def _run_pass(self, edits: Pass) -> None:
        done = 0
        while self._edits_left:
            for edit in islice(edits(self.current), done, None):
                if self._accept(self._game.hands.fit(splice(self.current, *edit))):
                    break
                done += 1
            else:
                return

    def _accept(self, inputs: Inputs) -> bool:
        controls, current = self._game.controls, self.current
        if not 0 < len(inputs) <= len(current) or inputs.tobytes() in self._tried:
            return False
        if len(inputs) == len(current) and (
            complexity(controls, inputs) >= complexity(controls, current)
        ):
            return False
        self._tried.add(inputs.tobytes())
        if not (faults := self._by_chance(inputs) if self._spare else self._surely(inputs)):
            return False
        self.current, self.fault = inputs[: max(1, *(f.step for f in faults))], faults[0]
        self._edits_left -= 1
        return True

    def _surely(self, inputs: Inputs) -> list[Fault]:
        first = self._runs.play(inputs, self._seeds[:1])
        faults = first and first + self._runs.play(inputs, self._seeds[1:])
        return faults if len(faults) == len(self._seeds) else []

    def _by_chance(self, inputs: Inputs) -> list[Fault]:
        seeds = iter(dict.fromkeys(chain([self.fault.seed], self._seeds, self._spare)))
        size = 1
        while batch := list(islice(seeds, size)):
            if faults := self._runs.play(inputs, batch):
                return faults[:1]
            size = max(1, len(self._spare) // 4)
        return []


def _endings(inputs: Inputs) -> Iterator[Splice]:
    """Most faults lie in the last few inputs. The shortest come first: a miss is cheap."""
    kept = 1
    while kept < len(inputs):
        yield 0, len(inputs) - kept, inputs[:0]
        kept += 1 + kept // 4


def _short_ones(controls: Controls, inputs: Inputs) -> Iterator[Splice]:
    """An index into the legal actions means another action once an earlier step is cut."""
    actions = np.arange(controls.low[0], controls.high[0] + 1)[:_MOST_TRIES]
    every = (rows for size in range(1, len(inputs)) for rows in product(actions, repeat=size))
    for rows in islice(every, 2 * _MOST_TRIES):
        yield 0, len(inputs), np.array(rows)[:, None]


def _stretches(inputs: Inputs) -> Iterator[Splice]:
    """Delete halves, quarters and so on, whatever the holds."""
    size = len(inputs)
    while size := size // 2:
        for start in range(0, len(inputs) - size, size):
            yield start, start + size, inputs[:0]
