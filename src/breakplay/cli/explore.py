"""The explore command."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import breakplay
from breakplay.cli import display, units
from breakplay.errors import BreakplayError


def explore(
    spec: Path,
    /,
    *,
    out: Path | None = None,
    seed: int | None = None,
    budget: str | None = None,
    time: str | None = None,
    findings: int | None = None,
    workers: int | None = None,
    strategy: Annotated[str, Parameter(show=False)] = "default",
    start: Annotated[list[Path] | None, Parameter(consume_multiple=False)] = None,
    known: Annotated[list[Path] | None, Parameter(consume_multiple=False)] = None,
    resume: bool = False,
    cluster: str | None = None,
    against: Path | None = None,
    fail_on_finding: Annotated[bool, Parameter(alias="--fail-on-hit")] = False,
    json: bool = False,
) -> int:
    """Map where a player can get to, and report the holes, traps and crashes.

    Parameters
    ----------
    spec
        The TOML file that names the game. It may have [map], [never] and [reach].
    out
        The folder for the map, the findings and report.html. By default a new one under hunts/.
    seed
        The same seed and budget give the same map and findings. By default 0.
    budget
        The most game steps in all, such as 50000 or 2M. 1M without --time.
    time
        The longest time, such as 90s, 10m or 8h.
    findings
        Stop at this many. By default it spends the whole budget.
    workers
        Processes, each with one game. By default one for each core.
    start
        A route saved from a map, a finding, or a JSON list of actions. Can be repeated.
    known
        A finding, or a folder of them, that is not to be reported again. Can be repeated.
    resume
        Go on with the exploration in --out, or with this spec's latest under hunts/.
    cluster
        A Dask scheduler, such as tcp://10.0.0.5:8786, whose workers play in place of local ones.
    against
        An earlier exploration's folder. The report shows what has opened and closed since.
    fail_on_finding
        Exit with 1 if anything went wrong, a goal was not reached, or nothing was played.
    json
        Print one JSON object.
    """
    from breakplay.exploits.explore.levelmap import load_map
    from breakplay.report.explore import explore_json, explore_text

    if strategy != "default":
        raise BreakplayError(f'Only a hunt has strategies. Leave out --strategy "{strategy}".')
    earlier = load_map(against) if against else None
    with display.live_progress() as on_progress:
        exploration = breakplay.run_exploration(
            spec,
            out=out,
            seed=seed,
            budget=None if budget is None else units.parse_steps(budget),
            time=None if time is None else units.parse_seconds(time),
            findings=findings,
            workers=workers,
            start=start or (),
            known=known or (),
            resume=resume,
            cluster=cluster,
            against=earlier,
            on_progress=on_progress,
        )
    display.show((explore_json if json else explore_text)(exploration, earlier))
    if exploration.error:
        display.say(exploration.error, error=True)
        return 2
    return int(fail_on_finding and exploration.fails)
