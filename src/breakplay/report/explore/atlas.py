"""The cells as the page and the picture draw them, and the view that both open on."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breakplay.exploits.explore.levelmap import LevelMap
from breakplay.exploits.explore.outcome import Exploration
from breakplay.report.explore.compare import Changes, stage_values, value_text
from breakplay.report.explore.tickets import missed, tickets

Column = NDArray[np.int64]

FRONTIER, OPENED, CLOSED, OFF_MAP = 1, 2, 4, 8
"""A cell's flags."""
_FARTHEST = 1 << 30
_MOST_PANELS = 64
_HEIGHT = re.compile(r"height|alt|elev|floor|storey|layer|depth|(?<![a-z])up(?![a-z])", re.I)
_AREA = re.compile(r"room|level|screen|area|zone|scene|map|world|floor", re.I)


class Marker(NamedTuple):
    """A finding, or the nearest approach to a goal."""

    label: str
    kind: str
    title: str
    anchor: str
    place: list[float]
    """In cells, and not rounded down."""
    stage: list[str | None]
    """None where it is not known."""


@dataclass(frozen=True)
class Atlas:
    """The map's cells, and after them the closed ones of an earlier map."""

    level: LevelMap
    stages: list[tuple[str, ...]]
    place: Column
    """A row for each axis."""
    stage: Column
    visits: Column
    deaths: Column
    flags: Column
    markers: list[Marker]

    @property
    def on_map(self) -> NDArray[np.bool_]:
        return ~(self.flags & OFF_MAP).astype(np.bool_)

    def frame(self) -> list[tuple[int, int]]:
        """The first and last cell along each axis, without those that lie far from the rest."""
        frame = []
        for axis in self.place[:, self.on_map]:
            low, high = np.percentile(axis, [5, 95]) if len(axis) else (0, 0)
            near = axis[abs(axis - (low + high) / 2) <= 2 * (high - low) + 16]
            frame.append((int(near.min()), int(near.max())) if len(near) else (0, 0))
        return frame

    def up(self) -> int | None:
        """In 3D, the axis that is named as a height, or else the flatter of the last two."""
        names = self.level.position
        if len(names) < 3:
            return None
        if named := [axis for axis, name in enumerate(names) if _HEIGHT.search(name)]:
            return named[-1]
        spans = [(b - a) * size for (a, b), size in zip(self.frame(), self.level.cell, strict=True)]
        return 1 if spans[1] < spans[2] else 2

    def split(self) -> int | None:
        """The part of the stage whose values are best shown side by side."""
        ranks = {}
        for index, name in enumerate(self.level.stage):
            values, is_area = len({stage[index] for stage in self.stages}), bool(_AREA.search(name))
            if values > 1 and (is_area or values <= _MOST_PANELS):
                ranks[index] = (is_area, values)
        return max(ranks, key=ranks.__getitem__, default=None)


def atlas(exploration: Exploration, earlier: LevelMap | None, changes: Changes | None) -> Atlas:
    level = exploration.map
    assert level is not None
    cells, closed = level.cells, changes.closed if changes else []
    own = stage_values(level, level.stage)
    place = np.array(cells.place, np.int64).reshape(len(level.position), -1)
    stages = [own[stage] for stage in cells.stage]
    if earlier and closed:
        old = stage_values(earlier, level.stage)
        stages += [old[earlier.cells.stage[cell]] for cell in closed]
        place = np.hstack([place, np.array(earlier.cells.place, np.int64)[:, closed]])
    numbers = {stage: number for number, stage in enumerate(dict.fromkeys(stages))}
    flags = np.array([*cells.frontier, *[CLOSED] * len(closed)], np.int64)
    flags[changes.opened if changes else []] |= OPENED
    is_off = (abs(place) >= _FARTHEST).any(axis=0)
    return Atlas(
        level,
        list(numbers),
        np.where(is_off, 0, place),
        np.array([numbers[stage] for stage in stages], np.int64),
        np.array(cells.visits + [0] * len(closed), np.int64),
        np.array(cells.deaths + [0] * len(closed), np.int64),
        flags | is_off * OFF_MAP,
        _markers(exploration, level),
    )


def _markers(exploration: Exploration, level: LevelMap) -> list[Marker]:
    found = [
        (item.number, item.finding.kind, item.title, item.finding.file.stem, item.stage | item.at)
        for item in tickets(exploration)
    ]
    found += [
        ("?", "missed", f"Nearest to “{name}”", f"goal-{number}", run.at)
        for number, (name, run) in enumerate(missed(exploration).items(), 1)
        if run
    ]
    markers = []
    for label, kind, title, anchor, values in found:
        axes = zip(level.position, level.cell, strict=True)
        place = [_in_cells(values.get(name) if name else 0, size) for name, size in axes]
        stage = [value_text(values[name]) if name in values else None for name in level.stage]
        if all(abs(along) < _FARTHEST for along in place):
            markers.append(Marker(label, kind, title, anchor, place, stage))
    return markers


def _in_cells(value: Any, size: float) -> float:
    """With the grid's allowance for float32, which makes 0.7 a little less."""
    if not isinstance(value, int | float):
        return math.nan
    return value / (size or 1) + 2e-7 * abs(value) * (value % 1 != 0)
