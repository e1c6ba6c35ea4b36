"""The moments in which a known fault strikes, so that a run can stop just short of it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from breakplay.game import State
from breakplay.game.controls import plain
from breakplay.play.clocks import is_time_name

if TYPE_CHECKING:
    from breakplay.play.player import Job, Player
    from breakplay.search.protocol import Fault

Place = tuple[Any, ...]
"""Keys into a moment: 0 for the step's number, 1 for its input, 2 for the state before it."""
Bound = tuple[Place, Any, Any]

_MOST_VALUES, _MOST_ITEMS, _LAST_STEPS = 300, 128, 200
_MOST_RANGES, _MOST_CONSTANTS = 3, 20


class Omen(NamedTuple):
    """`fault` is expected in a step at which every value is within its bounds."""

    fault: Fault
    bounds: tuple[Bound, ...]

    def holds(self, moment: Any) -> bool:
        try:
            for place, low, high in self.bounds:
                value = moment
                for key in place:
                    value = value[key]
                if not low <= value <= high:
                    return False
        except (LookupError, TypeError, ValueError):
            return False
        return True


def learn_bounds(
    player: Player, fatal: Sequence[Job], sound: Sequence[Job]
) -> tuple[tuple[Bound, ...], int]:
    """Bounds around the last step of each `fatal` job that take in no step that went well.

    Those last steps are not played. Returns no bounds if there are none, and the steps played.
    """
    last, safe, spent = [], list[dict[Place, Any]](), 0
    for job in fatal:
        moments, steps = _moments(player, job, len(job.inputs) - 1)
        if steps == len(job.inputs) - 1:
            last.append(moments.pop())
        safe, spent = safe + moments[:steps], spent + steps
    for job in sound:
        moments, steps = _moments(player, job, len(job.inputs))
        safe, spent = safe + moments[: -1 if steps < len(job.inputs) else None], spent + steps
    return (_separate(last, safe, player.beat) if 2 * len(last) > len(fatal) else ()), spent


def _separate(
    last: list[dict[Place, Any]], safe: list[dict[Place, Any]], beat: Callable[[], None]
) -> tuple[Bound, ...]:
    columns: dict[Place, list[Any]] = {place: [m.get(place) for m in last] for place in last[0]}
    spans = [
        (place, min(values), max(values))
        for place, values in columns.items()
        if len(set(map(type, values))) == 1 and values[0] is not None
    ]

    def within(bound: Bound) -> list[dict[Place, Any]]:
        beat()
        place, low, high = bound
        return [m for m in safe if type(m.get(place)) is type(low) and low <= m[place] <= high]

    # What never varied is kept as a condition: with another value, the step may be harmless.
    constants = sorted((s for s in spans if s[1] == s[2]), key=lambda bound: len(within(bound)))
    bounds = constants[:_MOST_CONSTANTS]
    for bound in bounds:
        safe = within(bound)
    for _ in range(_MOST_RANGES):
        if safe:
            bounds.append(min(spans, key=lambda bound: len(within(bound))))
            safe = within(bounds[-1])
    return () if safe else tuple(bounds)


def _moments(player: Player, job: Job, steps: int) -> tuple[list[dict[Place, Any]], int]:
    """The moment before each of the last steps, and that after them if an input is left."""
    moments: deque[dict[Place, Any]] = deque(maxlen=_LAST_STEPS)
    rows = enumerate(job.inputs.tolist(), 1)

    def watch(action: Any, state: State, *_: Any) -> None:
        if coming := next(rows, None):
            moments.append(dict(islice(_leaves((*coming, state), ()), _MOST_VALUES)))

    played = player.play(job._replace(inputs=job.inputs[:steps]), watch).result.steps
    return list(moments), played


def _leaves(value: Any, place: Place) -> Iterator[tuple[Place, Any]]:
    if isinstance(value, str):
        yield place, str(value)[:200]
    elif isinstance(value, int | float | np.integer | np.floating | np.bool_):
        yield place, float(plain(value)) if abs(plain(value)) < 1e300 else None
    elif len(place) > 4:
        return
    elif isinstance(value, Mapping):
        for key, item in value.items():
            # A wall clock would give other bounds in every hunt. The step's number stands in.
            if type(key) in (str, int) and not is_time_name(key):
                yield from _leaves(item, (*place, key))
    elif isinstance(value, list | tuple) or (
        isinstance(value, np.ndarray) and value.ndim and value.size <= _MOST_ITEMS
    ):
        for index, item in enumerate(value[:_MOST_ITEMS] if place[:1] == (2,) else value):
            yield from _leaves(item, (*place, index))
