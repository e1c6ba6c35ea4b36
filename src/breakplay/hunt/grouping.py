"""Choose how a hunt tells exploits apart, and show it those that are known."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from functools import partial

import numpy as np

from breakplay.errors import BreakplayError
from breakplay.findings.courses import Yardstick
from breakplay.findings.finding import Finding
from breakplay.findings.groups import ByCourse, ByKinds, Groups, kind_of
from breakplay.findings.recipes import inputs_of
from breakplay.findings.runner import OutOfSteps, Runner
from breakplay.findings.simplify import uses_inputs_of
from breakplay.hunt.plan import Plan
from breakplay.play.player import Job
from breakplay.play.pool import Pool
from breakplay.play.probe import Profile
from breakplay.play.seeds import Seeds
from breakplay.search.held import held_inputs

_SURVEY_RUNS, _KNOWN_RUNS = 16, 30


def make_groups(
    plan: Plan, pool: Pool, game: Profile, runner: Runner, seeds: Seeds, past: Sequence[Finding]
) -> tuple[Groups, list[str]]:
    """The groups, and notes for the user. `past` are the hunt's own findings so far."""
    target, notes = plan.spec.target, []
    known = [finding for finding in plan.known if not finding.fault]
    groups = ByKinds(plan.only) if target.kinds else Groups()
    with contextlib.suppress(OutOfSteps):  # The hunt then ends before it can confirm anything.
        if not target.kinds and (plan.findings > 1 or known):
            rng = np.random.default_rng([plan.seed, 3])
            sequences = [held_inputs(game.controls, rng, plan.longest) for _ in range(_SURVEY_RUNS)]
            survey = runner.play(Job(0, seeds.fresh(), inputs, game.layout) for inputs in sequences)
            groups = ByCourse(Yardstick(game.columns, [run for run in survey if not run.fault]))
        for finding in [*known, *(own for own in past if not own.fault)]:
            if isinstance(groups, ByKinds) and (kind := kind_of(finding, target.kinds)) is not None:
                groups.add_kind(kind)
                continue
            try:
                inputs = inputs_of(finding, pool, game)
            except BreakplayError as error:
                notes.append(f"A known finding was left out. {error}")
                continue
            runs = runner.play(
                Job(0, seeds.fresh(), inputs, game.layout) for _ in range(_KNOWN_RUNS)
            )
            if hits := [run for run in runs if run.hit]:
                pressed = inputs if hits[0].played is None else hits[0].played
                covers = partial(uses_inputs_of, game.controls, pressed)
                groups.add(hits, covers if finding in known else None)
            else:
                notes.append(
                    f"{finding.shown_file} no longer works, so it hides nothing from this hunt."
                )
    if plan.known:
        files = ", ".join(finding.shown_file for finding in plan.known)
        notes.append(f"These known exploits were not looked for: {files}.")
    return groups, notes
