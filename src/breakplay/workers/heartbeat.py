"""A few numbers that a game's process shares, so that its last moment is known if it dies."""

from __future__ import annotations

from collections.abc import MutableSequence

Pulse = MutableSequence[int]

BEATS = 0
"""Counts up with each call, reset and step."""
ORIGIN = 1
"""`BEATS` at step 0 of the run in progress."""
SEED = 2
"""The seed of that run."""
CALLS = 3
"""How many calls the process has begun."""
STATE = 4
OUTPUT = 5
"""Where in the log the output of the call in progress begins."""
SIZE = 6

STARTING, IDLE, BUSY = range(3)


def new_pulse() -> list[int]:
    return [0] * SIZE


def step_of(pulse: Pulse) -> int:
    """The step in progress, from 1; or 0 in a reset."""
    return max(0, pulse[BEATS] - pulse[ORIGIN])
