"""A few numbers that a worker shares with its supervisor, so that its last moment is known."""

from __future__ import annotations

from collections.abc import MutableSequence

Heartbeat = MutableSequence[int]

TICK = 0
"""For code that is timed by the tick: the tick in progress, or one of the next two."""
UNTIMED, LOADING = -1, -2
STEPS = 1
"""Counts up as each game step begins."""
BEATS = 2
"""Counts up with any other sign of life: a call, a reset, or long work between runs."""
RUN_START = 3
"""`STEPS` at step 0 of the run in progress."""
CALL_START = 4
"""`STEPS` when the call in progress began."""
SEED = 5
"""The seed of the run in progress."""
PATIENT = 6
"""Whether a slow step must get the whole timeout, even at the place of a known hang."""
CALLS = 7
"""How many calls the worker has begun."""
STATE = 8
STARTING, IDLE, BUSY = range(3)
OUTPUT = 9
"""Where in the log the output of the call in progress begins."""
SPOOLED = 10
"""How many bytes of unsent answers the spool holds."""
SIZE = 11


def new_heartbeat() -> list[int]:
    return [0] * SIZE


def step_of(heartbeat: Heartbeat) -> int:
    """The step in progress, from 1; or 0 in a reset."""
    return max(0, heartbeat[STEPS] - heartbeat[RUN_START])


def steps_of_call(heartbeat: Heartbeat) -> int:
    return heartbeat[STEPS] - heartbeat[CALL_START]
