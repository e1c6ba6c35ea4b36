"""Findings as pytest tests. pytest loads this in every project, so it imports little."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

_FOLDER = "findings"


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("breakplay", "rechecking breakplay findings").addoption
    add("--breakplay-spec", metavar="SPEC", help="recheck on this spec's game")
    add("--breakplay-seed", type=int, default=0, metavar="N", help="picks the runs' seeds")
    add("--breakplay-budget", metavar="STEPS", help="for the search near a recipe, such as 200k")
    add("--breakplay-time", metavar="T", help="for the search near a recipe, such as 90s")
    add("--breakplay-workers", type=int, metavar="N", help="by default one for each core")
    add("--breakplay-cluster", metavar="ADDRESS", help="a Dask scheduler whose workers play")
    add("--breakplay-out", metavar="DIR", help="where new recipes go; by default hunts")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    """Under a path that was asked for, or in a folder named findings: not every old hunt."""
    if file_path.suffix != ".json":
        return None
    config, session = parent.config, parent.session
    top = (config.rootpath, config.invocation_params.dir)
    asked = any(session.isinitpath(p) and p not in top for p in (file_path, *file_path.parents))
    if not asked and file_path.parent.name != _FOLDER and not session.isinitpath(file_path.parent):
        return None
    from breakplay.findings.files import is_finding

    return FindingFile.from_parent(parent, path=file_path) if is_finding(file_path) else None


class FindingFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield RecheckItem.from_parent(self, name="recheck")


class RecheckItem(pytest.Item):
    def runtest(self) -> None:
        from breakplay import BreakplayError, recheck_findings
        from breakplay.cli import units
        from breakplay.report.verdicts import verdict_lines

        options: Any = self.config.option
        try:
            (recheck,) = recheck_findings(
                self.path,
                spec=options.breakplay_spec,
                seed=options.breakplay_seed,
                budget=units.parse_steps(options.breakplay_budget)
                if options.breakplay_budget
                else None,
                time=units.parse_seconds(options.breakplay_time)
                if options.breakplay_time
                else None,
                workers=options.breakplay_workers,
                out=options.breakplay_out,
                cluster=options.breakplay_cluster,
            )
        except BreakplayError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        text = "\n".join(verdict_lines(recheck))
        self.user_properties.append(("verdict", recheck.verdict))
        self.add_report_section("call", "breakplay", text)
        if recheck.fails:
            pytest.fail(text, pytrace=False)
        if recheck.verdict == "inconclusive":
            pytest.skip(text)
        if recheck.verdict != "fixed":
            pytest.xfail(text)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.path.name
