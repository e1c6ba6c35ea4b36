"""A table's times, places and angles in the units of a `Match`."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from breakplay.errors import BreakplayError
from breakplay.ghosts.matches.telemetry import values
from breakplay.ghosts.matches.telemetry.columns import DEGREES, FILE, SECONDS, Units
from breakplay.ghosts.matches.telemetry.table import CsvTable
from breakplay.ghosts.matches.telemetry.values import Floats

_TICKS = "the game's own rate, as in: ticks_per_second = 64"
_FEWEST_TICKS = 900
"""Whole numbers that span less are seconds, since in ticks that would be no match."""
_ENOUGH = 100
"""With fewer values than this, no warning about their unit is drawn from their range."""


@dataclass(frozen=True)
class Measures:
    table: CsvTable
    mark: str
    units: Units

    def times(self) -> Floats:
        """NaN where none is given."""
        if values.is_clock(self.table):
            return values.clock_seconds(self.table)
        time = values.numbers(self.table, "time", self.mark)
        if rate := self.units.ticks_per_second:
            return time / rate
        title = f"{self.table.titles.get('time')} {self.table.units.get('time')}"
        if self.units.time is None and re.search(r"(?i)tick|frame", title):
            raise self.table.error(0, f"time counts ticks. Under [units] in {FILE}, add {_TICKS}.")
        unit = self._unit("time", self.units.time, SECONDS)
        step = self._sampling_step(time) if unit is None else 0
        could_be_ticks = step and not (np.nan_to_num(time) % 1).any()
        if step >= 5 or (could_be_ticks and np.nanmax(time) - np.nanmin(time) > _FEWEST_TICKS):
            raise self.table.error(
                0,
                f"samples are {step:g} apart, so time may not be in seconds. Under [units] in "
                f'{FILE}, add time = "ms" or time = "s"; or if it counts ticks, add {_TICKS}.',
            )
        return time * (unit or 1)

    def _sampling_step(self, time: Floats) -> float:
        """The usual time between the samples of the player who has most; 0 if there are few."""
        if "player" not in self.table.columns:
            return 0
        players = self.table.cells("player")
        most = Counter(players).most_common(1)[0][0]
        own = np.unique(time[[player == most for player in players]])
        own = own[~np.isnan(own)]
        return float(np.median(np.diff(own))) if len(own) >= _ENOUGH else 0

    def places(self, names: Sequence[str]) -> Floats:
        """Rows of x, y and z; all NaN where none is given. With no column for z, it is 0."""
        place = np.column_stack([values.numbers(self.table, name, self.mark) for name in names])
        blank = np.isnan(place)
        if blank[:, 2].all():
            place[:, 2], blank[:, 2] = np.where(blank[:, 0], np.nan, 0), blank[:, 0]
        for axis, name in enumerate(names):
            values.refuse(self.table, blank[:, axis] & ~blank.all(axis=1), f"{name} is missing.")
        place = place * self.units.length + 0.0  # Adding turns -0.0 into 0.0.
        values.refuse(self.table, np.abs(place).max(axis=1) > 1e30, "the place is too far out.")
        return place

    def facings(self) -> Floats:
        """From 0 up to 360; NaN where none is given."""
        angle = values.numbers(self.table, "facing", self.mark)
        unit = self._unit("facing", self.units.angle, DEGREES)
        seen = np.unique(angle[~np.isnan(angle)])
        if unit is None and len(seen) >= _ENOUGH and np.abs(seen).max() < 6.3 and np.ptp(seen) > 3:
            raise self.table.error(
                0,
                f"{self.table.titles['facing']} never passes 6.3, so it may be in radians. "
                f'Write angle = "radians", or angle = "degrees", under [units] in {FILE}.',
            )
        turn = -1 if self.units.clockwise else 1
        return np.round(self.units.angle_zero + turn * angle * (unit or 1), 6) % 360

    def _unit(self, name: str, given: float | None, known: Mapping[str, float]) -> float | None:
        written = self.table.units.get(name)
        if given is None and written and written not in known:
            raise BreakplayError(
                f'{self.table.file}: the unit of "{self.table.titles[name]}" is not one of '
                f"{', '.join(known)}. Give its size under [units] in {FILE}."
            )
        return given or known.get(written or "")
