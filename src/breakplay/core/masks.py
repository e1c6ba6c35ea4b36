"""Action masks, in the forms of Gymnasium, sb3-contrib and PettingZoo, as legal values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from breakplay.core.controls import Controls
from breakplay.errors import GameError

Legal: TypeAlias = list[Sequence[int] | None]
"""For each slot of the `Controls`, the values that it may take now, or None for any."""

MASK_KEYS = ("action_mask", "action_masks")


def mask_in(values: Any) -> Any:
    """The mask in an info or an observation, or None."""
    if values.__class__ is dict or isinstance(values, Mapping):
        mask = values.get("action_mask")
        return values.get("action_masks") if mask is None else mask
    return None


def read_mask(space: Any, mask: Any) -> Legal:
    """Raises `GameError` if the mask does not fit the space."""
    try:
        return _read(space, mask)
    except (TypeError, ValueError, LookupError):
        raise GameError(
            f"the action mask {mask!r:.80} does not fit the action space {space!r:.80}. It needs a "
            "flag for each value of each choice. To play without it, set masks = false in [game]."
        ) from None


def _read(space: Any, mask: Any) -> Legal:
    from gymnasium import spaces

    if mask is None:
        return [None] * len(_choices(space))
    if isinstance(space, spaces.Discrete):
        return [_allowed(int(space.start), int(space.n), mask)]
    if isinstance(space, spaces.Dict) and isinstance(mask, Mapping):
        if not mask.keys() <= space.keys():
            raise KeyError
        return [slot for key, part in space.items() for slot in _read(part, mask.get(key))]
    if isinstance(space, spaces.Tuple | spaces.Dict) and _in_parts(mask):
        pairs = zip(_parts(space), mask, strict=True)
        return [slot for part, own in pairs for slot in _read(part, own)]
    flags, choices = _flat(mask), _choices(space)
    if isinstance(space, spaces.MultiBinary) and len(flags) == len(choices):
        if flags.dtype.kind == "b":  # Whether each button may be pressed.
            return [None if flag else [0] for flag in flags]
        return [{0: [0], 1: [1], 2: None}[flag] for flag in flags.tolist()]  # As in `sample`.
    counts = [count for _, count in choices]
    if len(flags) != sum(counts):
        # A row for each choice, padded to the longest.
        rows = np.asarray(mask).reshape(len(counts), max(counts))
        flags = np.concatenate([row[:count] for row, count in zip(rows, counts, strict=True)])
    pieces = zip(choices, np.split(flags, np.cumsum(counts)[:-1]), strict=True)
    return [_allowed(start, count, own) if count else None for (start, count), own in pieces]


def _allowed(start: int, count: int, mask: Any) -> list[int]:
    flags = np.asarray(mask)
    if flags.size != count or flags.dtype.kind not in "biuf":
        raise ValueError
    found = flags.ravel().nonzero()[0]
    return list((found + start if start else found).tolist())


def _in_parts(mask: Any) -> bool:
    if isinstance(mask, np.ndarray):
        return False
    return any(part is None or not np.isscalar(part) for part in mask)


def _flat(mask: Any) -> np.ndarray[Any, Any]:
    if isinstance(mask, list | tuple) and _in_parts(mask):
        return np.concatenate([_flat(part) for part in mask])
    return np.asarray(mask).ravel()


def _parts(space: Any) -> list[Any]:
    return list(space.spaces.values() if isinstance(space.spaces, Mapping) else space.spaces)


def _choices(space: Any) -> list[tuple[int, int]]:
    """For each slot, its first value and its number of values; 0 for an analogue one."""
    from gymnasium import spaces

    if isinstance(space, spaces.Tuple | spaces.Dict):
        return [choice for part in _parts(space) for choice in _choices(part)]
    if isinstance(space, spaces.Discrete):
        return [(int(space.start), int(space.n))]
    if isinstance(space, spaces.MultiDiscrete):
        return list(zip(space.start.ravel().tolist(), space.nvec.ravel().tolist(), strict=True))
    return [(0, 2 * isinstance(space, spaces.MultiBinary))] * int(np.prod(space.shape))


def both(one: Legal, other: Legal) -> Legal:
    """What two masks allow together."""
    return [
        a if b is None or a == b else b if a is None else sorted({*a} & {*b})
        for a, b in zip(one, other, strict=True)
    ]


def is_blocked(legal: Legal) -> bool:
    """Whether nothing can be played: some choice is masked, and no masked one has a value."""
    sizes = [len(values) for values in legal if values is not None]
    return bool(sizes) and not any(sizes)


def legal_now(game: Any) -> Legal | None:
    """What a game allows now, if it says."""
    if callable(ask := getattr(game, "legal_actions", None)):
        return None if (actions := ask()) is None else [list(actions)]
    return ask() if callable(ask := getattr(game, "legal_values", None)) else None


def chosen(controls: Controls, legal: Legal, indices: Sequence[float]) -> list[float]:
    """The row that a row of indices plays. A choice with no legal value takes its first one."""
    return [
        index if values is None else values[int(index - low) % len(values)] if len(values) else low
        for index, low, values in zip(indices, controls.low.tolist(), legal, strict=True)
    ]
