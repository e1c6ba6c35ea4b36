"""An exploration as text for the terminal, and as the object of `--json`."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any

from breakplay.core.files import is_output
from breakplay.exploits.explore.levelmap import LevelMap
from breakplay.exploits.explore.outcome import Exploration
from breakplay.report import verdicts, words
from breakplay.report.explore.compare import compare
from breakplay.report.explore.coverage import Coverage, change_lines
from breakplay.report.explore.tickets import Ticket, headline, missed, tickets, where

PICTURE = "map.png"
STOPS = {
    "findings": "it has the findings asked for",
    "budget": "the budget is spent",
    "time": "the time is up",
    "interrupted": "it was interrupted. Add --resume to go on",
    "exhausted": "there is nothing more to try",
    "error": "of an error",
}


def explore_text(exploration: Exploration, against: LevelMap | None = None) -> str:
    speed, coverage = exploration.steps_per_second, Coverage.of(exploration)
    lines = [line for ticket in tickets(exploration) for line in _ticket_lines(ticket, speed)]
    for name, nearest in missed(exploration).items():
        lines.append(f"Not reached: {name} ({exploration.spec.reach[name]})")
        if nearest:
            lines.append(
                f"  Nearest, {words.number(nearest.gap)} short, at {where(nearest.at)} on seed "
                f"{nearest.seed}: {words.recipe(nearest.labels, speed)}"
            )
    lines += [f"{headline(exploration)}.", coverage.verdict]
    if changes := compare(exploration.map, against):
        lines += change_lines(changes, coverage)
    lines += exploration.advice
    lines.append(
        f"Stopped after {words.count(exploration.cells, 'cell')}, {exploration.steps:,} game steps "
        f"and {exploration.last.seconds:.1f} s, because {STOPS[exploration.stopped]}."
    )
    picture = exploration.folder / PICTURE
    if picture.exists() and not is_output(picture):
        lines.append(f"{picture} is not a picture that breakplay drew, so it was left as it is.")
    return "\n".join([*lines, f"Report: {exploration.report}"])


def explore_json(exploration: Exploration, against: LevelMap | None = None) -> dict[str, Any]:
    speed = exploration.steps_per_second
    summary = {
        "steps": exploration.steps,
        "cells": exploration.cells,
        "reached": exploration.reached,
        "findings": [_ticket_json(ticket, speed) for ticket in tickets(exploration)],
        "stopped": exploration.stopped,
        "spent": exploration.spent,
        "growing": Coverage.of(exploration).is_growing,
        "report": str(exploration.report.resolve()),
        "advice": exploration.advice,
        "error": exploration.error,
        "nearest": {
            name: _finite({"gap": run.gap})
            | {"at": _finite(run.at), "seed": run.seed, "actions": run.actions}
            for name, run in exploration.nearest.items()
        },
    }
    if against is None:
        return summary
    changes = compare(exploration.map, against)
    if changes is None or changes.refusal:
        refusal = [changes.refusal] if changes else []
        return summary | {"opened": None, "closed": None, "advice": [*exploration.advice, *refusal]}
    return summary | {"opened": len(changes.opened), "closed": len(changes.closed)}


def _ticket_lines(ticket: Ticket, speed: float | None) -> Iterator[str]:
    finding = ticket.finding
    name = "" if ticket.name == finding.kind else f" {ticket.name}"
    place = ticket.where and f" at {ticket.where}"
    yield f"{finding.name} ({finding.kind}{name}){place}:"
    notes = verdicts.fault_lines(finding) if finding.fault else [verdicts.reliability(finding)]
    for note in (words.recipe(ticket.evidence.labels, speed), *notes, finding.file):
        yield f"  {note}"


def _ticket_json(ticket: Ticket, speed: float | None) -> dict[str, Any]:
    finding = ticket.finding
    return {
        "file": str(finding.file.resolve()),
        "kind": finding.kind,
        "name": ticket.name,
        "at": _finite(ticket.at),
        "stage": _finite(ticket.stage),
        **{name: getattr(finding, name) for name in ("seed", "actions", "hits", "runs", "proved")},
        "fault": finding.fault and finding.fault._asdict(),
        "recipe": words.recipe(ticket.evidence.labels, speed),
    }


def _finite(values: Mapping[str, Any]) -> dict[str, Any]:
    """JSON has no NaN and no infinity."""
    return {
        name: None if isinstance(value, float) and not math.isfinite(value) else value
        for name, value in values.items()
    }
