"""What a person's hands make of a sequence: no quick changes, and none quite on time."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from breakplay.core import Inputs
from breakplay.errors import SpecError
from breakplay.recipes.holds import hold_starts
from breakplay.spec import Spec

_WORST_SLIP = 3  # In standard deviations.


@dataclass(frozen=True)
class InputLimits:
    """All in steps. The default is a machine."""

    hold: int = 1
    burst: int = 1
    window: float = 0.0
    """At most `burst` inputs begin in any `window` steps."""
    jitter: float = 0.0

    @classmethod
    def of(cls, spec: Spec, steps_per_second: float | None) -> InputLimits:
        if not (player := spec.player):
            return cls()
        if not steps_per_second:
            raise SpecError(
                f"{spec.name}, [player]: is in seconds, and the game does not say how many steps "
                "make one. Add it to [game], such as steps_per_second = 60."
            )
        burst, window = 1, 0.0
        if player.inputs_per_second:
            burst = max(1, int(player.inputs_per_second))
            window = steps_per_second * burst / player.inputs_per_second
        hold = max(1, math.ceil(player.shortest_hold * steps_per_second - 1e-9))
        return cls(hold, burst, window, player.jitter * steps_per_second)

    @property
    def reach(self) -> int:
        """The most steps by which jitter brings a change forward."""
        return math.ceil(_WORST_SLIP * self.jitter)

    def fit(self, inputs: Inputs) -> Inputs:
        """With each change put off until it can be made. A prefix does not depend on the rest."""
        if self.hold == 1 and self.window <= self.burst:
            return inputs
        rows, made = inputs.tolist(), [0]
        free = self._next_free(made)
        for step in range(1, len(rows)):
            if step >= free and rows[step] != rows[made[-1]]:
                made.append(step)
                free = self._next_free(made)
        return inputs[made].repeat(np.diff([*made, len(rows)]), axis=0)

    def _next_free(self, made: list[int]) -> float:
        crowded = made[-self.burst] + self.window - 1e-9 if len(made) >= self.burst else 0
        return max(made[-1] + self.hold, crowded)

    def shake(self, inputs: Inputs, seed: int) -> Inputs:
        """With each change early or late by its own normal error. None is skipped or overtaken."""
        if not self.jitter:
            return inputs
        starts = hold_starts(inputs)
        # An error for each step, so that on one seed an edit leaves the other changes as they were.
        errors = np.random.default_rng([seed, 2]).standard_normal(len(inputs))[starts]
        moved = starts + (errors.clip(-_WORST_SLIP, _WORST_SLIP) * self.jitter).round().astype(int)
        moved[0] = 0
        order = np.arange(len(starts))
        moved = np.maximum.accumulate(moved - order) + order
        return inputs.take(starts[moved.searchsorted(np.arange(len(inputs)), "right") - 1], axis=0)
