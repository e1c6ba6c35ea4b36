"""What an exploration looks for, and the columns in which its runs report it."""

from __future__ import annotations

import zlib
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

_EXACT = 1 << 24  # A run's values are float32, which holds whole numbers up to this.


class Property(NamedTuple):
    """A named condition: one that must `never` hold, or one that a player must `reach`."""

    kind: Literal["never", "reach"]
    name: str
    expression: str
    counts_time_limit: bool
    """If not, it holds at a time limit only because `done` does."""


class MapColumns(NamedTuple):
    """Where things are in the rows of `Result.values`, for a spec with no target."""

    terminated: int
    position: tuple[int, ...]
    stage: tuple[int, ...]
    prefer: int | None
    holds: tuple[int, ...]
    """For each property, 1 where it holds and otherwise 0."""
    gaps: tuple[int, ...]
    """How far each is from holding."""


def stage_code(value: Any, labels: dict[str, str]) -> float:
    """Any value as a number. One that does not stand for itself is entered in `labels`."""
    if isinstance(value, float | bool) and not getattr(value, "name", "") and abs(value) < _EXACT:
        return float(value)
    code = zlib.crc32((text := _text(value)).encode(errors="replace")) % _EXACT
    labels[str(code)] = text[:80]
    return float(code)


def _text(value: Any) -> str:
    value = value.tolist() if hasattr(value, "tolist") else getattr(value, "name", "") or value
    if isinstance(value, Mapping):
        from breakplay.core.names import plain_key  # Reading a spec does not load NumPy.

        return ", ".join(sorted(f"{plain_key(key)}: {_text(item)}" for key, item in value.items()))
    if isinstance(value, set | frozenset):
        return f"[{', '.join(sorted(map(_text, value)))}]"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_text, value))}]"
    return f"{value:.17g}" if isinstance(value, float) else str(value)
