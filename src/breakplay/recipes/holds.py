"""A sequence seen as holds: stretches in which the input stays the same."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from breakplay.core import Controls, Inputs


def changes(inputs: Inputs) -> NDArray[np.bool_]:
    """For each row, whether it differs from the one before."""
    changed = np.zeros(len(inputs), dtype=bool)
    (inputs[1:] != inputs[:-1]).any(axis=1, out=changed[1:])
    return changed


def hold_starts(inputs: Inputs) -> NDArray[np.intp]:
    return hold_bounds(inputs)[:-1]


def hold_bounds(inputs: Inputs) -> NDArray[np.intp]:
    """The step at which each hold starts, and then the sequence's length."""
    return np.concatenate(([0], np.flatnonzero(changes(inputs)), [len(inputs)]))


def holds(inputs: Inputs) -> tuple[Inputs, NDArray[np.intp]]:
    """The input of each hold, and its steps."""
    bounds = hold_bounds(inputs)
    return inputs[bounds[:-1]], np.diff(bounds)


def splice(inputs: Inputs, start: int, stop: int, rows: Inputs) -> Inputs:
    return np.concatenate((inputs[:start], rows, inputs[stop:]))


def filled(inputs: Inputs, length: int) -> Inputs:
    """Cut to `length`, or with the last input held until then."""
    return inputs.take(np.arange(length), axis=0, mode="clip")


def held_inputs(controls: Controls, rng: np.random.Generator, steps: int) -> Inputs:
    """`steps` rows. The usual hold is drawn anew for each call, from one step to half of all."""
    usual = max(steps / 2, 2) ** rng.random()
    changes = rng.random(steps) * usual < 1
    changes[0] = False
    which = np.add.accumulate(changes, dtype=np.intp)
    return controls.sample(rng, int(which[-1]) + 1).take(which, axis=0)
