"""What a run's course tells about its inputs: which led nowhere, and which make a loop."""

from __future__ import annotations

import random

import numpy as np

from breakplay.game import Inputs
from breakplay.search.default.run import Course, Run
from breakplay.search.default.views import SKETCH

_LONGEST_LOOP = 64


def span(rng: random.Random, most: float) -> int:
    """From 1 to `most`, with each order of magnitude as likely as the next."""
    return int((most + 1) ** rng.random())


def tighten(run: Run, end: int, view: int, rng: random.Random) -> Run | None:
    """The first `end` steps, without stretches that came back to where they began."""
    if run.course is None or view >= run.course.cells.shape[1]:
        return None
    cells, sketch = run.course
    exact = sketch.shape[1] < SKETCH and rng.random() < 0.5
    places = [row.tobytes() for row in sketch[:end]] if exact else cells[:end, view].tolist()
    first = {place: step for step, place in reversed(list(enumerate(places)))}
    # The last steps before a move may be its cause, as when a button must be held.
    lead, share = span(rng, 6) - 1, rng.choice((0.4, 1.0))
    keep = np.ones(end, dtype=bool)
    step = end - 2
    while step > 0:
        came = first[places[step]]
        if rng.random() < share:
            keep[came + 1 : max(came + 1, step + 1 - lead)] = False
        step = came - 1
    if keep.all():
        return None
    course = Course(cells[:end][keep], sketch[:end][keep])
    return Run(run.inputs[:end][keep], run.world, run.distance[:end][keep], course=course)


def repeated(run: Run, end: int, length: int, rng: random.Random) -> Inputs:
    """The first `end` inputs, and then the last stretch of them over and over."""
    return looped(run.inputs[:end], run.inputs[end - loop_length(run, end, rng) : end], length)


def looped(prefix: Inputs, loop: Inputs, length: int) -> Inputs:
    """`prefix`, and then `loop` over and over, to `length` rows in all."""
    again = loop.take(np.arange(length - len(prefix)), axis=0, mode="wrap")
    return np.concatenate((prefix, again))


def final_loop(inputs: Inputs) -> tuple[int, int]:
    """The start and period of the longest loop of three rounds or more at the end, or zeros."""
    rows = inputs @ np.sqrt(np.arange(2, inputs.shape[1] + 2))  # One number for each input.
    start, found = len(rows), 0
    for period in range(1, min(len(rows) // 3, _LONGEST_LOOP) + 1):
        differing = np.flatnonzero(rows[period:] != rows[:-period])
        first = int(differing[-1]) + 1 if len(differing) else 0
        if first < start and len(rows) - first >= 3 * period:
            start, found = first, period
    return (start, found) if found > 1 else (0, 0)


def loop_length(run: Run, end: int, rng: random.Random) -> int:
    """How many steps before `end` to repeat. A good loop gains much, and ends as it began."""
    lengths = np.arange(1, min(end, _LONGEST_LOOP) + 1)
    starts = np.maximum(end - 1 - lengths, 0)
    weight = 1.0 / lengths
    weight[0] *= 0.3
    if np.isfinite(run.distance[end - 1]):
        gain = (run.distance[starts] - run.distance[end - 1]) / lengths
        gain[~np.isfinite(gain) | (gain < 0)] = 0
        if gain.any():
            weight *= 0.05 + gain / gain.max()
    if run.course:
        differing = (run.course.sketch[starts] != run.course.sketch[end - 1]).sum(axis=1)
        weight *= 0.15 ** (differing - differing.min())
    total = weight.cumsum()
    return int(total.searchsorted(rng.random() * total[-1])) + 1
