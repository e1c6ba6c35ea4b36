"""How complex a sequence is, and the edits that may make it simpler."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice, pairwise, product

import numpy as np

from breakplay.core import Controls, Inputs
from breakplay.recipes.holds import changes, hold_bounds, holds

Splice = tuple[int, int, Inputs]
"""Put these rows in place of the steps from the first number to the second."""
Edits = Callable[[Inputs], Iterator[Splice]]

_STEPS_FOR_A_CHANGE, _MOST_SHORT = 4, 200
_ROUNDER = (1, 2, 10, 100)  # Whole units, halves, tenths, hundredths.


def complexity(controls: Controls, inputs: Inputs) -> float:
    """Steps, and more for each change, each control that changes or is used, and each digit."""
    rows, _ = holds(inputs)
    moved = np.count_nonzero(rows[1:] != rows[:-1]) + np.count_nonzero(rows[0] != controls.rest)
    analogue = rows[:, ~controls.choice] / _unit(controls)[~controls.choice]
    digits = sum(
        np.count_nonzero(abs(analogue * n - (analogue * n).round()) > 1e-4) for n in _ROUNDER
    )
    fuss = moved * (controls.width > 1) + digits
    return len(inputs) + _STEPS_FOR_A_CHANGE * int(changes(inputs).sum()) + 0.1 * int(fuss)


def passes(controls: Controls, inputs: Inputs, bold: bool, masked: bool) -> list[Edits]:
    """The boldest come first: each success makes all later runs cheaper."""
    sizes, size = [], (len(hold_bounds(inputs)) - 1) // 2
    while size > 4:
        sizes.append(size)
        size //= 2
    found: list[Edits] = [_endings, _stretches] if bold else []
    if bold and masked and controls.discrete:
        found.append(partial(_short_ones, controls))
    found.append(_one_input)
    if controls.width > 1:
        found.append(partial(_one_setting, controls, 1))
    for size in [*sizes, 4, 3, 2, 1]:
        found += [partial(_delete, size), partial(_flatten, size)]
    found += [partial(_gather, size) for size in (*sizes, 5, 3)]
    found += [_cancel, _shorten, _give_way]
    if controls.width > 1:
        found += [partial(_one_setting, controls, parts) for parts in (2, 4, 8)]
    if not controls.choice.all():
        found.append(partial(_round, controls))
    return found


def _windows(inputs: Inputs, size: int) -> Iterator[tuple[int, int]]:
    """Stretches of `size` holds."""
    bounds = hold_bounds(inputs).tolist()
    for first in range(0, len(bounds) - size, max(1, size // 2)):
        yield bounds[first], bounds[first + size]


def _by_use(inputs: Inputs) -> Inputs:
    rows, uses = np.unique(inputs, axis=0, return_counts=True)
    return rows[np.argsort(-uses, kind="stable")]


def _held(row: Inputs, start: int, stop: int) -> Splice:
    return start, stop, np.broadcast_to(row, (stop - start, len(row)))


def _one_input(inputs: Inputs) -> Iterator[Splice]:
    for row in (inputs[-1], *_by_use(inputs)[:3]):
        yield _held(row, 0, len(inputs))


def _delete(size: int, inputs: Inputs) -> Iterator[Splice]:
    for start, stop in _windows(inputs, size):
        yield start, stop, inputs[:0]


def _flatten(size: int, inputs: Inputs) -> Iterator[Splice]:
    """Hold one input through a stretch, which keeps the timing of what follows."""
    for start, stop in _windows(inputs, size):
        yield _held(inputs[max(start - 1, 0)], start, stop)
        yield _held(inputs[min(stop, len(inputs) - 1)], start, stop)
        if size > 2:
            yield _held(_by_use(inputs[start:stop])[0], start, stop)


def _gather(size: int, inputs: Inputs) -> Iterator[Splice]:
    """Bring equal inputs together: where order does not matter, a zigzag becomes two holds."""
    for start, stop in _windows(inputs, size):
        part = inputs[start:stop]
        rows, first, uses = np.unique(part, axis=0, return_index=True, return_counts=True)
        if len(rows) < size:
            order = first.argsort()
            gathered = rows[order].repeat(uses[order], axis=0)
            yield start, stop, gathered
            yield start, stop, gathered[::-1]


def _cancel(inputs: Inputs) -> Iterator[Splice]:
    """Cut as much from both sides of a change: a move, and the move that undoes it."""
    bounds = hold_bounds(inputs).tolist()
    for start, change, stop in zip(bounds, bounds[1:], bounds[2:], strict=False):
        most = min(change - start, stop - change)
        for size in dict.fromkeys((most, 1)):
            yield change - size, change + size, inputs[:0]


def _shorten(inputs: Inputs) -> Iterator[Splice]:
    for start, stop in _windows(inputs, 1):
        length = stop - start
        for size in dict.fromkeys((length - 1, length // 2, length // 4, 1)):
            if 0 < size < length:
                yield start, start + size, inputs[:0]


def _give_way(inputs: Inputs) -> Iterator[Splice]:
    """Drop a hold or two, and let a neighbour make up for part of it, or for more."""
    for size in (1, 2):
        for start, stop in _windows(inputs, size):
            for side in (max(start - 1, 0), min(stop, len(inputs) - 1)):
                for steps in dict.fromkeys((max(1, (stop - start) // 2), stop - start + 1)):
                    yield start, stop, inputs[[side]].repeat(steps, axis=0)


def _one_setting(controls: Controls, parts: int, inputs: Inputs) -> Iterator[Splice]:
    """Leave one control alone, or keep it still, for a part of the sequence."""
    rest = controls.rest
    for start, stop in pairwise(np.unique(np.linspace(0, len(inputs), parts + 1).astype(int))):
        for slot in range(controls.width):
            column = inputs[start:stop, slot]
            usual = _by_use(column[:, None])[0, 0] if controls.whole[slot] else column.mean()
            for value in dict.fromkeys((rest[slot], usual)):
                rows = inputs[start:stop].copy()
                rows[:, slot] = value
                yield start, stop, rows


def _round(controls: Controls, inputs: Inputs) -> Iterator[Splice]:
    unit = _unit(controls)
    for start, stop in [(0, len(inputs)), *_windows(inputs, 1)]:
        for slot in np.flatnonzero(~controls.choice):
            for parts in _ROUNDER:
                rows = inputs[start:stop].copy()
                values = (rows[:, slot] / unit[slot] * parts).round() * unit[slot] / parts + 0.0
                values = values.round() if controls.whole[slot] else values
                rows[:, slot] = values.clip(controls.low[slot], controls.high[slot])
                yield start, stop, rows


def _unit(controls: Controls) -> Inputs:
    """For each slot, the greatest power of ten within its range."""
    span = np.maximum(controls.high - controls.low, 1e-30)
    unit: Inputs = 10.0 ** np.floor(np.log10(span) + 1e-6)
    return unit


def _endings(inputs: Inputs) -> Iterator[Splice]:
    """Most faults lie in the last few inputs. The shortest come first: a miss is cheap."""
    kept = 1
    while kept < len(inputs):
        yield 0, len(inputs) - kept, inputs[:0]
        kept += 1 + kept // 4


def _short_ones(controls: Controls, inputs: Inputs) -> Iterator[Splice]:
    """An index into the legal actions means another action once an earlier step is cut."""
    actions = np.arange(controls.low[0], controls.high[0] + 1)[:_MOST_SHORT]
    every = (rows for size in range(1, len(inputs)) for rows in product(actions, repeat=size))
    for rows in islice(every, _MOST_SHORT):
        yield 0, len(inputs), np.array(rows)[:, None]


def _stretches(inputs: Inputs) -> Iterator[Splice]:
    """Delete halves, quarters and so on, whatever the holds."""
    size = len(inputs)
    while size := size // 2:
        for start in range(0, len(inputs) - size, size):
            yield start, start + size, inputs[:0]
