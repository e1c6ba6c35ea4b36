"""The replay command."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from breakplay.api.arguments import check_range
from breakplay.core.files import check_output
from breakplay.errors import BreakplayError
from breakplay.exploits.findings import Finding, load_finding
from breakplay.exploits.findings.evidence import Replay
from breakplay.exploits.findings.files import read_plan
from breakplay.exploits.findings.project import spec_of
from breakplay.exploits.findings.replay import replay
from breakplay.exploits.findings.witnesses import exploring_spec, target_spec
from breakplay.spec import Spec, load_spec
from breakplay.workers.pool import MAX_WORKERS, all_cores


def replay_finding(
    finding: str | Path,
    *,
    spec: str | Path | Spec | None = None,
    runs: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    page: str | Path | None = None,
    gif: str | Path | None = None,
) -> Replay:
    """Play a finding `runs` times on fresh seeds, on its own game or on that of `spec`.

    `finding` may also be a file that holds only a plan, if there is a `spec`.
    That is 100 times by default or, for a crash or a hang, as often as when it was found.
    `page` and `gif` name an HTML page and an animation to write.
    """
    from breakplay.report import write_gif, write_replay

    if (plan := read_plan(file := Path(finding))) is None:
        found = load_finding(file)
    elif spec is None:
        raise BreakplayError(f"{file}: a plan alone names no game. Name a spec with --spec.")
    else:
        spec = spec if isinstance(spec, Spec) else load_spec(spec)
        spec.require_target()
        plan["steps"] = int(plan.get("steps") or spec.target.steps)
        found = Finding(file, "target", {}, [], None, 0, 0, 0, 0, spec.tables(), ".", plan=plan)
    workers = all_cores() if workers is None else workers
    check_range("runs", 1 if runs is None else runs, 1, 10_000)
    check_range("workers", workers, 1, MAX_WORKERS)
    for target, kind in ((page, "page"), (gif, "gif")):
        if target:
            check_output(Path(target), kind)
    given = spec if spec is None or isinstance(spec, Spec) else load_spec(spec)
    spec = given or spec_of(found)
    if found.is_witness and not found.fault:
        spec = target_spec(found, exploring_spec(found, spec))
    played = replay(found, spec, runs, seed, workers)
    if given:
        played = replace(played, other_spec=given.tables(), spec_file=given.file)
    if page:
        write_replay(played, Path(page))
    if gif:
        if not played.evidence.recordings:
            raise BreakplayError("The game fails before its first picture, so there is no GIF.")
        write_gif(played.evidence.recordings[0], Path(gif), played.steps_per_second, found.plan)
    return played
