"""A run with every value at every step, and the place where two such runs part.

A finding's trace is a stored fingerprint, which must overlook the last bits of a float and may
overlook a change. A check compares runs on one machine, exactly, and quotes what it saw.
"""

from __future__ import annotations

import zlib
from array import array
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from breakplay.checks.values import contrast, frozen, quoted
from breakplay.play.trace import Difference

REWARD, ACTION = "\0the reward", "\0the action played"
"""Columns beside the game's own values, under names that no game uses."""

_ABSENT = -1.7e308
_MOST_NAMES = 1000
_QUOTED_CHARACTERS = 2_000_000


@dataclass
class Take:
    """Filled by `add`, one step at a time from step `first`."""

    first: int = 0
    rows: int = 0
    columns: dict[str, array[float]] = field(default_factory=dict)
    """For each value, the number itself or a checksum of whatever else it is."""
    others: dict[str, dict[int, Any]] = field(default_factory=dict)
    """What those checksums stand for, while there is room."""
    _room: int = _QUOTED_CHARACTERS

    @property
    def last(self) -> int:
        return self.first + self.rows - 1

    @property
    def names(self) -> list[str]:
        """Of the game's own values."""
        return [name for name in self.columns if name not in (REWARD, ACTION)]

    def add(self, values: Mapping[Any, Any]) -> None:
        for key, value in values.items():
            name = str(key)
            if name not in self.columns and len(self.columns) < _MOST_NAMES:
                self.columns[name] = array("d", [_ABSENT]) * self.rows
            if name in self.columns and len(self.columns[name]) == self.rows:
                self.columns[name].append(self._mark(name, frozen(value)))
        self.rows += 1
        for column in self.columns.values():
            if len(column) < self.rows:
                column.append(_ABSENT)

    def _mark(self, name: str, value: Any) -> float:
        if value.__class__ is float or (value.__class__ is int and abs(value) <= 2**53):
            return float(value)
        text = repr(value)
        mark = zlib.crc32(text.encode(errors="backslashreplace"))
        known = self.others.setdefault(name, {})
        if mark not in known and len(text) < self._room:
            self._room -= len(text) + 20
            known[mark] = value
        return mark

    def value(self, name: str, step: int) -> Any:
        """None where the game did not report it."""
        mark = self.marks(name, step, step)[0].item()
        if mark == _ABSENT:
            return None
        # A checksum that has lost its value reads as a number, which at least tells runs apart.
        return self.others.get(name, {}).get(mark, mark)

    def values(self, name: str) -> list[Any]:
        """The different values that it took, of those that were kept."""
        if name in self.others:
            return list(self.others[name].values())
        return [mark for mark in set(self.columns.get(name, ())) if mark != _ABSENT]

    def marks(self, name: str, start: int, last: int) -> np.ndarray[Any, Any]:
        if name not in self.columns:
            return np.full(last - start + 1, _ABSENT)
        return np.frombuffer(self.columns[name])[start - self.first : last - self.first + 1]


@dataclass(frozen=True)
class Parting:
    """Where two runs first differ."""

    at: Difference
    seen: str
    """In words, with the values."""
    everywhere: frozenset[str]
    """All values that differ at some step. It has `ACTION` if the runs differ in length."""

    def __str__(self) -> str:
        return f"at step {self.at.step}, {self.seen}"


def parting(one: Take, other: Take, but: Collection[str] = ()) -> Parting | None:
    """Over the steps that both can have: a restored run starts later. `but` is left out."""
    start, last = max(one.first, other.first), min(one.last, other.last)
    steps = {}
    for name in dict.fromkeys([*one.columns, *other.columns]) if start <= last else ():
        a, b = one.marks(name, start, last), other.marks(name, start, last)
        if name not in but and (apart := (a != b) & ((a == a) | (b == b))).any():
            steps[name] = start + int(apart.argmax())
    everywhere = frozenset([*steps, *[ACTION] * (one.last != other.last)])
    if steps:
        step = min(steps.values())
        names = [name for name in steps if steps[name] == step]
        seen = contrast(_spoken(names[0]), one.value(names[0], step), other.value(names[0], step))
        if more := [_spoken(name) for name in names[1:]]:
            seen += f" (also: {', '.join(more[:5])}{', ...' * (len(more) > 5)})"
        return Parting(Difference(step, names), seen, everywhere)
    if everywhere:
        return Parting(Difference(last, []), "one run is done and the other goes on", everywhere)
    return None


def _spoken(name: str) -> str:
    return name[1:] if name in (REWARD, ACTION) else quoted(name)
