"""The results of hunt, replay, recheck and check, as text and as the objects of `--json`."""

from __future__ import annotations

import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from breakplay.exploits.checks.checkup import Checkup, counted
from breakplay.report import recipe, verdicts
from breakplay.report.plans import plan_lines
from breakplay.report.words import at_most

if TYPE_CHECKING:
    from breakplay.exploits.findings.evidence import Evidence, Replay
    from breakplay.exploits.hunt.outcome import Outcome
    from breakplay.exploits.hunt.recheck import Recheck


_STOPS = {
    "findings": "it has the findings asked for",
    "budget": "the budget is spent",
    "time": "the time is up",
    "interrupted": "it was interrupted. Add --resume to go on",
    "exhausted": "the strategy has nothing more to try",
    "error": "of an error",
}


def hunt_text(outcome: Outcome) -> str:
    notes: tuple[str, ...]
    lines, speed = [], outcome.steps_per_second
    for item in outcome.evidence:
        finding, chance = item.finding, outcome.random_play
        if finding.fault:
            lines += _told(f"{finding.name} ({finding.kind}):", item, speed)
            notes = (*verdicts.fault_lines(finding), verdicts.shrinking(item), str(finding.file))
            lines += [f"  {note}" for note in notes if note]
            continue
        group = ", ".join(f"{name} = {value}" for name, value in finding.group.items())
        beside = f"; random play: {chance.hits} of {chance.runs}" if chance else ""
        notes = (
            verdicts.distinction(item),
            verdicts.shrinking(item),
            verdicts.timing(finding, speed),
            verdicts.reacting(finding, speed),
        )
        lines += [
            *_told(f"{finding.name}{f' ({group})' if group else ''}:", item, speed),
            f"  Confirmed: {outcome.unwanted} in {finding.rate}{beside}.",
            *(f"  {note}" for note in notes if note),
            f"  {finding.file}",
        ]
    for item in outcome.witnesses:
        lines.append(f"{item.finding.name}: {recipe(item.labels, speed)}")
        lines += [f"  {verdicts.reliability(item.finding)}", f"  {item.finding.file}"]
    lines += outcome.advice
    lines.append(
        f"Stopped after {outcome.steps:,} game steps and {outcome.last.seconds:.1f} s, "
        f"because {_STOPS[outcome.stopped]}."
    )
    return "\n".join([*lines, f"Report: {outcome.report}"])


def _told(heading: str, item: Evidence, speed: float | None) -> list[str]:
    if plan := item.finding.plan:
        return [f"{heading} a plan.", *(f"    {line}" for line in plan_lines(plan, speed))]
    return [f"{heading} {recipe(item.labels, speed)}"]


def replay_text(played: Replay) -> str:
    finding = played.evidence.finding
    labels, speed = played.evidence.labels, played.steps_per_second
    verb = verdicts.DOES[finding.kind]
    then = f" When found: {finding.rate}." if finding.runs else ""
    rate, is_low = played.rate, played.falls_short or not played.rate.hits
    today = f"{rate.hits} of {rate.runs} runs ({at_most(rate.upper)})" if is_low else rate
    return "\n".join(
        [
            *(plan_lines(finding.plan, speed) if finding.plan else [recipe(labels, speed)]),
            f"Today it {verb} in {today}.{then}",
            *([verdicts.failure(played.fault)] if played.fault else []),
        ]
    )


def hunt_json(outcome: Outcome) -> dict[str, Any]:
    best = outcome.best_rate
    return {
        "steps": outcome.steps,
        "stopped": outcome.stopped,
        "findings": [finding_json(item, outcome.steps_per_second) for item in outcome.evidence],
        "witnesses": [
            {
                "file": str(f.file.resolve()),
                "seed": f.seed,
                "actions": f.actions,
                "hits": f.hits,
                "runs": f.runs,
            }
            for f in (item.finding for item in outcome.witnesses)
        ],
        "best_rate": best and {"hits": best.hits, "runs": best.runs},
        "report": str(outcome.report.resolve()),
        "spent": outcome.spent,
        "nearest": outcome.last.nearest,
        "rejected": outcome.rejected,
        "advice": outcome.advice,
        "error": outcome.error,
    }


def finding_json(item: Evidence, speed: float | None) -> dict[str, Any]:
    finding = item.finding
    names = ("kind", "group", "actions", "hits", "runs", "found_at_step")
    return {
        "file": str(finding.file.resolve()),
        **{name: getattr(finding, name) for name in names},
        "fault": finding.fault and finding.fault._asdict(),
        "lower_bound": finding.rate.lower,
        "recipe": recipe(item.told, speed),
        "plan": finding.plan,
        "reactions": [point._asdict() for point in finding.reactions],
        "apart": verdicts.distinction(item) or None,
        "shrunk_from": finding.shrunk_from and finding.shrunk_from._asdict(),
        "jitter": [point._asdict() for point in finding.jitter],
        "tolerance": finding.tolerance,
        "knockouts": [part._asdict() for part in finding.knockouts],
        "decided_at_step": finding.decided and finding.decided.start,
    }


def replay_json(played: Replay, page: Path) -> dict[str, Any]:
    rate, fault = played.rate, played.fault and played.fault._asdict()
    summary = {"hits": rate.hits, "runs": rate.runs, "lower_bound": rate.lower}
    return {**summary, "upper_bound": rate.upper, "fault": fault, "page": str(page.resolve())}


def recheck_json(item: Recheck) -> dict[str, Any]:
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
        "moved_to": item.moved_to and finding_json(item.moved_to, item.steps_per_second),
        "fault": item.fault and item.fault._asdict(),
        "other_exploits": [str(file.resolve()) for file in item.others],
        "values_gone": item.unseen.gone if item.unseen else [],
        "doubt": item.doubt or None,
    }


def check_json(checkup: Checkup) -> dict[str, Any]:
    speed = checkup.speed
    return {
        "ok": checkup.ok,
        **asdict(checkup),
        "speed": speed and {**asdict(speed), "budget_seconds": speed.budget_seconds},
    }


def check_text(checkup: Checkup) -> str:
    rows = [("ok", text) for text in checkup.passed]
    rows += [("speed", str(checkup.speed))] * bool(checkup.speed)
    rows += [("note", f"{note.code}: {note.message}") for note in checkup.notes]
    rows += [("PROBLEM", f"{problem.code}: {problem.message}") for problem in checkup.problems]
    lines = []
    for label, text in rows:
        wrapped = [
            line
            for paragraph in text.split("\n")
            for line in textwrap.wrap(paragraph, 90, break_on_hyphens=False, break_long_words=False)
        ]
        lines += [f"{'' if number else label:<9}{line}" for number, line in enumerate(wrapped)]
    verdict = "is fit to be searched"
    if not checkup.ok:
        verdict = f"has {counted(len(checkup.problems), 'problem')}"
    return "\n".join([*lines, f"{checkup.name} {verdict}."])
