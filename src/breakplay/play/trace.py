"""A short fingerprint of a run, value by value and step by step, to see where a game changed."""

from __future__ import annotations

import base64
import zlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from breakplay.game import State
from breakplay.play.player import Job, Player

Trace = dict[str, str]
"""For each value, two characters a step from step 0. The last two stand for all later steps."""

_MOST_NAMES = 12


class Difference(NamedTuple):
    step: int
    names: list[str]


def trace(player: Player, job: Job, names: list[str] | None = None) -> tuple[Trace, int]:
    """The trace of `names`, or of the values that tell most; and the steps played."""
    marks: list[dict[str, str]] = []

    def watch(action: Any, state: State, reward: float, *_: Any) -> None:
        values = {**state, "reward": reward}
        marks.append({str(name): mark(value) for name, value in values.items()})

    steps = player.play(job, watch).result.steps
    if names is None:
        read = player.spec.game_names()
        seen = dict.fromkeys(name for step in marks for name in step)
        constant = {name: len({step.get(name) for step in marks}) == 1 for name in seen}
        names = sorted(seen, key=lambda name: (name not in read, constant[name]))[:_MOST_NAMES]
    columns = {name: [step.get(name, "--") for step in marks] for name in sorted(names)}
    for column in columns.values():
        while len(column) > 1 and column[-1] == column[-2]:
            column.pop()
    return {name: "".join(column) for name, column in columns.items()}, steps


def steady(first: Trace, second: Trace) -> Trace:
    """Without values, such as a wall clock, that differ between two runs on one seed."""
    return {name: marks for name, marks in first.items() if second.get(name) == marks}


def first_difference(then: Trace, now: Trace, steps: int) -> Difference | None:
    """Where two traces part, within `steps`. Values that the game no longer has are left out."""
    names = [name for name in then if now.get(name, "--") != "--"]
    for step in range(steps + 1):
        if differing := [n for n in names if _at(then[n], step) != _at(now[n], step)]:
            return Difference(step, differing)
    return None


def _at(marks: str, step: int) -> str:
    return marks[2 * step : 2 * step + 2] or marks[-2:]


def mark(value: Any) -> str:
    return base64.b64encode(zlib.crc32(_content(value, 8)).to_bytes(4)).decode()[:2]


def _content(value: Any, depth: int) -> bytes:
    if isinstance(value, str):
        return value.encode(errors="replace")
    if isinstance(value, int | float | np.generic | np.ndarray):
        array = np.asarray(value)
        # As float32, because the last bits of a float differ between machines.
        return array.astype("<f4").tobytes() if array.dtype.kind in "biuf" else b""
    if not depth or not isinstance(value, Mapping | list | tuple | set | frozenset):
        return b""
    items = value.items() if isinstance(value, Mapping) else value
    parts = [_content(item, depth - 1) for item in items]
    return b",".join(parts if isinstance(value, list | tuple) else sorted(parts))
