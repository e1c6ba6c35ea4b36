"""The hunt command."""

from __future__ import annotations

import contextlib
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import breakplay
from breakplay.cli import display, units


def hunt(
    spec: Path,
    /,
    *,
    out: Path | None = None,
    seed: int | None = None,
    budget: str | None = None,
    time: str | None = None,
    findings: int | None = None,
    workers: int | None = None,
    strategy: str | None = None,
    start: Annotated[list[Path] | None, Parameter(consume_multiple=False)] = None,
    known: Annotated[list[Path] | None, Parameter(consume_multiple=False)] = None,
    resume: bool = False,
    cluster: str | None = None,
    fail_on_finding: bool = False,
    fail_on_hit: bool = False,
    json: bool = False,
) -> int:
    """Search for a way to make the spec's unwanted thing happen reliably.

    Parameters
    ----------
    spec
        The TOML file that names the game and the target.
    out
        The folder for the findings and report.html. By default a new one under hunts/.
    seed
        The same seed and budget give the same findings. By default 0.
    budget
        The most game steps in all, such as 50000 or 2M. 1M without --time.
    time
        The longest time, such as 90s, 10m or 8h.
    findings
        Stop at this many different ones, of any kind. By default it stops at the first way to the
        target, and reports crashes and hangs beside it.
    workers
        Processes, each with one game. By default one for each core.
    strategy
        default, paper, random, or your own as file.py:name.
    start
        A finding, a hunt's folder or a JSON list of actions to start from. Can be repeated.
    known
        A finding, or a folder of them, that is not to be found again. Can be repeated.
    resume
        Go on with the hunt in --out, or with this spec's latest under hunts/.
    cluster
        A Dask scheduler, such as tcp://10.0.0.5:8786, whose workers play in place of local ones.
    fail_on_finding
        Exit with 1 if anything is found, or if the hunt was stopped before it played.
    fail_on_hit
        As --fail-on-finding, and also if the unwanted thing happened in even one run.
    json
        Print one JSON object.
    """
    from breakplay.report.terminal import hunt_json, hunt_text

    # A user's strategy runs in this process, and may print.
    with display.live_progress() as on_progress, contextlib.redirect_stdout(sys.stderr):
        outcome = breakplay.run_hunt(
            spec,
            out=out,
            seed=seed,
            budget=None if budget is None else units.parse_steps(budget),
            time=None if time is None else units.parse_seconds(time),
            findings=findings,
            workers=workers,
            strategy=strategy,
            start=start or (),
            known=known or (),
            resume=resume,
            cluster=cluster,
            on_progress=on_progress,
        )
    display.show(hunt_json(outcome) if json else hunt_text(outcome))
    if outcome.error:
        display.say(outcome.error, error=True)
        return 2
    if outcome.inconclusive:
        display.say(outcome.inconclusive, error=True)
    fails = outcome.findings or outcome.inconclusive or (fail_on_hit and outcome.last.hits)
    return 1 if fails and (fail_on_finding or fail_on_hit) else 0
