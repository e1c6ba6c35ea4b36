"""A game's state as a fixed row of numbers, for a search to tell states apart."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breakplay.game import State

MAX_VALUES = 1024
_MAX_PER_ARRAY = 512  # A larger array, such as a picture, is sampled at even intervals.


class Layout(NamedTuple):
    """Which values make up a row: plain numbers by name, and the rest by path and size."""

    numbers: tuple[str, ...] = ()
    others: tuple[tuple[tuple[Any, ...], int], ...] = ()

    @property
    def width(self) -> int:
        return len(self.numbers) + sum(size for _, size in self.others)


def learn_layout(states: Iterable[State], expected: Iterable[str] = ()) -> Layout:
    """The layout for states like these, with room for the `expected` names that they lack."""
    sizes: dict[tuple[Any, ...], int] = {}
    for state in states:
        for path, size in _leaves(state, ()):
            sizes[path] = max(size, sizes.get(path, 0))
    seen = {path[0] for path in sizes}
    sizes.update({(name,): 0 for name in expected if name not in seen})
    numbers, others, room = [], [], MAX_VALUES
    for path, size in sorted(sizes.items(), key=lambda item: (item[1], str(item[0]))):
        taken = min(max(size, 1), _MAX_PER_ARRAY, room)
        room -= taken
        if taken and size == 0 and len(path) == 1:
            numbers.append(path[0])
        elif taken:
            others.append((path, taken))
    return Layout(tuple(numbers), tuple(others))


def _leaves(value: Any, path: tuple[Any, ...]) -> Iterator[tuple[tuple[Any, ...], int]]:
    """Paths with their sizes; 0 for a plain number."""
    if len(path) > 4:
        return
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _leaves(item, (*path, key))
    elif isinstance(value, int | float | np.number | np.bool_):
        yield path, 0
    elif size := len(_numbers(value)):
        yield path, size
    elif isinstance(value, list | tuple):
        yield path, 1
        for index, item in enumerate(value[:64]):
            yield from _leaves(item, (*path, index))


def _numbers(value: Any) -> NDArray[Any]:
    if isinstance(value, str):
        return np.array([zlib.crc32(value.encode(errors="replace")) % 1009])
    if isinstance(value, set | frozenset):
        return np.array([len(value)])
    try:
        array = np.asarray(value)
    except ValueError:
        return np.empty(0)
    return array.ravel() if array.dtype.kind in "biuf" else np.empty(0)


class Sampler:
    """Collects the rows of one run."""

    def __init__(self, layout: Layout, steps: int) -> None:
        self._layout = layout
        self._plain: list[list[Any]] = []
        self._rows = np.full((steps, layout.width), np.nan, dtype=np.float32)

    def add(self, state: State) -> None:
        row, column = len(self._plain), len(self._layout.numbers)
        self._plain.append(list(map(state.get, self._layout.numbers)))
        for path, size in self._layout.others:
            value: Any = state
            try:
                for key in path:
                    value = value[key]
            except (LookupError, TypeError):
                value = None
            if (
                value.__class__ is np.ndarray
                and value.shape == (size,)
                and value.dtype.kind in "biuf"
            ):
                self._rows[row, column : column + size] = value
            else:
                numbers = _numbers(value)
                if not len(numbers) and isinstance(value, list | tuple):
                    numbers = np.array([len(value)])
                numbers = numbers[:: max(1, len(numbers) // size)][:size]
                self._rows[row, column : column + len(numbers)] = numbers
            column += size

    def rows(self) -> NDArray[np.float32]:
        rows, width = self._rows[: len(self._plain)], len(self._layout.numbers)
        try:
            rows[:, :width] = self._plain
        except (TypeError, ValueError, OverflowError):  # A number turned into something else.
            for row, values in zip(rows, self._plain, strict=True):
                row[:width] = [np.append(_numbers(value), np.nan)[0] for value in values]
        return rows
