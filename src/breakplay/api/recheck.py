"""The recheck command."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from breakplay.api.arguments import check_limits, listed, pools
from breakplay.core.files import check_output
from breakplay.errors import BreakplayError
from breakplay.exploits.explore.recheck import recheck_witness
from breakplay.exploits.findings import Finding
from breakplay.exploits.findings.accepted import FOLDER as ACCEPTED, is_about
from breakplay.exploits.findings.files import finding_files, is_finding, load_finding, loadable
from breakplay.exploits.findings.project import spec_of, stored_spec
from breakplay.exploits.hunt.recheck import Recheck, Settings, recheck_one
from breakplay.spec import Spec, load_spec
from breakplay.workers.pool import all_cores


def recheck_findings(
    findings: str | Path | Sequence[str | Path],
    *,
    spec: str | Path | Spec | None = None,
    seed: int = 0,
    budget: int | None = None,
    time: float | None = None,
    workers: int | None = None,
    out: str | Path | None = None,
    junit: str | Path | None = None,
    page: str | Path | None = None,
    cluster: str | None = None,
    on_verdict: Callable[[Recheck], Any] | None = None,
) -> list[Recheck]:
    """A verdict for each finding, or folder of them, on today's game or on that of `spec`.

    `budget` bounds all the steps spent on a finding, and `time` its searches. A new recipe is
    written under `out`. `page` names an HTML page to write.

    Raises `BreakplayError` if a game cannot start.
    """
    from breakplay.report.junit import write_junit
    from breakplay.report.pages import write_recheck

    def write(error: BaseException | None) -> None:
        """After an error too: an earlier run's green file must not stand for this one."""
        if junit:
            write_junit(rechecks, Path(junit), error)
        if page and (rechecks or Path(page).exists()):
            write_recheck(rechecks, Path(page), error)

    for target, kind in ((junit, "junit"), (page, "page")):
        if target:
            check_output(Path(target), kind)
    rechecks: list[Recheck] = []
    try:
        workers = all_cores() if workers is None else workers
        check_limits(seed, 1 if budget is None else budget, time, workers)
        found = [load_finding(file) for file in finding_files(listed(findings))]
        if not found:
            raise BreakplayError("Name a finding, or a folder of them.")
        given = spec if spec is None or isinstance(spec, Spec) else load_spec(spec)
        specs = [given or spec_of(finding) for finding in found]
        settings = Settings(seed, budget, time, workers, pools(cluster), bool(page))
        for finding, played in zip(found, specs, strict=True):
            new = [item.moved_to.finding for item in rechecks if item.moved_to and item.others]
            others = _other_exploits(finding, played, [*found, *new])
            numbered = (Path(out or "hunts", f"{finding.file.stem}-moved-{n}") for n in count(1))
            folder = next(folder for folder in numbered if not folder.exists())
            judge = recheck_witness if finding.is_witness and not finding.fault else recheck_one
            rechecks.append(judge(finding, played, others, folder, settings))
            if on_verdict:
                on_verdict(rechecks[-1])
    except BaseException as error:
        write(error)
        raise
    write(None)
    return rechecks


def _other_exploits(finding: Finding, spec: Spec, named: list[Finding]) -> list[Finding]:
    """The findings in the same game that have a verdict of their own, or are accepted."""
    folders = (finding.file.parent, spec.folder / ACCEPTED)
    files = [file for folder in folders for file in sorted(folder.glob("*.json"))]
    beside = [
        f
        for f in loadable(filter(is_finding, files))
        if f.file.parent == folders[0] or f.accepted is not None
    ]
    others: dict[str, Finding] = {}
    for other in (*named, *beside):
        is_same = other.actions == finding.actions or (other.group and other.group == finding.group)
        if not is_same and (is_about(other, stored_spec(finding)) or is_about(other, spec)):
            others.setdefault(json.dumps(other.actions), other)
    return list(others.values())
