"""A game's actions, and its values with the ranges that random play showed."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import numpy as np

from breakplay.checks.take import REWARD, Take
from breakplay.checks.values import brief, quoted
from breakplay.play.player import Player

_MOST_VALUES = 1000
_MOST_ACTIONS = 40
_SHORT_LIST = 12  # Up to this length, each item gets a line.
_EXAMPLES = 5


@dataclass
class Value:
    """One number or word of the state."""

    name: str
    """As an expression reads it, such as obs[2]."""
    root: str
    low: float = math.inf
    high: float = -math.inf
    words: list[str] = field(default_factory=list)
    """A few of its values that are not numbers, quoted."""
    items: int = 0
    """Its length, if it is a long list. `low` and `high` are then of all its items."""
    peaks: list[float] = field(default_factory=list)
    """Its greatest number in each run that had one."""

    def __str__(self) -> str:
        parts = [f"a list of {self.items}"] if self.items else []
        if self.low < self.high:
            parts.append(f"{self.low:.6g} to {self.high:.6g}")
        elif self.low == self.high:
            parts.append(f"always {self.low:.6g}")
        more = ["..."] * (len(self.words) > _EXAMPLES)
        return ", ".join([*parts, *self.words[:_EXAMPLES], *more]) or "missing"


class Inventory:
    def __init__(self) -> None:
        self.values: dict[str, Value] = {}
        self.runs = self.steps = 0
        self.sometimes: set[str] = set()
        """Names that some run did not report."""

    def add(self, take: Take) -> None:
        earlier = {value.root for value in self.values.values()} - {"score"}
        self.sometimes |= (earlier ^ (set(take.names) - {"score"})) if self.runs else set()
        self.runs, self.steps = self.runs + 1, self.steps + take.last
        found = {name: take.values(name) for name in take.names}
        rewards = take.marks(REWARD, 0, take.last).tolist()
        found.setdefault("score", list(accumulate(rewards)))
        peaks: dict[str, float] = {}
        for root, values in found.items():
            for whole in values:
                for name, leaf in _leaves(quoted(root), whole):
                    if name in self.values or len(self.values) < _MOST_VALUES:
                        self._note(self.values.setdefault(name, Value(name, root)), leaf, peaks)
        for name, peak in peaks.items():
            self.values[name].peaks.append(peak)

    @staticmethod
    def _note(value: Value, leaf: Any, peaks: dict[str, float]) -> None:
        if isinstance(leaf, list):
            value.items = max(value.items, len(leaf))
            numbers = _numbers(leaf)
        else:
            numbers = _numbers([leaf])
            if not numbers and leaf is not None and len(value.words) <= _EXAMPLES:
                # Of a large array, only the shape is the same from step to step.
                large = isinstance(leaf, str) and leaf.startswith("<array ")
                word = f"an array of {leaf.split()[1]:.40}" if large else brief(leaf)
                value.words += [word] * (word not in value.words)
        if numbers:
            value.low, value.high = min(value.low, *numbers), max(value.high, *numbers)
            peaks[value.name] = max(peaks.get(value.name, -math.inf), *numbers)


def _numbers(items: list[Any]) -> list[float]:
    if items and isinstance(items[0], list):
        return [number for item in items if isinstance(item, list) for number in _numbers(item)]
    return [float(item) for item in items if isinstance(item, int | float) and abs(item) < 1e300]


def _leaves(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(f"{name}[{brief(key)}]", item)
    elif isinstance(value, list) and _itemised(value):
        for index, item in enumerate(value):
            yield from _leaves(f"{name}[{index}]", item)
    else:
        yield name, value


def _itemised(items: list[Any]) -> bool:
    return 0 < len(items) <= _SHORT_LIST and len(_numbers(items)) <= _SHORT_LIST


def describe_actions(player: Player) -> list[str]:
    """The action space, and then its actions or their bounds."""
    controls = player.controls
    lines = [" ".join(str(player.game.action_space).split())[:200]]
    if not controls.discrete:
        low, high = controls.labels(np.stack([controls.low, controls.high]))
        return [*lines, f"from {low:.300}", f"to   {high:.300}"]
    first, count = int(controls.low[0]), int(controls.high[0] - controls.low[0]) + 1
    numbers = range(first, first + min(count, _MOST_ACTIONS))
    labels = controls.labels(np.array(numbers, float)[:, None])
    if labels != list(map(str, numbers)):
        lines += [f"{n} {label:.60}" for n, label in zip(numbers, labels, strict=True)]
        lines += [f"and {count - len(numbers):,} more"] * (count > len(numbers))
    if player.masked:
        lines.append("The game says which are legal at each step.")
    return lines
