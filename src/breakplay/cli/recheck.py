"""The commands for findings after the hunt."""

from __future__ import annotations

import json as jsonlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import breakplay
from breakplay.cli import display, units

if TYPE_CHECKING:
    from breakplay.exploits.hunt.recheck import Recheck


def recheck(
    *findings: Path,
    spec: Path | None = None,
    seed: int = 0,
    budget: str | None = None,
    time: str | None = None,
    workers: int | None = None,
    out: Path | None = None,
    junit: Path | None = None,
    cluster: str | None = None,
    json: bool = False,
) -> int:
    """Say whether each finding is present, moved, weakened or fixed in today's game.

    Parameters
    ----------
    findings
        Findings, or folders of them.
    spec
        Play on this spec's game and target, in place of those in each finding.
    seed
        Picks the runs' seeds.
    budget
        The most game steps to spend on each finding.
    time
        The longest time for each finding's searches, such as 90s.
    workers
        Processes, each with one game. By default one for each core.
    out
        Where new recipes go. By default hunts/.
    junit
        Also write the verdicts to this JUnit XML file.
    cluster
        A Dask scheduler, such as tcp://10.0.0.5:8786, whose workers play in place of local ones.
    json
        Print one JSON object.
    """
    from breakplay.report.verdicts import verdict_lines

    rechecks = breakplay.recheck_findings(
        findings,
        spec=spec,
        seed=seed,
        budget=None if budget is None else units.parse_steps(budget),
        time=None if time is None else units.parse_seconds(time),
        workers=workers,
        out=out,
        junit=junit,
        cluster=cluster,
        on_verdict=lambda item: display.say("\n".join(verdict_lines(item)), error=json),
    )
    if json:
        display.say(jsonlib.dumps({"findings": [_json(item) for item in rechecks]}))
    return int(any(item.fails for item in rechecks))


def accept(finding: Path, /, *, why: str = "", undo: bool = False, json: bool = False) -> int:
    """Let a finding stay: later hunts look for others, and recheck does not fail on it.

    Parameters
    ----------
    finding
        A finding's JSON file.
    why
        The reason, which is kept in the file.
    undo
        Take the mark off again.
    json
        Print one JSON object.
    """
    copy = breakplay.accept_finding(finding, why, undo=undo)
    if json:
        display.say(jsonlib.dumps({"accepted": not undo, "copy": str(copy)}))
    elif undo:
        display.say(f"{finding} is no longer accepted.")
    else:
        display.say(f"Accepted. Keep this copy with the spec, so that hunts pass it by:\n{copy}")
    return 0


def _json(item: Recheck) -> dict[str, Any]:
    finding, today = item.finding, item.today
    return {
        "file": str(finding.file.resolve()),
        "verdict": item.verdict,
        "game": item.game,
        "accepted": finding.accepted is not None,
        "before": {"hits": finding.hits, "runs": finding.runs},
        "after": today and {"hits": today.hits, "runs": today.runs, "upper_bound": today.upper},
        "first_difference": item.difference and item.difference._asdict(),
        "steps": item.steps,
        "steps_searched": item.searched,
        "moved_to": item.moved_to and display.finding_json(item.moved_to, item.steps_per_second),
        "fault": item.fault and item.fault._asdict(),
        "other_exploits": [str(file.resolve()) for file in item.others],
        "doubt": item.doubt or None,
    }
