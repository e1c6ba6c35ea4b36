"""Seeds for games. No two purposes ever share one, so that a proof never reuses search's luck."""

from __future__ import annotations

import hashlib
from itertools import count
from typing import Literal

Purpose = Literal["world", "search", "confirm", "report", "replay", "shrink", "fault"]

# All seeds fit 31 bits, which every engine takes. Each purpose has a range of its own.
_BITS = 28
_MASK = (1 << _BITS) - 1
_RANGES: dict[Purpose, int] = {
    "world": 1,
    "search": 2,
    "confirm": 3,
    "report": 4,
    "replay": 5,
    "shrink": 6,
    "fault": 7,
}


def child_seed(seed: int, number: int) -> int:
    """A hunt's seed for each of its epochs. The first has the hunt's own."""
    digest = hashlib.sha256(f"{seed} epoch {number}".encode()).digest()
    return int.from_bytes(digest[:7]) if number else seed


class Seeds:
    """A shuffled range: 268 million seeds without a repeat, and without a pattern."""

    def __init__(self, seed: int, purpose: Purpose) -> None:
        digest = hashlib.sha256(f"{seed} {purpose}".encode()).digest()
        self._key = int.from_bytes(digest[:4])
        self._base = _RANGES[purpose] << _BITS
        self._counter = count()

    def __getitem__(self, index: int) -> int:
        # Adding, multiplying by an odd number and xor-shifting can each be undone.
        value = (index + self._key) & _MASK
        for odd in (0x7FEB352D, 0x846CA68B):
            value = (value ^ value >> 14) * odd & _MASK
        return self._base + (value ^ value >> 14)

    def fresh(self) -> int:
        return self[next(self._counter)]
