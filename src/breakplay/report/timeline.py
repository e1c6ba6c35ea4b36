"""A sequence laid out in time: a lane for each input, or a plot for each analogue value."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from breakplay.report.axes import Axis
from breakplay.report.plots import BOX, Plot, plot, stairs
from breakplay.report.words import count, stretches

MAX_LANES = 24
MAX_PLOTS = 12
_FEW = 4  # So few analogue settings read better by name than as curves.


@dataclass(frozen=True)
class Lane:
    label: str
    path: str
    """A bar for each stretch, in the same box as a plot."""


@dataclass(frozen=True)
class Timeline:
    lanes: list[Lane]
    plots: list[Plot]
    left_out: int = 0
    """Numbers of the action that there is no room to plot."""


def timeline(labels: Sequence[str], actions: Sequence[Any], x: Axis) -> Timeline:
    distinct = len(set(labels))
    rows = [dict(_numbers(action, "")) for action in actions] if distinct > _FEW else []
    values = {value for row in rows for value in row.values()}
    several = bool(rows) and len(rows[0]) > 1
    if any(value % 1 for value in values):
        return _curves(labels[0], rows, x)
    if distinct > MAX_LANES and several:
        if values <= {0, 1} and any("+" in label for label in labels):
            return Timeline(lanes_of([label.split("+") for label in labels], x), [])
        return _curves(labels[0], rows, x)
    return Timeline(lanes_of([[label] for label in labels], x), [])


def lanes_of(
    held: list[list[str]], x: Axis, by_number: bool = False, most: int = MAX_LANES
) -> list[Lane]:
    """In order of first use or `by_number`. Of too many, the least used share the last."""
    uses = Counter(name for names in held for name in names)
    own = dict(uses.most_common(most - 1)) if len(uses) > most else uses
    lanes = [(name, {name}) for name in uses if name in own]
    if by_number:
        lanes.sort(key=lambda lane: (len(lane[0]), lane[0]))
    if rest := uses.keys() - own.keys():
        lanes.append((count(len(rest), "other"), rest))
    return [
        Lane(label, _bars(["" if members.isdisjoint(names) else "on" for names in held], x))
        for label, members in lanes
    ]


def _bars(states: list[str], x: Axis) -> str:
    return "".join(
        f"M{x.share(start) * BOX:.1f},0H{min(x.share(start + steps), 1) * BOX:.1f}v{BOX}"
        f"H{x.share(start) * BOX:.1f}z"
        for state, start, steps in stretches(states)
        if state
    )


def _curves(label: str, rows: list[dict[str, float]], x: Axis) -> Timeline:
    paths = list(rows[0])
    # A flat action's names are only in its label: "(steer=0.5, gas=1)".
    names = re.findall(r"(?:^\(?|, )([^,=()]+)=", label)
    if len(names) != len(paths) or any(path[:1] not in ("", "[") for path in paths):
        names = [path if path[:1] not in ("", "[") else f"action{path}" for path in paths]
    plots = []
    for name, path in zip(names[:MAX_PLOTS], paths, strict=False):
        column = [row.get(path, math.nan) for row in [*rows, rows[-1]]]
        plots.append(plot(name, x, [(stairs(enumerate(column)), "plain")]))
    return Timeline([], plots, left_out=len(paths) - len(plots))


def _numbers(action: Any, path: str) -> Iterator[tuple[str, float]]:
    """Each number in an action, with its place, such as "stick[0]"."""
    if isinstance(action, dict):
        for key, item in action.items():
            yield from _numbers(item, f"{path}.{key}" if path else str(key))
    elif isinstance(action, list | tuple):
        for index, item in enumerate(action):
            yield from _numbers(item, f"{path}[{index}]")
    elif isinstance(action, int | float):
        yield path, float(action)
