"""What compiled expressions call: total arithmetic, in which NaN stands for "missing".

All numbers are floats, so no operation grows without bound and bytes from a game never wrap.
A value of the wrong type raises TypeError with a message for the user.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any

import numpy as np

from breakplay.core.names import Named, item_at, readable_enum

NAN = math.nan
MAX_ITEMS = 100_000
FAR = 1e9
"""The distance of a comparison that has a missing side."""

_LISTS = (list, tuple, np.ndarray, set, frozenset)


def load(value: Any) -> Any:
    """A game's value as expressions hold it."""
    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and value.ndim == 0):
        value = value.item()
    if value is None:
        return NAN
    if isinstance(value, Enum):
        return readable_enum(value)
    if isinstance(value, bytes | bytearray):
        return np.frombuffer(bytes(value), dtype=np.uint8)
    if isinstance(value, int | float) and not isinstance(value, bool | Named):
        try:
            return float(value)
        except OverflowError:
            return math.inf if value > 0 else -math.inf
    return value


def number(value: Any) -> float:
    if isinstance(value, np.ndarray) and value.size == 1:
        value = value.item()
    if isinstance(value, int | float):
        return float(value)
    hint = " Pick one item, as in obs[0]." if isinstance(value, (*_LISTS, Mapping)) else ""
    raise TypeError(f"expected a number, but got {_brief(value)}.{hint}")


def truth(value: Any) -> bool | float:
    """True, False or missing."""
    if isinstance(value, str | list | tuple | set | frozenset | Mapping):
        return bool(value)
    value = number(value)
    return bool(value) if value == value else NAN


def keep(value: Any, depth: int = 0) -> Any:
    """A copy that is safe to hold on to: games change their lists and arrays in place."""
    if depth > 8:
        raise TypeError("a value is nested over 8 levels deep. Pick a part of it.")
    if value.__class__ is bool or value.__class__ is str:
        return value
    if isinstance(value, Enum):
        return readable_enum(value)
    if isinstance(value, Mapping):
        return {key: keep(item, depth + 1) for key, item in _bounded(value).items()}
    if isinstance(value, np.ndarray):
        return _bounded(value).copy()
    if isinstance(value, set):
        return frozenset(_bounded(value))
    if isinstance(value, list | tuple):
        return tuple(keep(item, depth + 1) for item in _bounded(value))
    return value


def flat(*items: Any) -> tuple[Any, ...]:
    """A list literal. Lists of lists could double in size with each [watch] name."""
    for item in items:
        if isinstance(item, tuple) and any(isinstance(inner, _LISTS) for inner in item):
            raise TypeError("lists may be nested two deep at most. Use a flat list.")
    return items


def index(value: Any, key: Any) -> Any:
    if _missing(value):
        return NAN
    if not isinstance(value, list | tuple | np.ndarray | str | Mapping):
        raise TypeError(f"{_brief(value)} has no items. Remove the [...].")
    try:
        if isinstance(value, Mapping):
            if not isinstance(key, str | float | bool | tuple):
                raise TypeError(f"a key must be text or a number, not {_brief(key)}.")
            return load(item_at(value, key if key in value else getattr(key, "name", key)))
        if not isinstance(key, tuple):
            return load(value[_position(key)])
        if isinstance(value, np.ndarray):
            return load(value[tuple(map(_position, key))])
    except (LookupError, ValueError, OverflowError):
        return NAN
    for part in key:
        value = index(value, part)
    return value


def _position(key: Any) -> int | slice:
    if isinstance(key, slice):
        ends = (key.start, key.stop, key.step)
        return slice(*(None if end is None else int(number(end)) for end in ends))
    return int(number(key))


def compare(symbol: str, left: Any, right: Any) -> bool | float:
    """The general case; compiled code compares two floats itself."""
    if _missing(left) or _missing(right):
        return NAN
    if symbol in ("in", "not in"):
        if isinstance(right, str) and isinstance(left, str):
            inside = left in _bounded(right)
        else:
            inside = any(_equal(left, item) for item in _items(right))
        return inside == (symbol == "in")
    if symbol in ("==", "!="):
        return _equal(left, right) == (symbol == "==")
    if not (isinstance(left, str) and isinstance(right, str)):
        left, right = number(left), number(right)
    return bool(_ORDER[symbol](left, right))


_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def _equal(left: Any, right: Any) -> bool:
    if isinstance(left, np.ndarray) or isinstance(right, np.ndarray):
        if isinstance(left, _LISTS) and isinstance(right, _LISTS):
            return bool(np.array_equal(_bounded(left), _bounded(right)))
        return number(left) == number(right)
    if isinstance(left, Mapping) and isinstance(right, Mapping):
        return left.keys() == right.keys() and all(_equal(left[k], right[k]) for k in left)
    left, right = keep(left), keep(right)
    try:
        return bool(left == right)
    except ValueError:  # Lists that hold arrays, as a Tuple observation does.
        return len(left) == len(right) and all(map(_equal, map(load, left), map(load, right)))


def _missing(value: Any) -> bool:
    return isinstance(value, float) and value != value


def _bounded(value: Any) -> Any:
    size = value.size if isinstance(value, np.ndarray) else len(value)
    if size > MAX_ITEMS:
        raise TypeError(f"a value has {size:,} items; the limit is {MAX_ITEMS:,}. Take a slice.")
    return value


def _items(value: Any) -> list[Any]:
    if not isinstance(value, (*_LISTS, Mapping)):
        raise TypeError(f"expected a list, but got {_brief(value)}.")
    _bounded(value)
    if isinstance(value, np.ndarray):
        items: list[Any] = value.ravel().tolist()
        return list(map(load, items)) if value.dtype.hasobject else items
    return list(map(load, value))


def _brief(value: Any) -> str:
    if isinstance(value, str):
        return f"the text {value!r:.40}"
    if isinstance(value, _LISTS):
        return f"a list of {len(value)}"
    if isinstance(value, Mapping):
        return f"a dict with the keys {', '.join(map(str, value)):.100}"
    return f"the number {value:g}" if isinstance(value, float) else f"a {type(value).__name__}"


def divide(left: float, right: float) -> float:
    if right:
        return left / right
    return math.copysign(math.inf, left) if left and left == left else NAN


def power(left: float, right: float) -> float:
    if left != left or right != right:
        return NAN
    try:
        return math.pow(left, right)
    except OverflowError:
        return -math.inf if left < 0 and right % 2 else math.inf
    except ValueError:
        return NAN if left else math.inf


def _bits(operation: Callable[[int, int], int], shift: bool = False) -> Callable[..., float]:
    def apply(left: float, right: float) -> float:
        fits = abs(left) <= 2**63 and (0 <= right <= 63 if shift else abs(right) <= 2**63)
        return float(operation(int(left), int(right))) if fits else NAN

    return apply


def _whole(rounding: Callable[[float], int]) -> Callable[[float], float]:
    return lambda value: float(rounding(value)) if math.isfinite(value) else value


def _round(value: float, digits: float = 0.0) -> float:
    return round(value, int(digits)) if abs(digits) <= 20 else NAN


def _over(reduce: Callable[[list[float]], float], empty: float) -> Callable[..., float]:
    """A function of several numbers, or of one list of them."""

    def apply(*values: Any) -> float:
        if len(values) == 1 and not isinstance(values[0], float | bool):
            values = tuple(_items(values[0]))
        numbers = [number(value) for value in values]
        if any(value != value for value in numbers):
            return NAN
        return reduce(numbers) if numbers else empty

    return apply


def _quantifier(decisive: bool) -> Callable[[Any], bool | float]:
    def apply(value: Any) -> bool | float:
        truths = [NAN] if _missing(value) else [truth(item) for item in _items(value)]
        if decisive in truths:
            return decisive
        return NAN if any(item != item for item in truths) else not decisive

    return apply


def _length(value: Any) -> float:
    if _missing(value):
        return NAN
    return float(len(value if isinstance(value, (str, *_LISTS, Mapping)) else _items(value)))


ON_NUMBERS: dict[str, Callable[..., Any]] = {
    "Div": divide,
    "FloorDiv": lambda left, right: left // right if right else divide(left, right),
    "Mod": lambda left, right: left % right if right else NAN,
    "Pow": power,
    "BitAnd": _bits(operator.and_),
    "BitOr": _bits(operator.or_),
    "BitXor": _bits(operator.xor),
    "LShift": _bits(operator.lshift, shift=True),
    "RShift": _bits(operator.rshift, shift=True),
    "abs": abs,
    "sqrt": lambda value: math.sqrt(value) if value >= 0 else NAN,
    "floor": _whole(math.floor),
    "ceil": _whole(math.ceil),
    "int": _whole(math.trunc),
    "float": float,
    "round": _round,
}
ON_VALUES: dict[str, Callable[..., Any]] = {
    "min": _over(min, NAN),
    "max": _over(max, NAN),
    "sum": _over(sum, 0.0),
    "hypot": _over(lambda sides: math.sqrt(sum(side * side for side in sides)), 0.0),
    "len": _length,
    "any": _quantifier(True),
    "all": _quantifier(False),
    "bool": truth,
    "missing": _missing,
}
