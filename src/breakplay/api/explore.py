"""The explore command."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from breakplay.api.arguments import pools
from breakplay.api.searching import Arguments
from breakplay.exploits.explore.exploring import Explorer
from breakplay.exploits.explore.levelmap import LevelMap, load_map
from breakplay.exploits.explore.outcome import Exploration
from breakplay.exploits.findings.runs import keep_runs
from breakplay.exploits.hunt.folder import claim
from breakplay.exploits.hunt.outcome import Progress
from breakplay.spec import Spec, load_spec


def run_exploration(
    spec: str | Path | Spec,
    *,
    out: str | Path | None = None,
    seed: int | None = None,
    budget: int | None = None,
    time: float | None = None,
    findings: int | None = None,
    workers: int | None = None,
    start: Sequence[Any] = (),
    known: Sequence[str | Path] = (),
    resume: bool = False,
    cluster: str | None = None,
    against: str | Path | LevelMap | None = None,
    on_progress: Callable[[Progress], Any] | None = None,
) -> Exploration:
    """Map where a player can get to, and write the map and all that went wrong to `out`.

    It spends its whole budget, unless it has `findings` findings before. `against` is an earlier
    exploration's folder, with which the report compares this one. The other arguments, and the
    errors, are those of `run_hunt`.
    """
    from breakplay.report.explore import check_comparable, level_picture, write_report

    spec = (spec if isinstance(spec, Spec) else load_spec(spec)).for_exploring()
    given = {"seed": seed, "budget": budget, "time": time, "findings": findings}
    arguments, open_pool = Arguments(given, workers, start, known), pools(cluster)
    earlier = load_map(Path(against)) if isinstance(against, str | Path) else against
    if earlier:
        check_comparable(spec, earlier)
    level_picture(spec)  # One that cannot be read is refused before the night is spent.
    with claim(spec, out, resume) as home:
        options = arguments.settle(spec, home)
        if options.counts != "any":
            options = replace(options, findings=sys.maxsize)
        exploration = Explorer(options, on_progress).run(open_pool)
        if exploration.map:
            exploration.map.write(home.folder)
        keep_runs(exploration.evidence)
        write_report(exploration, earlier)
    return exploration
