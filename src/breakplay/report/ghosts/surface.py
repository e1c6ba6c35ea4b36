"""The objective over a tuning's first two parameters."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from breakplay.ghosts.agents.choice import Value
from breakplay.ghosts.bench.results import Tuning
from breakplay.report.ghosts.words import settings, signed

WIDTH, HEIGHT = 520, 360
RAMP = ((48, 36, 92), (44, 120, 142), (92, 190, 110), (246, 226, 72))
"""From worst to best. It gets lighter all the way, so it reads without colour."""

_MOST_TICKS = 11
_DOT = 16


class Mark(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    colour: str
    title: str
    best: bool


class ParameterAxis(NamedTuple):
    name: str
    places: dict[Value | None, float]
    """From 0 to 1, for each value tried."""
    ticks: list[tuple[float, str]]


@dataclass(frozen=True)
class Surface:
    across: ParameterAxis
    up: ParameterAxis
    marks: list[Mark]
    cells: bool
    """A grid fills cells. Optuna's trials are dots."""
    least: float
    most: float
    hidden: list[str]
    """Further parameters. Each mark is the best over them."""


def surface_of(tuning: Tuning) -> Surface:
    names, cells = [*tuning.best.parameters, ""], tuning.search == "grid"
    across, up = (_axis(name, tuning) for name in names[:2])
    ranked = sorted(tuning.trials, key=lambda trial: (trial is tuning.best, trial.value))
    shown = {(t.parameters[across.name], t.parameters.get(up.name)): t for t in ranked}
    least, most = min(trial.value for trial in shown.values()), tuning.best.value
    wide, high = (WIDTH / len(across.places), HEIGHT / len(up.places)) if cells else (_DOT, _DOT)
    marks = [
        Mark(
            across.places[x] * WIDTH - wide / 2,
            (1 - up.places[y]) * HEIGHT - high / 2,
            wide,
            high,
            colour((trial.value - least) / (most - least) if most > least else 1),
            f"{settings(trial.parameters)}: {signed(trial.value)}",
            trial is tuning.best,
        )
        for (x, y), trial in shown.items()
    ]
    return Surface(across, up, sorted(marks, key=lambda m: m.best), cells, least, most, names[2:-1])


def colour(share: float) -> str:
    stops = np.linspace(0, 1, len(RAMP))
    return "#" + "".join(f"{round(np.interp(share, stops, b)):02x}" for b in np.transpose(RAMP))


def _axis(name: str, tuning: Tuning) -> ParameterAxis:
    values = list(dict.fromkeys(trial.parameters.get(name) for trial in tuning.trials))
    if tuning.search != "grid" and isinstance(span := tuning.ranges.get(name), tuple):
        low, length = span[0], span[1] - span[0]
        places = {v: 0.04 + 0.92 * (float(v or 0) - low) / length for v in values}
        return ParameterAxis(
            name, places, [(0.04 + 0.23 * n, f"{low + length * n / 4:.4g}") for n in range(5)]
        )
    places = {value: (index + 0.5) / len(values) for index, value in enumerate(values)}
    ticks = [(at, f"{v:.4g}" if isinstance(v, float) else str(v)) for v, at in places.items()]
    return ParameterAxis(name, places, ticks[:: -(-len(ticks) // _MOST_TICKS)] if name else [])
