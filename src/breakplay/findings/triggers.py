"""Inputs that break the game wherever they are played, and sequences that do without them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from breakplay.findings.faults import exact
from breakplay.findings.runner import Runner
from breakplay.game import Controls, Inputs
from breakplay.play.seeds import Seeds
from breakplay.search.held import held_inputs
from breakplay.search.protocol import Fault

_LONGEST, _WIDEST, _LONGEST_LEAD = 8, 24, 30
_PLACES, _HALVINGS = 6, 4


class Trigger(NamedTuple):
    """`fault` follows steps in a row whose inputs are each within `low` and `high`."""

    fault: Fault
    low: Inputs
    high: Inputs

    def ends(self, inputs: Inputs) -> list[int]:
        """The steps, from 1, at which it is complete."""
        size, places = len(self.low), len(inputs) - len(self.low) + 1
        found = np.ones(max(places, 0), bool)
        for at in range(size if places > 0 else 0):
            rows = inputs[at : at + places]
            found &= ((self.low[at] <= rows) & (rows <= self.high[at])).all(axis=1)
        return [int(start) + size for start in np.flatnonzero(found)]

    def closes(self, inputs: Inputs) -> bool:
        last = inputs[-len(self.low) :]
        return len(last) == len(self.low) and bool(((self.low <= last) & (last <= self.high)).all())


def first_trigger(triggers: Sequence[Trigger], inputs: Inputs) -> tuple[int, Trigger] | None:
    firsts = [(ends[0], trigger) for trigger in triggers if (ends := trigger.ends(inputs))]
    return min(firsts, key=lambda first: first[0], default=None)


def without(triggers: Sequence[Trigger], controls: Controls, inputs: Inputs) -> Inputs:
    """With another input wherever one would complete a trigger.

    A prefix does not depend on the rest, so to a strategy this is just how the game plays.
    """
    due = {end for trigger in triggers for end in trigger.ends(inputs)}
    inputs, changed = inputs.copy(), -_LONGEST
    for step in range(min(due, default=len(inputs) + 1), len(inputs) + 1):
        if step not in due and step - changed >= _LONGEST:
            continue
        played, asked = inputs[:step], inputs[step - 1].copy()
        for row in (asked, inputs[max(step - 2, 0)].copy(), controls.rest, controls.high, asked):
            played[-1] = row
            if not any(trigger.closes(played) for trigger in triggers):
                break
            changed = step
    return inputs


def learn_trigger(
    runner: Runner, controls: Controls, fault: Fault, recipe: Inputs, longest: int, seeds: Seeds
) -> Trigger | None:
    """The recipe's shortest ending that fails the same way after any inputs at all."""
    rng = np.random.default_rng(seeds.fresh())

    def always(low: Inputs, high: Inputs, times: int) -> bool:
        seen = 0
        for _ in range(4 * times):
            lead = int(rng.integers(min(_LONGEST_LEAD, longest - len(low)) + 1))
            ending = low + rng.random(low.shape) * (high - low + controls.whole)
            ending = np.where(controls.whole, np.floor(ending), ending).clip(low, high)
            before = held_inputs(controls, rng, lead + 1)[:lead]
            # An easy trigger is in most random inputs, which would then fail too soon to tell.
            inputs = np.concatenate(
                (without([Trigger(fault, low, high)], controls, before), ending)
            )
            (result,) = runner.play([exact(seeds.fresh(), inputs)])
            if not result.fault and result.steps == len(inputs):
                return False
            seen += bool(result.fault and result.fault.key == fault.key and result.steps > lead)
            if seen == times:
                return True
        return False

    endings = (recipe[-size:] for size in range(1, min(len(recipe), _LONGEST) + 1))
    if (core := next((rows for rows in endings if always(rows, rows, _PLACES)), None)) is None:
        return None
    bounds = [core.copy(), core.copy()]

    def widened(slot: int, side: int, values: Inputs | float) -> bool:
        edge = [bounds[0].copy(), bounds[1].copy()]
        edge[0][:, slot] = edge[1][:, slot] = values
        if fails := always(edge[0], edge[1], 1):
            bounds[side][:, slot] = values
        return fails

    # Other buttons may not matter, and a stick need not be at the very same angle.
    for slot in range(min(controls.width, _WIDEST) * (not controls.discrete)):
        for side, limit in enumerate((controls.low[slot], controls.high[slot])):
            beyond = np.full(len(core), limit)
            if (bounds[side][:, slot] == limit).all() or widened(slot, side, limit):
                continue
            for _ in range(_HALVINGS * (not controls.choice[slot])):
                middle = (bounds[side][:, slot] + beyond) / 2
                middle = middle.round() if controls.whole[slot] else middle
                beyond = beyond if widened(slot, side, middle) else middle
    low, high = bounds
    if (low != high).any() and not always(low, high, _PLACES):
        low = high = core
    return Trigger(fault, low, high)
