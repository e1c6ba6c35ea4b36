"""A recipe and its runs on one time axis: animation, timeline and plots."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from breakplay.exploits.play import Recording
from breakplay.report.axes import Axis
from breakplay.report.film import DEFAULT_SPEED, Film, film
from breakplay.report.plans import Part, in_words, parts_of
from breakplay.report.plots import Plot, Point, Style, plot
from breakplay.report.timeline import Lane, Timeline, lanes_of, timeline
from breakplay.report.words import Stretch, known_speed, number, stretches

_MAX_READINGS = 50_000  # Changes of value. Beyond this they would outweigh the pictures.
_FEWEST_OPEN, _MOST_OPEN, _MOST_TEXTS = 4, 8, 8
_SHORT_LABEL = 13


class Words(NamedTuple):
    """A value that is text: a lane for each text that it holds."""

    title: str
    lanes: list[Lane]


@dataclass(frozen=True)
class Scene:
    recipe: str
    stretches: list[Stretch]
    steps_per_second: float | None
    x: Axis
    timeline: Timeline
    values: list[Plot | Words]
    open_values: int
    """How many of them are in view at first."""
    constants: dict[str, str]
    """Values that never change, which need no plot."""
    recordings: Sequence[Recording]
    film: Film | None
    before: Recording | None
    """The first run on an earlier version of the game."""
    film_before: Film | None
    player: dict[str, Any] | None
    """What player.js reads."""
    plan: list[Part]
    """Empty for a sequence."""
    fired: list[Lane]
    """When each line of the plan decided the input, in the first run."""

    @property
    def lanes(self) -> list[Lane]:
        worded = (lane for item in self.values if isinstance(item, Words) for lane in item.lanes)
        return [*self.timeline.lanes, *self.fired, *worded]

    @property
    def has_long_labels(self) -> bool:
        """Whether a lane's label needs a line of its own."""
        return any(len(lane.label) > _SHORT_LABEL for lane in self.lanes)


def scene(
    labels: list[str],
    actions: list[Any],
    recordings: Sequence[Recording],
    steps_per_second: float | None,
    budget: int,
    plan: Mapping[str, Any] | None = None,
    *,
    before: Recording | None = None,
    start: int | None = None,
) -> Scene:
    """Lay out a recipe with its runs. The frames get about `budget` bytes, and play from `start`.

    A plan's inputs are those of the first run.
    """
    speed, lead = known_speed(steps_per_second), next(iter(recordings), None)
    if plan and lead:
        labels, actions = lead.labels, lead.actions
    followed = [run for run in (before, lead) if run]
    x = Axis.steps(max([len(labels), *(run.steps for run in (*followed, *recordings))]))
    values, constants = _values(recordings, before, x)
    featured = sum(item.title in lead.featured for item in values) if lead else 0
    films = [film(run.frames, budget // len(followed)) if run.frames else None for run in followed]
    fired = lead.fired if lead and len(set(map(tuple, lead.fired))) > 1 else []
    player = None
    if lead:
        readings = [[_readings(run, item.title) for run in followed] for item in values]
        is_light = sum(len(track) for tracks in readings for track in tracks) <= _MAX_READINGS
        player = {
            "start": start,
            "steps": int(max(run.steps for run in followed)),
            "span": int(x.high),
            "speed": speed or DEFAULT_SPEED,
            "realTime": speed is not None,
            "films": [pictures.frames for pictures in films if pictures],
            "inputs": _track(lead.labels),
            "rules": _track(" ".join(map(str, lines)) for lines in lead.fired),
            "values": readings if is_light else [],
        }
    return Scene(
        recipe=in_words(plan or labels, speed),
        stretches=stretches(labels),
        steps_per_second=speed,
        x=x,
        timeline=timeline(labels, actions, x),
        values=values,
        open_values=min(max(featured + 1, _FEWEST_OPEN), _MOST_OPEN),
        constants=constants,
        recordings=recordings,
        film=films[-1] if lead else None,
        before=before,
        film_before=films[0] if before else None,
        player=player,
        plan=parts_of(plan, speed) if plan else [],
        fired=lanes_of([[f"line {n}" for n in lines] for lines in fired], x, by_number=True),
    )


def _values(
    recordings: Sequence[Recording], before: Recording | None, x: Axis
) -> tuple[list[Plot | Words], dict[str, str]]:
    runs: list[tuple[Recording, Style]] = [
        (run, "hit" if run.hit else "miss") for run in recordings
    ]
    if before:
        runs = [(recordings[0], "hit"), (before, "miss")]
    known = dict.fromkeys(name for run, _ in runs for name in (*run.series, *run.texts))
    featured = [name for run, _ in runs for name in run.featured if name in known]
    charts, constants = list[Plot | Words](), {}
    for name in dict.fromkeys((*featured, *known)):
        values = [value for run, _ in runs for value in run.series.get(name, [])]
        if texts := {text for run, _ in runs for text in run.texts.get(name, [])}:
            if len(texts) == 1:
                constants[name] = f"“{texts.pop()}”"
            else:
                charts.append(_words(name, recordings[0], before, x))
        elif not any(map(math.isfinite, values)):
            constants[name] = " or ".join(sorted(set(map(number, values)))) or "missing"
        elif len(set(values)) == 1:
            constants[name] = number(values[0])
        else:
            curves: list[tuple[Sequence[Point], Style]] = [
                (list(enumerate(run.series.get(name, []))), style) for run, style in runs
            ]
            charts.append(plot(name, x, curves))
    return charts, constants


def _words(name: str, lead: Recording, before: Recording | None, x: Axis) -> Words:
    lanes = []
    for run, when in ((before, "before: "), (lead, "now: " if before else "")):
        held = [[when + text] if text else [] for text in run.texts.get(name, [])] if run else []
        lanes += lanes_of(held, x, most=_MOST_TEXTS)
    return Words(name, lanes)


def _readings(run: Recording, name: str) -> list[tuple[int, str]]:
    return _track(run.texts.get(name) or map(number, run.series.get(name, [])))


def _track(texts: Iterable[str]) -> list[tuple[int, str]]:
    return [(item.start, item.label) for item in stretches(list(texts))]
