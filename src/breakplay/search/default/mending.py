"""Edits of an entrant in a race, aimed at a run in which it failed."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from breakplay.game import Inputs
from breakplay.search.default.bandit import Bandit
from breakplay.search.default.courses import looped, repeated, span, tighten
from breakplay.search.default.draws import Draws
from breakplay.search.default.edits import Edit, Editor
from breakplay.search.default.parts import Parts
from breakplay.search.default.racing import Entrant
from breakplay.search.default.run import Run

_REMEMBERED = 8192
_ATTEMPTS = 8


class Child(NamedTuple):
    inputs: Inputs
    world: int
    """Where it must prove itself first. Its parent failed there, so most useless edits do too."""
    edit: int


class _Case(NamedTuple):
    parent: Entrant
    run: Run
    at: int


class Mender:
    def __init__(self, draws: Draws, parts: Parts, playable: Callable[[Inputs], Inputs]) -> None:
        self._playable = playable
        self._draws, self._dice = draws, draws.dice
        ways: dict[Callable[[_Case], Inputs], float] = {self._new_ending: 0.5}
        if parts.repeat:
            ways |= {self._repeat: 1.2, self._try_again: 1.5}
        if parts.tighten:
            ways[self._tighten] = 1
        ways |= {partial(_edit, edit): weight for edit, weight in Editor(draws).weights.items()}
        self._ways = list(ways)
        self.bandit = Bandit(list(ways.values()), self._dice, parts.bandit)
        self._tried: dict[int, None] = {}

    def child(self, parent: Entrant) -> Child:
        hits = [run for run in parent.runs if run.hit]
        run = self._dice.choice([run for run in parent.runs if not run.hit] or hits)
        for _ in range(_ATTEMPTS):
            # What has never hit needs more than slack.
            far = not hits and self._dice.random() < 0.4
            way = self._dice.randrange(2) if far else self.bandit.choose()
            edited = self._ways[way](_Case(parent, run, self._position(run, hits)))
            inputs = self._playable(self._draws.fill(edited)) if len(edited) else parent.inputs
            mark = zlib.crc32(inputs.tobytes())
            played_alike = np.array_equal(inputs[: run.steps], parent.inputs[: run.steps])
            if not played_alike and mark not in self._tried:
                break
        self._tried[mark] = None
        if len(self._tried) > _REMEMBERED:
            del self._tried[next(iter(self._tried))]
        return Child(inputs, run.world, way)

    def _position(self, run: Run, hits: list[Run]) -> int:
        dice, length = self._dice, self._draws.length
        if dice.random() < 0.4:  # Just before it came nearest, or was lost.
            mark = run.steps if run.lost and dice.random() < 0.5 else run.nearest_at
            return max(0, mark - span(dice, length / 4))
        # Inputs after this point seldom matter.
        end = max([run.nearest_at, *(hit.steps for hit in hits)]) + 2
        return dice.randrange(max(1, run.steps if run.lost else min(end, run.steps)))

    def _new_ending(self, case: _Case) -> Inputs:
        length, at = self._draws.length, case.at
        if self._dice.random() < 0.5:
            at = min(max(at, case.run.nearest_at), length - 1)
        return self._draws.extend(case.parent.inputs[:at], length - at)

    def _repeat(self, case: _Case) -> Inputs:
        run = case.run
        end = run.nearest_at if self._dice.random() < 0.5 else min(case.at + 1, run.steps)
        return repeated(run, end, self._draws.length, self._dice) if end else case.parent.inputs

    def _try_again(self, case: _Case) -> Inputs:
        """Play a hit, or its last part, over and over: if it fails once, it may work next time."""
        dice, parent = self._dice, case.parent
        if case.run.lost:
            return parent.inputs
        inputs = self._tighten(case) if dice.random() < 0.5 else parent.inputs
        ends = [run.steps for run in parent.runs if run.hit] or [case.run.steps]
        end = max(1, min(len(inputs), dice.choice(ends) + dice.randrange(3)))
        start = 0 if dice.random() < 0.5 else dice.randrange(end)
        return looped(inputs[:end], inputs[start:end], self._draws.length)

    def _tighten(self, case: _Case) -> Inputs:
        """Cut what led nowhere out of a hit, which leaves more time for what does."""
        inputs = case.parent.inputs
        run = self._dice.choice([run for run in case.parent.runs if run.hit] or [case.run])
        view = self._dice.randrange(run.course.cells.shape[1] or 1) if run.course else 0
        tight = tighten(run, run.steps, view, self._dice)
        return np.concatenate((tight.inputs, inputs[run.steps :])) if tight else inputs


def _edit(edit: Edit, case: _Case) -> Inputs:
    return edit(case.parent.inputs, case.at)
