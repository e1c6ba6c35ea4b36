"""Inputs drawn at random, as a tester might give them."""

from __future__ import annotations

import random

import numpy as np

from breakplay.game import Controls, Inputs
from breakplay.game.holds import filled

_MOST_OPENINGS = 20


class Draws:
    def __init__(
        self, controls: Controls, length: int, rng: np.random.Generator, dice: random.Random
    ) -> None:
        self.controls, self.length, self.rng, self.dice = controls, length, rng, dice
        self.analogue = ~controls.choice

    def fill(self, inputs: Inputs) -> Inputs:
        """At full length: cut, or with the last input held."""
        return filled(inputs, self.length)

    def openings(self) -> list[Inputs]:
        """What a tester tries first: each input, held from start to end."""
        rows = self.rng.permutation(np.unique(self._rows(200), axis=0))
        return [self.fill(row[None]) for row in (rows if len(rows) <= _MOST_OPENINGS else rows[:6])]

    def extend(self, prefix: Inputs, steps: int) -> Inputs:
        """`prefix`, then random inputs that are held for a while."""
        rng, dice = self.rng, self.dice
        usual = max(self.length * (0.2 if len(prefix) else 0.5), 2) ** dice.random()
        which = (rng.random(steps) * usual < 1).cumsum()
        rows = self._rows(int(which[-1]) + 1)
        if len(prefix) and dice.random() < 0.3:
            rows[0] = prefix[-1]
        if self.controls.width > 1 and dice.random() < 0.5:
            # Change some of the controls, and keep holding the others.
            source = np.arange(len(rows))[:, None] * (rng.random(rows.shape) < 0.5)
            rows = np.take_along_axis(rows, np.maximum.accumulate(source), axis=0)
        return np.concatenate((prefix, rows.take(which, axis=0)))

    def other(self, inputs: Inputs, at: int) -> Inputs:
        """One row that could stand at position `at`."""
        dice, width = self.dice, self.controls.width
        if dice.random() < 0.3:
            return inputs[[dice.randrange(len(inputs))]]
        if width == 1 or dice.random() >= 0.6:
            return self._rows(1)
        row, slot = inputs[[at]], dice.randrange(width)
        row[0, slot] = self._rows(1)[0, slot]
        return row

    def _rows(self, count: int) -> Inputs:
        controls = self.controls
        rows = controls.sample(self.rng, count)
        if self.analogue.any():  # Players push sticks to their ends, and faults live there too.
            pushed = (self.rng.random(rows.shape) < 0.3) & self.analogue
            ends = np.where(rows * 2 > controls.low + controls.high, controls.high, controls.low)
            np.copyto(rows, ends, where=pushed)
        return rows
