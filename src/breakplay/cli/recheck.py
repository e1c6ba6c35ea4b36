"""The recheck command."""

from __future__ import annotations

from pathlib import Path

import breakplay
from breakplay.cli import display, units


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

    A goal that an exploration reached is reachable or unreachable.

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
        Where the page, recheck.html, and new recipes go. By default hunts/.
    junit
        Also write the verdicts to this JUnit XML file.
    cluster
        A Dask scheduler, such as tcp://10.0.0.5:8786, whose workers play in place of local ones.
    json
        Print one JSON object.
    """
    from breakplay.report.terminal import recheck_json
    from breakplay.report.verdicts import verdict_lines

    page = Path(out or "hunts", "recheck.html")
    rechecks = breakplay.recheck_findings(
        findings,
        spec=spec,
        seed=seed,
        budget=None if budget is None else units.parse_steps(budget),
        time=None if time is None else units.parse_seconds(time),
        workers=workers,
        out=out,
        junit=junit,
        page=page,
        cluster=cluster,
        on_verdict=lambda item: display.say("\n".join(verdict_lines(item)), error=json),
    )
    if json:
        verdicts = [recheck_json(item) for item in rechecks]
        display.show({"findings": verdicts, "page": str(page.resolve())})
    else:
        display.say(f"Page: {page}")
    return int(any(item.fails for item in rechecks))
