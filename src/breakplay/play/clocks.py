"""Values that a game reads off the wall clock, such as the time that an episode took.

They differ between two runs that are the same in play, so comparisons and the search leave them
out. Noise that is merely unseeded must not pass for one: a clock is a value that the spec does not
read, outside `obs`, which is the time of day, or else differs when the run is played again with a
pause, and either is named like a time or follows that pause.
"""

from __future__ import annotations

import ast
import re
import time
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from itertools import islice, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from breakplay.game import State
from breakplay.game.names import plain_key
from breakplay.spec import Spec, syntax

if TYPE_CHECKING:
    from breakplay.play.player import Job, Player

Path = tuple[Any, ...]
"""The keys that lead to a value."""

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_TIME_WORD = re.compile(
    r"t|ts|dt|[mun]s|[fst]ps|now|date|secs?|seconds|millis|milliseconds|nanos|elapsed|duration"
    r"|latency|took|started|perf|.*(time|timer|times|timing|timings|clock|stamp)"
)
_UNITS = (1.0, 1e3, 1e6, 1e9)
_PAUSE, _TICK = 0.05, 0.016  # Windows' clock can lag by a tick.
_A_DAY = 86_400
_MOST_VALUES, _DEEPEST, _FEWEST_STEPS = 300, 4, 4


class ClockLog:
    """The values of one run that might be clocks. Call `add` with each state, from the reset."""

    def __init__(self, spec: Spec | None, pause: bool = False) -> None:
        self._pause = pause
        self._names = {*spec.game_names(), *syntax.UNLESS_REPORTED} if spec else set()
        trees = [syntax.parse(text) for _, text in spec.expressions()] if spec else []
        nodes = (node for tree in trees for node in ast.walk(tree))
        self._keys = {node.value for node in nodes if isinstance(node, ast.Constant)}
        self._values: dict[Path, dict[int, Any]] = {}
        self._visits: list[tuple[float, float]] = []
        """When each call of `add` began and ended."""

    def add(self, state: State) -> None:
        began, step = time.perf_counter(), len(self._visits)
        for path, value in islice(_leaves(state, ()), _MOST_VALUES):
            read = path[0] in self._names and self._keys.issuperset(path[1:])
            if not read and path != ("score",):
                self._values.setdefault(path, {})[step] = value
        if self._pause and step == 1:
            time.sleep(_PAUSE)
        self._visits.append((began, time.perf_counter()))

    def times_of_day(self) -> set[Path]:
        now = time.time()
        return {
            path
            for path, values in self._values.items()
            if not isinstance(value := next(iter(values.values())), str)
            and any(abs(value - now * unit) < _A_DAY * unit for unit in _UNITS)
        }

    def steps_to_test(self) -> int:
        """How much of the run must be played again to test what looks like a clock; often 0."""
        needed = [0]
        for path, values in self._values.items():
            numbers = [value for value in values.values() if not isinstance(value, str)]
            rises = [round(b - a, 9) for a, b in pairwise(numbers)]
            if len(rises) > 2 and len(set(rises)) == 1 and rises[0]:
                continue  # A count of steps.
            if _is_time_path(path) or (len(rises) > 2 and min(rises) > 0):
                needed.append(max(min(values), _FEWEST_STEPS))
        return min(max(needed), len(self._visits) - 1)

    def clocks(self, paused: ClockLog) -> set[Path]:
        """Given the log of the same run, or of its start, played again with a pause."""
        found = self.times_of_day()
        for path, again in paused._values.items():
            first = self._values.get(path, {})
            differs = any(first.get(step, value) != value for step, value in again.items())
            if differs and (_is_time_path(path) or paused._follows(again)):
                found.add(path)
        return found

    def _follows(self, values: dict[int, Any]) -> bool:
        """Whether each rise lies between the least and the most time that can have passed."""
        if not {1, 2} <= values.keys() or any(isinstance(v, str) for v in values.values()):
            return False
        visits = self._visits
        spans = [
            (
                values[step + 1] - values[step],
                visits[step][1] - visits[step][0] - _TICK,
                visits[step + 1][0] - visits[step - 1][1] + _TICK,
            )
            for step in values
            if step and step + 1 in values
        ]
        return any(
            all(max(least, 0) <= rise / unit <= most for rise, least, most in spans)
            for unit in _UNITS
        )


def find_clocks(player: Player, job: Job, log: ClockLog, most: int) -> tuple[set[Path], int]:
    """The clocks in the run that `log` is of; and the steps played for that, up to `most`."""
    if (steps := min(log.steps_to_test(), most)) < 1:
        return log.times_of_day(), 0
    paused = ClockLog(player.spec, pause=True)
    start = job._replace(inputs=player.as_played(job)[:steps], exact=True, save_every=0)
    played = player.play(start, lambda _, state, *__: paused.add(state))
    return log.clocks(paused), played.result.steps


def without_clocks(state: Mapping[Any, Any], clocks: Collection[Path]) -> Mapping[Any, Any]:
    if not clocks:
        return state
    kept = {}
    for key, value in state.items():
        below = [path[1:] for path in clocks if path[0] == plain_key(key)]
        if () not in below:
            kept[key] = without_clocks(value, below) if isinstance(value, Mapping) else value
    return kept


def spoken(path: Path) -> str:
    """As an expression reads it."""
    return str(path[0]) + "".join(f"[{key!r}]" for key in path[1:])


@lru_cache(4096)
def is_time_name(name: Any) -> bool:
    words = _WORDS.findall(name) if isinstance(name, str) else ()
    return any(_TIME_WORD.fullmatch(word.lower()) for word in words)


def _is_time_path(path: Path) -> bool:
    return any(map(is_time_name, path))


def _leaves(value: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, np.ndarray | np.generic) and value.size == 1:
        value = value.item()
    if isinstance(value, str) or (isinstance(value, int | float) and abs(value) < 1e300):
        yield path, value
    elif isinstance(value, Mapping) and len(path) < _DEEPEST:
        for key, item in value.items():
            if path or key != "obs":
                yield from _leaves(item, (*path, plain_key(key)))
