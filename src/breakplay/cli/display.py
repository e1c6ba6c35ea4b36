"""What the terminal shows."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from breakplay.exploits.findings.evidence import Evidence, Replay
    from breakplay.exploits.hunt.outcome import Outcome, Progress

_LOG_SECONDS = 5.0
_STOPS = {
    "findings": "it has the findings asked for",
    "budget": "the budget is spent",
    "time": "the time is up",
    "interrupted": "it was interrupted. Add --resume to go on",
    "exhausted": "the strategy has nothing more to try",
    "error": "of an error",
}


def say(text: str, *, error: bool = False) -> None:
    """Print text that may hold a user's words. They cannot steer or break the terminal."""
    stream = sys.stderr if error else sys.stdout
    safe = "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)
    encoding = stream.encoding or "utf-8"
    try:
        print(safe.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
    except BrokenPipeError:  # The reader has gone, as after "| head". The files still matter.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _line(progress: Progress) -> str:
    nearest = "-" if progress.nearest is None else f"{progress.nearest:.4g}"
    return (
        f"{progress.phase:<10} {progress.steps:,} steps, "
        f"{progress.steps / max(progress.seconds, 1e-9):,.0f}/s, "
        f"nearest {nearest}, hits {progress.hits:,}, findings {progress.findings}"
    )


@contextlib.contextmanager
def live_progress() -> Iterator[Callable[[Progress], None]]:
    """One live line on a terminal; in a log, a line every few seconds. Both on standard error."""
    from rich.console import Console

    console = Console(stderr=True)
    if console.is_terminal:
        with console.status("starting") as status:
            yield lambda progress: status.update(_line(progress))
        return
    due = 1.0

    def log(progress: Progress) -> None:
        nonlocal due
        if progress.seconds >= due:
            due = progress.seconds + _LOG_SECONDS
            say(_line(progress), error=True)

    yield log


def hunt_text(outcome: Outcome) -> str:
    from breakplay.report import recipe, verdicts

    notes: tuple[str, ...]
    lines, speed = [], outcome.steps_per_second
    for item in outcome.evidence:
        finding, chance = item.finding, outcome.random_play
        if finding.fault:
            lines.append(f"{finding.name} ({finding.kind}): {recipe(item.labels, speed)}")
            notes = (*verdicts.fault_lines(finding), verdicts.shrinking(item), str(finding.file))
            lines += [f"  {note}" for note in notes if note]
            continue
        group = ", ".join(f"{name} = {value}" for name, value in finding.group.items())
        beside = f"; random play: {chance.hits} of {chance.runs}" if chance else ""
        notes = (
            verdicts.distinction(item),
            verdicts.shrinking(item),
            verdicts.timing(finding, speed),
        )
        lines += [
            f"{finding.name}{f' ({group})' if group else ''}: {recipe(item.labels, speed)}",
            f"  Confirmed: {outcome.unwanted} in {finding.rate}{beside}.",
            *(f"  {note}" for note in notes if note),
            f"  {finding.file}",
        ]
    lines += outcome.advice
    lines.append(
        f"Stopped after {outcome.steps:,} game steps and {outcome.last.seconds:.1f} s, "
        f"because {_STOPS[outcome.stopped]}."
    )
    return "\n".join([*lines, f"Report: {outcome.report}"])


def replay_text(played: Replay) -> str:
    from breakplay.report import recipe, verdicts

    finding = played.evidence.finding
    verb = {"target": "hits", "crash": "crashes", "hang": "hangs"}[finding.kind]
    then = f" When found: {finding.rate}." if finding.runs else ""
    return "\n".join(
        [
            recipe(played.evidence.labels, played.steps_per_second),
            f"Today it {verb} in {played.rate}.{then}",
            *([verdicts.failure(played.fault)] if played.fault else []),
        ]
    )


def hunt_json(outcome: Outcome) -> dict[str, Any]:
    return {
        "steps": outcome.steps,
        "stopped": outcome.stopped,
        "findings": [finding_json(item, outcome.steps_per_second) for item in outcome.evidence],
        "report": str(outcome.report.resolve()),
        "spent": outcome.spent,
        "nearest": outcome.last.nearest,
        "rejected": outcome.rejected,
        "advice": outcome.advice,
        "error": outcome.error,
    }


def finding_json(item: Evidence, speed: float | None) -> dict[str, Any]:
    from breakplay.report import recipe, verdicts

    finding = item.finding
    names = ("kind", "group", "actions", "hits", "runs", "found_at_step")
    return {
        "file": str(finding.file.resolve()),
        **{name: getattr(finding, name) for name in names},
        "fault": finding.fault and finding.fault._asdict(),
        "lower_bound": finding.rate.lower,
        "recipe": recipe(item.labels, speed),
        "apart": verdicts.distinction(item) or None,
        "shrunk_from": finding.shrunk_from and finding.shrunk_from._asdict(),
        "jitter": [point._asdict() for point in finding.jitter],
        "tolerance": finding.tolerance,
        "knockouts": [part._asdict() for part in finding.knockouts],
        "decided_at_step": finding.decided and finding.decided.start,
    }
