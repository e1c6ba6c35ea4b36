"""Make a sequence simpler under noise. What comes out is only a candidate for confirmation."""

from __future__ import annotations

import contextlib
import hashlib
from collections.abc import Callable, Sequence
from itertools import islice

from breakplay.findings.runner import OutOfSteps, Runner
from breakplay.findings.simplify import Pass, complexity, passes
from breakplay.game import Controls, Inputs
from breakplay.game.holds import filled, splice
from breakplay.play.hands import Hands
from breakplay.play.player import Job
from breakplay.search import Result

SEEDS = 50
_QUICK, _MOST_QUICK = 5, 10
_MOST_UNCHECKED, _ATTEMPTS = 16, 3


class Shrinker:
    """Edits are tried on a few quick seeds, and checked on all of them once in a while.

    A failed check goes back to the last good sequence, and the seeds that failed become quick ones.
    So the quick seeds come to be those on which the exploit has the least room.
    """

    def __init__(
        self,
        runner: Runner,
        controls: Controls,
        hands: Hands,
        template: Job,
        seeds: Sequence[int],
        works: Callable[[Result], bool],
    ) -> None:
        """`template` gives each run's layout, and its inputs are the sequence to shrink."""
        self._runner, self._controls, self._hands = runner, controls, hands
        self._template, self._seeds, self._works = template, list(seeds), works
        self._played: dict[tuple[bytes, int], int] = {}
        """The step of each run's hit, or 0."""
        self._failed: set[bytes] = set()
        self._current = template.inputs
        self._trail = [template.inputs]
        self._quick: list[int] = []
        self._allowed = self._unchecked = self._checks = 0
        self._patience = 4

    def shrink(self, longest: int) -> list[Inputs]:
        """Ever simpler sequences that work on the fixed seeds, without the one it began with."""
        with contextlib.suppress(OutOfSteps):
            hits = self._hits(self._current, self._seeds)
            self._allowed = max(hits.count(0), 1)
            spare = self._allowed + (not all(hits))
            for attempt in range(_ATTEMPTS):
                # An edit shifts the noise, so a good one can fail by chance. Try it on other seeds.
                self._current, self._failed = self._trail[-1], set()
                hits = self._hits(self._current, self._seeds)
                good = [seed for seed, hit in zip(self._seeds, hits, strict=True) if hit]
                self._quick, before = good[attempt * _QUICK :][:_QUICK], len(self._trail)
                self._settle(longest)
                if len(self._trail) == before and (attempt or all(hits)):
                    break
                self._allowed = spare
        return self._trail[1:]

    def _settle(self, longest: int) -> None:
        checks = -1
        while self._quick and checks < self._checks:
            checks = self._checks
            for edits in passes(self._controls, self._current):
                self._run_pass(edits, longest)
            self._check()

    def _run_pass(self, edits: Pass, longest: int) -> None:
        done = 0
        while True:
            current = self._current
            # A little room at the end: fewer changes may take a few more steps.
            length = min(longest, len(current) + len(current) // 5 + 2)
            bar = self._cost(current)
            for edit in islice(edits(current), done, None):
                if self._unchecked and self._runner.left < (SEEDS + _MOST_QUICK) * length:
                    self._check()
                    raise OutOfSteps
                edited = splice(current, *edit)
                if len(edited) and self._accept(self._hands.fit(filled(edited, length)), bar):
                    break
                done += 1
            else:
                return

    def _accept(self, inputs: Inputs, bar: float) -> bool:
        """Whether the current sequence has changed."""
        if _digest(inputs) in self._failed or self._same_as_current(inputs):
            return False
        for count in (2, len(self._quick)):
            misses = self._hits(inputs, self._quick[:count]).count(0)
            if misses > len(self._quick) * self._allowed // len(self._seeds):
                return False
        if self._cost(inputs) >= bar:
            return False
        digest, steps = _digest(inputs), self._hits(inputs, self._quick)
        # Other seeds may hit later than the quick ones, so only a check cuts it close.
        self._adopt(inputs, min(max(steps) * 3 // 2 + self._hands.reach + 2, len(inputs)))
        self._unchecked += 1
        if self._unchecked >= self._patience and not self._check() and self._patience == 1:
            self._failed.add(digest)
        return True

    def _check(self) -> bool:
        if not self._unchecked:
            return True
        self._checks += 1
        self._unchecked, inputs, hits = 0, self._current, list[int]()
        while len(hits) < len(self._seeds) and hits.count(0) <= self._allowed:
            hits = self._hits(inputs, self._seeds[: len(hits) + 10])
        if hits.count(0) <= self._allowed:
            self._adopt(inputs, max(hits) + self._hands.reach)
            if self._full_cost(self._current) < self._full_cost(self._trail[-1]):
                self._trail.append(self._current)
                self._patience = min(2 * self._patience, _MOST_UNCHECKED)
                return True
        self._current = self._trail[-1]
        before = self._hits(self._current, self._seeds)
        lost = [
            seed
            for seed, now, then in zip(self._seeds, hits, before, strict=False)
            if then and not now
        ]
        self._quick = list(dict.fromkeys([*lost[:2], *self._quick]))[:_MOST_QUICK]
        self._patience = max(1, self._patience // 4)
        return False

    def _adopt(self, inputs: Inputs, length: int) -> None:
        """Go on from the first `length` inputs, whose runs so far are those of `inputs`."""
        self._current = inputs[:length]
        whole, cut = _digest(inputs), _digest(self._current)
        for seed in self._seeds:
            if (step := self._played.get((whole, seed))) is not None:
                self._played[cut, seed] = step * (step <= length)

    def _same_as_current(self, inputs: Inputs) -> bool:
        shared = min(len(inputs), len(self._current))
        return bool((inputs[:shared] == self._current[:shared]).all())

    def _cost(self, inputs: Inputs) -> float:
        return self._full_cost(inputs[: max(self._hits(inputs, self._quick)) or len(inputs)])

    def _full_cost(self, inputs: Inputs) -> float:
        return complexity(self._controls, inputs)

    def _hits(self, inputs: Inputs, seeds: Sequence[int]) -> list[int]:
        digest = _digest(inputs)
        new = [seed for seed in seeds if (digest, seed) not in self._played]
        results = self._runner.play(self._template._replace(seed=s, inputs=inputs) for s in new)
        for seed, result in zip(new, results, strict=True):
            self._played[digest, seed] = result.steps if self._works(result) else 0
        return [self._played[digest, seed] for seed in seeds]


def _digest(inputs: Inputs) -> bytes:
    return hashlib.blake2b(inputs.tobytes(), digest_size=12).digest()
