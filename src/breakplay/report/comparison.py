"""A finding's run as it was found, beside the same run on today's game."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from breakplay.errors import BreakplayError
from breakplay.exploits.findings.runs import kept_run
from breakplay.exploits.play import Recording
from breakplay.exploits.play.gauges import DISTANCE, NEAR
from breakplay.exploits.play.trace import Difference
from breakplay.report.scene import Scene, scene
from breakplay.report.words import recipe

if TYPE_CHECKING:
    from breakplay.exploits.hunt.recheck import Recheck


@dataclass(frozen=True)
class Comparison:
    scene: Scene
    difference: Difference | None
    lacking: str
    """Why there is no run from before, if there is none."""


def compare(recheck: Recheck, budget: int) -> Comparison:
    finding, difference, lacking, before = recheck.finding, recheck.difference, "", None
    now = recheck.run and _of_the_game(recheck.run)
    try:
        before = _of_the_game(kept_run(finding))
    except BreakplayError as error:
        lacking = str(error)
    if before and now and not finding.trace:
        difference = _first_difference(before, now)
    if now and difference:
        now = replace(now, featured=[*difference.names, *now.featured])
    shown = scene(
        now.labels if now else [], now.actions if now else [], [now] if now else [],
        recheck.steps_per_second, budget, finding.plan,
        before=before if now else None, start=difference.step if difference else None,
    )  # fmt: skip
    if before and not finding.plan:  # Today's run may have ended early.
        shown = replace(shown, recipe=recipe(before.labels, recheck.steps_per_second))
    return Comparison(shown, difference, lacking)


def _of_the_game(run: Recording) -> Recording:
    """The distances may be to different targets."""
    return replace(run, series={k: v for k, v in run.series.items() if k not in (NEAR, DISTANCE)})


def _first_difference(then: Recording, now: Recording) -> Difference | None:
    old, new = (_columns(run) for run in (then, now))
    steps = {
        name: step
        for name in old
        for step, (a, b) in reversed([*enumerate(zip(old[name], new.get(name, ()), strict=False))])
        if not _is_same(a, b)
    }
    first = min(steps.values(), default=None)
    return None if first is None else Difference(first, [n for n in steps if steps[n] == first])


def _columns(run: Recording) -> dict[str, Sequence[object]]:
    return {**run.series, **run.texts}


def _is_same(a: object, b: object) -> bool:
    """The last bits of a float differ between machines."""
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, rel_tol=1e-6) or (math.isnan(a) and math.isnan(b))
    return a == b
