"""A game's values in a form that can be kept, compared exactly, and quoted."""

from __future__ import annotations

import zlib
from collections.abc import Mapping
from enum import Enum
from typing import Any

import numpy as np

_MOST_ITEMS = 256  # A larger array, such as a picture, is kept as its checksum.
_DEEPEST = 8


def frozen(value: Any, depth: int = _DEEPEST) -> Any:
    """A copy made of numbers, text, lists and dicts. Equal values get equal `repr`s.

    Neither the order of a set or dict nor an object's address is part of a game's behaviour.
    """
    if isinstance(value, np.ndarray) and value.size > _MOST_ITEMS and not value.dtype.hasobject:
        return f"<array {'x'.join(map(str, value.shape))} #{zlib.crc32(value.tobytes()):08x}>"
    if isinstance(value, np.ndarray | np.generic):
        kind, value = value.dtype.kind, value.tolist()
        if kind in "biuf" and not isinstance(value, np.generic):
            return value
    if isinstance(value, Enum):
        return str(value.name)
    for plain in (bool, int, float, str):
        if isinstance(value, plain):
            return plain(value)  # A subclass may exist only in the game's process.
    if isinstance(value, bytes | bytearray):
        return frozen(np.frombuffer(value, np.uint8))
    if depth and isinstance(value, Mapping):
        items = {_key(key): frozen(item, depth - 1) for key, item in value.items()}
        return {key: items[key] for key in sorted(items, key=repr)}
    if depth and isinstance(value, list | tuple | set | frozenset):
        parts = [frozen(item, depth - 1) for item in value]
        return parts if isinstance(value, list | tuple) else sorted(parts, key=repr)
    return None if value is None else f"<{type(value).__name__}>"


def _key(key: Any) -> Any:
    key = frozen(key, 2)
    return repr(key) if isinstance(key, list | dict) else key


def contrast(name: str, first: Any, second: Any) -> str:
    """Two frozen values that differ, narrowed down: "obs[2] is 0.5 against 0.75"."""
    keys: Any = ()
    if isinstance(first, list) and isinstance(second, list) and len(first) == len(second):
        keys = range(len(first))
    elif isinstance(first, dict) and isinstance(second, dict) and first.keys() == second.keys():
        keys = first
    for key in keys:
        if repr(first[key]) != repr(second[key]):
            return contrast(f"{name}[{key!r:.40}]", first[key], second[key])
    return f"{name} is {brief(first)} against {brief(second)}"


def brief(value: Any) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        value = int(value)
    text = "missing" if value is None else repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def quoted(name: object) -> str:
    """A name from a game, short and on one line."""
    return (
        name if isinstance(name, str) and name.isidentifier() and len(name) <= 60 else brief(name)
    )
