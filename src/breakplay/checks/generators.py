"""Tell a game that has no noise from one whose noise is always the same.

Their runs look alike, so this looks at the random generators that a Python game holds.
"""

from __future__ import annotations

import random
from collections import deque
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from breakplay.checks.values import frozen
from breakplay.checks.watching import Run
from breakplay.play.player import Player

_MOST_OBJECTS = 5000
_Snapshot = dict[str, tuple[Any, str]]
"""Each generator and its state, by its name."""


def fixed_generator(player: Player, one: Run, other: Run) -> tuple[str | None, int]:
    """The name of a generator in use that two seeds leave in one state; and the steps played."""
    starts: list[_Snapshot] = []
    ends: list[_Snapshot] = []

    def watch(*_: Any) -> None:
        if len(starts) == len(ends):
            starts.append(_snapshot(player.game))

    steps = 0
    for run in (one, other):
        steps += player.play(run.job(player), watch).result.steps
        ends.append(_snapshot(player.game))
    fixed = []
    for name, (generator, state) in starts[0].items():
        again, same = starts[1].get(name, (None, ""))
        drawn = ends[0].get(name, (None, state))[1] != state
        if same != state and drawn:
            return None, steps  # It has noise from its seed, which seldom shows.
        if same == state and (drawn or again is not generator):
            fixed.append(name)
    return next(iter(fixed), None), steps


def _snapshot(game: Any) -> _Snapshot:
    found: _Snapshot = {
        "Python's global random": (random, repr(random.getstate())),
        "numpy.random": (np.random, repr(frozen(np.random.get_state()))),
    }
    for name, held in _members(game):
        if isinstance(held, np.random.Generator):
            found[name] = held, repr(frozen(held.bit_generator.state))
        elif isinstance(held, np.random.RandomState):
            found[name] = held, repr(frozen(held.get_state()))
        elif isinstance(held, random.Random) and not isinstance(held, random.SystemRandom):
            found[name] = held, repr(held.getstate())
    return found


def _members(game: Any) -> Iterator[tuple[str, Any]]:
    """The objects that the game holds, nearest first, each as "Class.attribute"."""
    queue, visited = deque([game]), {id(game)}
    while queue and len(visited) < _MOST_OBJECTS:
        owner = queue.popleft()
        for attribute, held in list(getattr(owner, "__dict__", {}).items()):
            if id(held) in visited or isinstance(held, type | ModuleType | FunctionType):
                continue
            visited.add(id(held))
            yield f"{type(owner).__name__}.{attribute}", held
            queue.append(held)
