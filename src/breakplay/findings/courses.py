"""Tell exploits apart by how their runs went, when the spec has no `kinds`."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from breakplay.search import Result

Numbers = NDArray[np.float64]

ASPECTS = ("at the hit", "at its lowest", "at its highest", "on average")

_ENDING_SHARE, _PATH_SHARE = 0.1, 0.2  # Of a value's range: a smaller gap is no difference.
_ONE_IN = 16  # Among many values, a few always differ.
_MOST_IDS = 64
_MISSING = -1e30
_MOST_ROWS, _FIRST_ROWS, _BLOCK = 500, 200, 16


class Yardstick:
    """How much each value must differ to count, learnt from random play."""

    def __init__(self, names: Sequence[str | None], survey: Sequence[Result]) -> None:
        self.names = names
        runs = _before_hits(survey) or [np.zeros((1, len(names)))]
        self._ordinary = np.concatenate(runs)
        self._low, self._high = _span(self._ordinary)
        self.still = self._low >= self._high
        self._least_jump, self._jump = _jumps(runs)
        self._ignored = _clocks(runs) | np.array([name is None for name in names])

    def learn(self, hits: Sequence[Result]) -> None:
        """Some values never move in random play."""
        if runs := _before_hits(hits):
            jumps = np.where(self._jump > 0, (self._least_jump, self._jump), _jumps(runs))
            self._least_jump, self._jump = jumps

    def widen(self, courses: Numbers) -> None:
        low, high = _span(courses.reshape(-1, len(self.names)))
        self._low, self._high = np.minimum(self._low, low), np.maximum(self._high, high)

    @property
    def range(self) -> Numbers:
        """Zero for a value that tells nothing: a constant, or a clock."""
        return np.where(self._ignored, 0.0, np.maximum(self._high - self._low, 0.0))

    def slack(self, share: float) -> Numbers:
        """A share of the range, or more than a step can change, which leaves out flags.

        A value that leaps about, such as an id or an echo of the input, gets its whole range.
        """
        scale = self.range
        return np.where(self._leaps, scale, np.maximum(share * scale, 1.5 * self._jump))

    @property
    def _leaps(self) -> NDArray[np.bool_]:
        return np.asarray(self._jump > np.maximum(1.5 * self._least_jump, 0.2 * self.range))

    def is_final_id(self, column: int, values: Numbers, is_text: bool) -> bool:
        """Whether the last of a run's `values` looks like a name that only a hit shows."""
        seen = np.union1d(self._ordinary[:, column], values[:-1])
        if values[-1] in seen or len(seen) > _MOST_IDS:
            return False
        apart = abs(seen - values[-1]).min() > 2 * self._jump[column]
        return bool(is_text or self._leaps[column] or apart)


@dataclass
class Box:
    low: Numbers
    high: Numbers

    def gaps(self, low: Numbers, high: Numbers) -> Numbers:
        return np.maximum(np.maximum(self.low - high, low - self.high), 0.0)

    def holds(self, point: Numbers, slack: Numbers, scale: Numbers) -> bool:
        telling = (scale > 0) & (self.high - self.low < 0.5 * scale) & (slack < scale)
        beyond = (scale > 0) & (self.gaps(point, point) > slack)
        differing, told = (np.atleast_2d(flags).any(axis=0).sum() for flags in (beyond, telling))
        return bool(differing <= told // _ONE_IN)

    def include(self, other: Box) -> None:
        self.low, self.high = np.minimum(self.low, other.low), np.maximum(self.high, other.high)


class Course:
    """How the hits of one sequence went, and the endings that are linked to theirs."""

    def __init__(self, yardstick: Yardstick, hits: Sequence[Result]) -> None:
        self._yardstick = yardstick
        courses = np.array([_summary(hit) for hit in hits])
        yardstick.widen(courses)
        yardstick.learn(hits[:10])
        # A few runs may have strayed into another exploit.
        low, self.usual, high = np.quantile(courses, (0.1, 0.5, 0.9), axis=0, method="nearest")
        self.arrivals = self.runs = 0
        """Of the search's runs since it was found, while only endings counted."""
        self.own, self.path = Box(low, high), Box(low, high)
        self._endings = Box(low[0], high[0])
        common = Counter(item for hit in hits for item in hit.final.items())
        self.final = {name: value for (name, value), n in common.items() if n >= 0.8 * len(hits)}
        self.marks = {
            name: value for name, value in self.final.items() if self._is_mark(name, hits[0])
        }
        """Values that the game sets only when it happens, such as the name of an exit."""

    def ends_alike(self, hit: Result) -> bool:
        """If so, it joins the endings: a wide door is one exit, wherever it is crossed."""
        yardstick, ending = self._yardstick, _table(hit)[-1]
        if any(hit.final.get(name) != value for name, value in self.marks.items()):
            return False
        yardstick.widen(ending)
        slack = yardstick.slack(_ENDING_SHARE)
        if not self._endings.holds(ending, slack, yardstick.range):
            return False
        near = np.where(self._endings.gaps(ending, ending) <= slack, ending, self._endings.low)
        self._endings.include(Box(near, near))
        return True

    def goes_alike(self, hit: Result, flags_count: bool) -> bool:
        scale = np.broadcast_to(self._yardstick.range, self.usual.shape)
        slack = _PATH_SHARE * scale if flags_count else self._yardstick.slack(_PATH_SHARE)
        return self.path.holds(_summary(hit), slack, scale)

    def include(self, other: Course) -> None:
        self.path.include(other.path)
        self._endings.include(other._endings)

    def apart_from(self, others: Sequence[Course]) -> Iterator[tuple[str, int, Any, list[Any]]]:
        """(name, aspect, its value, the others' values), until it is told from each other."""
        scale, names = self._yardstick.range, self._yardstick.names
        left = list(others)
        for name, value in self.marks.items():
            if unlike := [o for o in left if o.final.get(name, value) != value]:
                yield name, 0, value, [other.final[name] for other in unlike]
                left = [other for other in left if other not in unlike]
        while left:
            gaps = np.array([self.own.gaps(other.own.low, other.own.high) for other in left])
            shares = np.minimum(gaps / np.where(scale > 0, scale, np.inf), 1.0)
            # A difference at the hit is the easiest to check, and the spec's own names come first.
            worth = np.sqrt(shares).sum(axis=0) * np.array([1.2, 1, 1, 0.9])[:, None]
            worth *= np.linspace(1.1, 1, len(names)) * [1 - 0.6 * ("[" in str(n)) for n in names]
            worth *= np.where(self._yardstick.slack(_PATH_SHARE) < scale, 1, 0.6)  # Ids and flags.
            aspect, column = np.unravel_index(worth.argmax(), worth.shape)
            unlike = [o for o, s in zip(left, shares, strict=True) if s[aspect, column] > 0]
            if not unlike:
                return
            values = [course._value(int(aspect), int(column)) for course in (self, *unlike)]
            yield str(names[column]), int(aspect), values[0], values[1:]
            left = [other for other in left if other not in unlike]

    def _value(self, aspect: int, column: int) -> Any:
        final = self.final.get(str(self._yardstick.names[column]))
        if aspect == 0 and isinstance(final, str | bool):
            return final
        value = float(self.usual[aspect, column])
        return None if value == _MISSING else value

    def _is_mark(self, name: str, hit: Result) -> bool:
        if name not in self._yardstick.names:
            return True
        column = self._yardstick.names.index(name)
        values, is_text = _table(hit)[:, column], isinstance(self.final[name], str)
        if self._yardstick.still[column]:
            return is_text or len(set(values[:-1].tolist())) <= 1
        return self._yardstick.is_final_id(column, values, is_text)


def thinned(run: Result) -> Result:
    """With a bounded sample of a long run's values: its start, its end and blocks between."""
    values = run.values
    if values is None or len(values) <= _MOST_ROWS:
        return run
    steps = np.arange(len(values))
    stride = _BLOCK * -(-len(values) // (_MOST_ROWS - _FIRST_ROWS - 2 * _BLOCK))
    kept = (steps < _FIRST_ROWS) | (steps % stride < _BLOCK) | (steps >= len(values) - _BLOCK)
    return run._replace(values=values[kept])


def _table(run: Result) -> Numbers:
    sample = thinned(run).values
    assert sample is not None
    values = sample.astype(np.float64)
    return np.where(np.abs(values) < -_MISSING, values, _MISSING)


def _summary(run: Result) -> Numbers:
    """A row for each of `ASPECTS`."""
    table = _table(run)
    known = np.where(table == _MISSING, np.nan, table)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        mean = np.nanmean(known[:-1] if len(known) > 1 else known, 0)  # Without the last reward.
        rows = [table[-1], np.nanmin(known, 0), np.nanmax(known, 0), mean]
    return np.nan_to_num(rows, nan=_MISSING)


def _span(rows: Numbers) -> tuple[Numbers, Numbers]:
    return rows.min(axis=0, initial=np.inf, where=rows != _MISSING), rows.max(axis=0)


def _before_hits(results: Sequence[Result]) -> list[Numbers]:
    """Without the step of a hit, so that a value that only marks the hit counts as still."""
    return [_table(run)[: -1 if run.hit else None] for run in results if run.steps > run.hit]


def _jumps(runs: Sequence[Numbers]) -> Numbers:
    """Two rows: the least and the usual change of each value in a step that changes it."""
    columns = np.abs(np.concatenate([np.diff(run, axis=0) for run in runs])).T
    moves = [column[(column > 0) & (column < -_MISSING / 2)] for column in columns]
    return np.array([np.quantile(move, (0, 0.75)) if len(move) else (0, 0) for move in moves]).T


def _clocks(runs: Sequence[Numbers]) -> NDArray[np.bool_]:
    """The values that move, but alike in every run."""
    runs = [run[:_FIRST_ROWS] for run in runs]
    longest = max(runs, key=len)
    alike = np.all([(run == longest[: len(run)]).all(axis=0) for run in runs], axis=0)
    clocks: NDArray[np.bool_] = alike & (longest != longest[0]).any(axis=0) & (len(runs) > 1)
    return clocks
