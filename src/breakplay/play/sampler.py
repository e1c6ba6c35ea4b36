"""A game's state as a fixed row of numbers, for a search to tell states apart."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from enum import Enum
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breakplay.game import State
from breakplay.game.names import item_at, plain_key

MAX_VALUES = 1024
_RUN_VALUES = 1 << 18
_NARROWEST = 160  # Atari's 128 bytes of RAM always fit.
_MAX_PER_ARRAY = 512  # A larger array, such as a picture, is sampled at even intervals.


class Layout(NamedTuple):
    """Which values make up a row: plain numbers by name, and the rest by path and size."""

    numbers: tuple[str, ...] = ()
    others: tuple[tuple[tuple[Any, ...], int], ...] = ()

    @property
    def width(self) -> int:
        return len(self.numbers) + sum(size for _, size in self.others)

    @property
    def names(self) -> list[str]:
        """For each column. An index counts along the flattened array, or along its samples."""
        names = list(self.numbers)
        for (first, *rest), size in self.others:
            name = str(first) + "".join(f"[{key!r}]" for key in rest)
            names += [name] if size == 1 else [f"{name}[{index}]" for index in range(size)]
        return names


def learn_layout(
    states: Iterable[State],
    expected: Iterable[str] = (),
    steps: int = 1,
    without: Collection[tuple[Any, ...]] = (),
) -> Layout:
    """The layout for states like these, with room for the `expected` names that they lack.

    Runs of many `steps` get a narrower one, so that a run's table stays small. The values at
    the paths in `without` are left out.
    """
    sizes: dict[tuple[Any, ...], int] = {}
    for state in states:
        for path, size in _leaves(state, ()):
            if path not in without:
                sizes[path] = max(size, sizes.get(path, 0))
    seen = {path[0] for path in sizes}
    sizes.update({(name,): 0 for name in expected if name not in seen})
    numbers, others, room = [], [], min(MAX_VALUES, max(_NARROWEST, _RUN_VALUES // steps))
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
            # The default text of an object has its address, which names nothing in another run.
            if " object at 0x" not in str(name := plain_key(key)):
                yield from _leaves(item, (*path, name))
    elif isinstance(value, int | float | np.number | np.bool_):
        yield path, 0
    elif size := len(_numbers(value)):
        yield path, size
    elif isinstance(value, list | tuple):
        yield path, 1
        for index, item in enumerate(value[:64]):
            yield from _leaves(item, (*path, index))


def _numbers(value: Any) -> NDArray[Any]:
    if isinstance(value, Enum) and not isinstance(value, int | float):
        value = plain_key(value)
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
    """Collects the rows of one run: `lead` numbers from the caller, and then the layout's."""

    def __init__(self, layout: Layout, steps: int, lead: int) -> None:
        self._names, self._paths = layout
        self._width = lead + len(self._names)
        self._plain: list[Any] = []
        """The rows' plain numbers, end to end."""
        # Faster than a `get` for each name, while they are all there. One name gives no tuple.
        self._pick = itemgetter(*self._names) if len(self._names) > 1 else None
        if self._paths:
            self._others = np.full((steps, layout.width - len(self._names)), np.nan, np.float32)

    def add(self, lead: Sequence[float], state: State) -> None:
        if self._paths:
            self._add_others(self._others[len(self._plain) // self._width], state)
        self._plain += lead
        if self._pick and state.__class__ is dict:  # A subclass may invent what is missing.
            try:
                self._plain += self._pick(state)
                return
            except KeyError:
                self._pick = None
        self._plain += map(state.get, self._names)

    def rows(self) -> NDArray[np.float32]:
        plain = self._plain
        try:  # Several times as fast as numpy's own conversion.
            rows = np.frombuffer(bytearray(struct.pack(f"{len(plain)}f", *plain)), np.float32)
        except (struct.error, TypeError, OverflowError):
            rows = _lenient(plain)
        table = rows.reshape(-1, self._width)
        return np.hstack((table, self._others[: len(table)])) if self._paths else table

    def _add_others(self, row: NDArray[np.float32], state: State) -> None:
        column = 0
        for path, size in self._paths:
            value: Any = state
            try:
                for key in path:
                    try:
                        value = value[key]
                    except KeyError:
                        value = item_at(value, key)
            except (LookupError, TypeError):
                value = None
            if (
                value.__class__ is np.ndarray
                and value.shape == (size,)
                and value.dtype.kind in "biuf"
            ):
                row[column : column + size] = value
            else:
                numbers = _numbers(value)
                if not len(numbers) and isinstance(value, list | tuple):
                    numbers = np.array([len(value)])
                numbers = numbers[:: max(1, len(numbers) // size)][:size]
                row[column : column + len(numbers)] = numbers
            column += size


def _lenient(values: list[Any]) -> NDArray[np.float32]:
    """For when a number went missing, or turned into something else."""
    row = np.empty(len(values), np.float32)
    try:
        row[:] = values
    except (TypeError, ValueError, OverflowError):
        row[:] = [np.append(_numbers(value), np.nan)[0] for value in values]
    return row
