"""A recipe and its runs on one time axis: animation, timeline and plots."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from breakplay.exploits.play import Recording
from breakplay.report.axes import Axis
from breakplay.report.film import DEFAULT_SPEED, Film, film
from breakplay.report.plans import Part, in_words, parts_of
from breakplay.report.plots import Plot, Point, Style, plot
from breakplay.report.timeline import Lane, Timeline, lanes_of, timeline
from breakplay.report.words import Stretch, known_speed, number, stretches

_MAX_READINGS = 50_000  # Beyond this, live values beside the plots would outweigh the pictures.


@dataclass(frozen=True)
class Scene:
    recipe: str
    stretches: list[Stretch]
    steps_per_second: float | None
    x: Axis
    timeline: Timeline
    plots: list[Plot]
    constants: dict[str, str]
    """Series with one value throughout, which need no plot."""
    recordings: Sequence[Recording]
    film: Film | None
    player: dict[str, Any] | None
    """What player.js reads."""
    plan: list[Part]
    """Empty for a sequence."""
    fired: list[Lane]
    """When each line of the plan decided the input, in the first run."""


def scene(
    labels: list[str],
    actions: list[Any],
    recordings: Sequence[Recording],
    steps_per_second: float | None,
    budget: int,
    plan: Mapping[str, Any] | None = None,
) -> Scene:
    """Lay out a recipe with its runs. The first run's frames get about `budget` bytes.

    A plan's inputs are those of that run.
    """
    speed, fired = known_speed(steps_per_second), recordings[0].fired if recordings else []
    if plan and recordings:
        labels, actions = recordings[0].labels, recordings[0].actions
    x = Axis.steps(max([len(labels), *(run.steps for run in recordings)]))
    plots, constants = _series(recordings, x)
    pictures = player = None
    if recordings and recordings[0].frames:
        lead = recordings[0]
        pictures = film(lead.frames, budget)
        live = plots if lead.steps * len(plots) <= _MAX_READINGS else []
        player = {
            "steps": int(lead.steps),
            "span": int(x.high),
            "speed": speed or DEFAULT_SPEED,
            "realTime": speed is not None,
            "frames": pictures.frames,
            "inputs": _track(lead.labels),
            "rules": _track(" ".join(map(str, lines)) for lines in fired),
            "values": [_track(map(number, lead.series.get(item.title, []))) for item in live],
        }
    return Scene(
        recipe=in_words(plan or labels, speed),
        stretches=stretches(labels),
        steps_per_second=speed,
        x=x,
        timeline=timeline(labels, actions, x),
        plots=plots,
        constants=constants,
        recordings=recordings,
        film=pictures,
        player=player,
        plan=parts_of(plan, speed) if plan else [],
        fired=lanes_of([[f"line {n}" for n in lines] for lines in fired], x, by_number=True),
    )


def _series(recordings: Sequence[Recording], x: Axis) -> tuple[list[Plot], dict[str, str]]:
    plots, constants = [], {}
    for name in dict.fromkeys(name for run in recordings for name in run.series):
        values = [value for run in recordings for value in run.series.get(name, [])]
        if not any(map(math.isfinite, values)):
            constants[name] = " or ".join(sorted(set(map(number, values)))) or "missing"
        elif len(set(values)) == 1:
            constants[name] = number(values[0])
        else:
            curves: list[tuple[Sequence[Point], Style]] = [
                (list(enumerate(run.series.get(name, []))), "hit" if run.hit else "miss")
                for run in recordings
            ]
            plots.append(plot(name, x, curves))
    return plots, constants


def _track(texts: Iterable[str]) -> list[tuple[int, str]]:
    return [(item.start, item.label) for item in stretches(list(texts))]
