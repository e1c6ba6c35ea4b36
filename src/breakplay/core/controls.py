"""An action space as a flat row of numbers, so that a search needs no case for each space."""

from __future__ import annotations

import copy
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, EnumMeta
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from breakplay.core.names import Named, item_at, names_by_action, plain_key
from breakplay.errors import BreakplayError, GameError

Inputs: TypeAlias = NDArray[np.float64]
"""A sequence: one row for each step, one column for each slot of the `Controls`."""

MAX_SLOTS = 1024
_UNBOUNDED = 1e15  # Games often spell "no bound" as the largest number of the dtype.


@dataclass(frozen=True)
class _Leaf:
    """A Discrete, MultiDiscrete, MultiBinary or Box, and the columns that it takes."""

    kind: str
    first: int
    shape: tuple[int, ...]
    dtype: str
    names: Any

    @property
    def columns(self) -> slice:
        return slice(self.first, self.first + math.prod(self.shape))


_Part: TypeAlias = "_Leaf | tuple[_Part, ...] | dict[Any, _Part]"
_Slot: TypeAlias = tuple[float, float, bool, bool, float, float]
"""The range to search, `choice`, `whole`, and the range that the space allows."""


class Controls:
    """The slots of an action space, each a choice among whole numbers or an analogue value.

    `low` and `high` are inclusive. `choice` marks the slots whose values have no order, and
    `whole` those that take whole numbers only.
    """

    def __init__(self, space: object, names: Any = None) -> None:
        slots: list[_Slot] = []
        self._root = _flatten(space, names, slots)
        if not slots:
            raise GameError("The game's action space is empty.")
        low, high, choice, whole, least, most = zip(*slots, strict=True)
        self._least, self._most = np.array(least, np.float64), np.array(most, np.float64)
        self.low: NDArray[np.float64] = np.array(low, dtype=np.float64)
        self.high: NDArray[np.float64] = np.array(high, dtype=np.float64)
        self.choice: NDArray[np.bool_] = np.array(choice)
        self.whole: NDArray[np.bool_] = np.array(whole)
        self.rest: NDArray[np.float64] = np.zeros(len(slots)).clip(self.low, self.high)
        """The row nearest to all zeros, which in most games is no input."""
        self.width = len(slots)
        self._span = self.high - self.low + self.whole
        self._all_whole = all(whole)
        self.discrete = isinstance(self._root, _Leaf) and self._root.kind == "Discrete"

    def __getstate__(self) -> dict[str, Any]:
        """A copy for another process has plain keys, as that may lack the game's own types."""
        return {**vars(self), "_root": _with_plain_keys(self._root)}

    def sample(self, rng: np.random.Generator, count: int) -> Inputs:
        """`count` uniformly random rows."""
        rows = rng.random((count, self.width)) * self._span + self.low
        return np.floor(rows) if self._all_whole else np.floor(rows, out=rows, where=self.whole)

    def actions(self, inputs: Inputs) -> list[Any]:
        """Each row as the game's own `step` takes it."""
        return _decode(self._root, inputs)

    def action(self, row: Sequence[float]) -> Any:
        """One row as the game's own `step` takes it."""
        return _decode(self._root, np.array([row], np.float64))[0]

    def readable(self, action: Any) -> Any:
        """A copy of an action for expressions, in which each Discrete also equals its name."""
        return _readable(self._root, action)

    def inputs(self, actions: Sequence[Any]) -> Inputs:
        """The rows for a list of actions, as the game takes them or as JSON holds them.

        A named Discrete action may also be given by its name.
        """
        rows = np.zeros((len(actions), self.width))
        for index, (action, row) in enumerate(zip(actions, rows, strict=True)):
            try:
                _encode(self._root, action, row)
                fits = np.all((self._least <= row) & (row <= self._most) & np.isfinite(row))
                fits &= np.all(row[self.whole] % 1 == 0)
            except (TypeError, ValueError, LookupError, OverflowError):
                fits = np.False_
            if not fits:
                raise BreakplayError(
                    f"Action {index + 1}, {action!r:.80}, is not in the game's action space."
                )
        return rows

    def labels(self, inputs: Inputs) -> list[str]:
        """Each row in words, by name where the game has names."""
        return [_label(self._root, row) for row in inputs]


def plain(value: Any) -> Any:
    """An action or a state value as JSON can hold it."""
    if isinstance(value, Enum):
        return plain_key(value)
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Mapping):
        return {_text(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value


def _text(key: Any) -> str:
    return str(plain_key(key))


def _with_plain_keys(part: _Part) -> _Part:
    if isinstance(part, dict):
        return {plain_key(key): _with_plain_keys(item) for key, item in part.items()}
    return tuple(map(_with_plain_keys, part)) if isinstance(part, tuple) else part


def _readable(part: _Part, action: Any) -> Any:
    if isinstance(part, tuple):
        return tuple(map(_readable, part, action))
    if isinstance(part, dict):
        return {key: _readable(item, action[key]) for key, item in part.items()}
    if part.kind == "Discrete":
        return Named.of(action, part.names.get(action), tuple(part.names.values()))
    return copy.copy(action)


def _flatten(space: object, names: Any, slots: list[_Slot]) -> _Part:
    from gymnasium import spaces

    if isinstance(space, spaces.Tuple):
        return tuple(_flatten(part, _name(names, i), slots) for i, part in enumerate(space.spaces))
    if isinstance(space, spaces.Dict):
        if len(set(map(_text, space))) < len(space):
            raise GameError(f"Two keys of the action space read alike: {list(space)!r:.80}.")
        return {key: _flatten(part, _name(names, key), slots) for key, part in space.items()}
    low: Any
    high: Any
    if isinstance(space, spaces.Discrete):
        kind, low, high = "Discrete", int(space.start), int(space.start) + int(space.n) - 1
    elif isinstance(space, spaces.MultiDiscrete):
        kind, low, high = "MultiDiscrete", space.start, space.start + (space.nvec - 1)
    elif isinstance(space, spaces.MultiBinary):
        kind, low, high = "MultiBinary", np.zeros(space.shape), np.ones(space.shape)
    elif isinstance(space, spaces.Box):
        kind, low, high = "Box", space.low, space.high
    else:
        raise GameError(
            f"The action space {space!r:.80} is not supported. Use Gymnasium's Discrete, "
            "MultiDiscrete, MultiBinary or Box, or a Tuple or Dict of those."
        )
    if len(slots) + np.size(low) > MAX_SLOTS:
        raise GameError(f"An action of this game has over {MAX_SLOTS} numbers, which is the limit.")
    dtype = np.dtype(space.dtype)
    if kind == "Discrete":
        names = names_by_action(names, range(low, high + 1))
    else:
        listed = (_name(names, index) for index in range(np.size(low)))
        names = [None if name is None else _text(name) for name in listed]
    leaf = _Leaf(kind, len(slots), np.shape(low), dtype.str, names)
    open_below, open_above = np.ravel(low) < -_UNBOUNDED, np.ravel(high) > _UNBOUNDED
    if isinstance(space, spaces.Box) and dtype.kind in "iu":
        # Gymnasium turns an infinite bound into the dtype's own, which is a real one for a byte.
        limits, wide = np.iinfo(dtype.str), dtype.itemsize >= 4
        if dtype.kind == "i":
            open_below |= np.ravel(~space.bounded_below | (wide & (low <= limits.min + 2)))
        open_above |= np.ravel(~space.bounded_above | (wide & (high >= limits.max - 2)))
    bounds = zip(np.ravel(low).tolist(), np.ravel(high).tolist(), strict=True)
    for (least, most), below, above in zip(bounds, open_below, open_above, strict=True):
        first = min(-1, most - 2) if below else least
        last = max(1, first + 2) if above else most
        slots.append((first, last, kind != "Box", dtype.kind != "f", least, most))
    return leaf


def _name(names: Any, key: Any) -> Any:
    if isinstance(names, EnumMeta):
        return names_by_action(names, range(len(names))).get(key)
    try:
        return None if isinstance(names, str) else item_at(names, key)
    except (TypeError, LookupError):
        return None


def _decode(part: _Part, inputs: Inputs) -> list[Any]:
    if isinstance(part, tuple):
        return list(zip(*(_decode(item, inputs) for item in part), strict=True))
    if isinstance(part, dict):
        columns = (_decode(item, inputs) for item in part.values())
        return [dict(zip(part, row, strict=True)) for row in zip(*columns, strict=True)]
    if part.kind == "Discrete":
        numbers: list[int] = inputs[:, part.first].astype(np.int64).tolist()
        return numbers
    arrays = inputs[:, part.columns].astype(part.dtype).reshape((len(inputs), *part.shape))
    return [arrays[i, ...] for i in range(len(arrays))]


def _encode(part: _Part, action: Any, row: Inputs) -> None:
    if isinstance(part, tuple):
        for item, value in zip(part, action, strict=True):
            _encode(item, value, row)
    elif isinstance(part, dict):
        given = {_text(key): action[key] for key in action}  # JSON has only text for keys.
        if given.keys() != set(map(_text, part)):
            raise KeyError
        for key, item in part.items():
            _encode(item, given[_text(key)], row)
    elif part.kind == "Discrete" and isinstance(action, str):
        row[part.first] = {name.lower(): n for n, name in part.names.items()}[action.lower()]
    else:
        values = np.asarray(action, dtype=np.float64).reshape(part.shape)
        if np.dtype(part.dtype).kind == "f":
            values = values.astype(part.dtype)  # 0.1 and the float32 bound 0.1 are one value.
        row[part.columns] = values.ravel()


def _label(part: _Part, row: Inputs) -> str:
    if isinstance(part, tuple):
        return ", ".join(_label(item, row) for item in part)
    if isinstance(part, dict):
        return ", ".join(f"{_text(key)}={_label(item, row)}" for key, item in part.items())
    values = row[part.columns].tolist()
    if part.kind == "Discrete":
        return str(part.names.get(int(values[0]), int(values[0])))
    names = part.names
    if part.kind == "MultiBinary":
        held = [str(names[i] or f"button {i}") for i, value in enumerate(values) if value]
        return "+".join(held) or "none"
    words = []
    for name, value in zip(names, values, strict=True):
        number = f"{value:.0f}" if value % 1 == 0 else f"{value:.3g}"
        words.append(f"{name}={number}" if name else number)
    return words[0] if len(words) == 1 else f"({', '.join(words)})"
