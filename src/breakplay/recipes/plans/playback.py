"""A plan in the middle of a run."""

from __future__ import annotations

import math
import random
from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import Any

import numpy as np

from breakplay.core.game import State
from breakplay.core.masks import Legal, chosen, is_blocked
from breakplay.core.recipe import WORST_SLIP, InputLimits, Screen
from breakplay.recipes.plans.stages import Move, Stages
from breakplay.recipes.sequence import Sequence
from breakplay.spec.readout import Readout

Row = list[float]


class PlanPlayback:
    """Until the player's reaction time has passed, and wherever one fails, every value is missing.

    A timing error can make a change of input early, but never earlier than what it reacts to.
    """

    memory = None

    def __init__(
        self, stages: Stages, steps: int, limits: InputLimits, seed: int | None, screen: Screen
    ) -> None:
        self._stages, self._steps, self._limits, self._screen = stages, steps, limits, screen
        self._readout, self._tests, self._amounts = _compiled(stages, tuple(screen.watch.items()))
        controls, self._memory = screen.controls, list(self._readout.memory)
        self._bounds = [
            *zip(controls.low.tolist(), controls.high.tolist(), controls.whole, strict=True)
        ]
        self._rest: Row = controls.rest.tolist()
        self._errors = None if seed is None else random.Random(seed)
        self._lead = min(limits.reaction, limits.reach) if self._errors else 0
        """Decisions are made so many steps sooner, and then wait."""
        self._unseen = (math.nan,) * (len(self._tests) + len(self._amounts))
        delay = limits.reaction - self._lead
        self._sights = deque([self._unseen] * delay, maxlen=delay + 1)
        self._stage, self._clock, self._score, self._last = 0, self._lead, 0.0, None
        self._wanted: Row = []
        self._changes: list[int] = []
        self._due: deque[tuple[int, Row]] = deque()
        self._rows: list[Row] = []
        self._fired: list[tuple[int, ...]] = []
        """For each step, its stage and then the indices of the moves that decided it."""

    def see(self, state: State, reward: float) -> None:
        self._score += reward
        try:
            now = state, reward, float(len(self._rows)), self._score, self._memory, self._last
            self._sights.append(self._readout.read(*now))
        except TypeError:
            self._sights.append(self._unseen)

    def actions(self) -> Iterator[Any]:
        controls = self._screen.controls
        while len(self._rows) < self._steps and (row := self.decide()) is not None:
            action = int(row[0]) if controls.discrete else controls.action(row)
            if self._readout.reads_action:
                self._last = controls.readable(action)
            yield action

    def played(self, steps: int) -> Sequence:
        return Sequence(np.array(self._rows[:steps], np.float64).reshape(-1, len(self._rest)))

    def lines(self) -> list[list[int]]:
        """For each step, the rules and defaults that decided it, numbered from 1."""
        firsts = list(accumulate((len(stage.moves) for stage in self._stages), initial=1))
        return [[firsts[stage] + index for index in moves] for stage, *moves in self._fired]

    def decide(self) -> Row | None:
        """The next step's input, or None if the plan is over or nothing can be played."""
        sight, tests = self._sights[0], self._tests
        while True:
            if self._stage == len(self._stages):
                return None
            rules, otherwise, until, steps = self._stages[self._stage]
            is_timed_out = steps is not None and self._clock >= steps
            if not (is_timed_out or (until and sight[tests[until]] is True)):
                break
            self._stage += 1
            self._clock = self._clock - steps if steps and is_timed_out else 0
        if (legal := self._screen.legal() if self._screen.may_mask else None) and is_blocked(legal):
            return None
        row: list[Any] = [None] * len(self._rest)
        fired = [self._stage]
        for index, (test, move) in enumerate(rules):
            if sight[tests[test]] is True and self._fill(row, move, sight, legal):
                fired.append(index)
                if None not in row:
                    break
        else:
            self._fill(row, otherwise, sight, None)
            fired.append(len(rules))
            row = [rest if own is None else own for own, rest in zip(row, self._rest, strict=True)]
        row = self._by_hand(row)
        if legal and not _allows(legal, row):
            instead = chosen(self._screen.controls, legal, row)
            slots = zip(row, legal, instead, strict=True)
            row = [own if values is None or own in values else new for own, values, new in slots]
        self._clock += 1
        self._rows.append(row)
        self._fired.append(tuple(fired))
        return row

    def _fill(self, row: list[Any], move: Move, sight: Any, legal: Legal | None) -> bool:
        """Set those controls that are still free, unless a mask forbids it. Whether it set any."""
        new = list(row)
        for slot, item in enumerate(move):
            if new[slot] is None:
                new[slot] = self._amount(item, slot, sight) if isinstance(item, str) else item
        if new == row or (legal and not _allows(legal, new)):
            return False
        row[:] = new
        return True

    def _amount(self, text: str, slot: int, sight: Any) -> float | None:
        if math.isnan(amount := sight[self._amounts[text]]):
            return None
        low, high, is_whole = self._bounds[slot]
        amount = min(max(amount, low), high)
        return float(round(amount) if is_whole else amount)

    def _by_hand(self, row: Row) -> Row:
        """What is played now, given what the player wants to."""
        step, limits = len(self._rows), self._limits
        if limits.allow_anything and not self._errors:
            return row
        if row != self._wanted and (not step or step >= limits.next_change(self._changes)):
            self._wanted, late = row, 0
            self._changes.append(step)
            if self._errors and step:
                error = min(max(self._errors.gauss(0, 1), -WORST_SLIP), WORST_SLIP) * limits.jitter
                late = max(0, self._lead + round(error))
            self._due.append((step + late, row))
        if self._due and self._due[0][0] <= step:
            return self._due.popleft()[1]
        return self._rows[-1]


def _allows(legal: Legal, row: list[Any]) -> bool:
    slots = zip(row, legal, strict=True)
    return all(own is None or values is None or own in values for own, values in slots)


@lru_cache(64)
def _compiled(
    stages: Stages, watch: tuple[tuple[str, str], ...]
) -> tuple[Readout, dict[str, int], dict[str, int]]:
    """With the place of each test and of each amount in a reading."""
    tests = list(dict.fromkeys(test for stage in stages for test in stage.tests))
    amounts = list(dict.fromkeys(amount for stage in stages for amount in stage.amounts))
    return (
        Readout(dict(watch), tests, amounts),
        {text: place for place, text in enumerate(tests)},
        {text: place for place, text in enumerate(amounts, len(tests))},
    )
