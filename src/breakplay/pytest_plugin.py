"""Findings as pytest tests. pytest loads this in every project, so it imports little."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

_FOLDER = "findings"
_FORMAT = "breakplay-finding"
_FORMAT_KEY = re.compile(rf'"format"\s*:\s*"{_FORMAT}"'.encode())
_FIRST_BYTES, _MOST_BYTES = 4096, 16 << 20
_MODERN = hasattr(pytest, "version_tuple")  # From pytest 7.


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("breakplay", "rechecking breakplay findings").addoption
    add("--breakplay-spec", metavar="SPEC", help="recheck on this spec's game")
    add("--breakplay-seed", type=int, default=0, metavar="N", help="picks the runs' seeds")
    add("--breakplay-budget", metavar="STEPS", help="for the search near a recipe, such as 200k")
    add("--breakplay-time", metavar="T", help="for the search near a recipe, such as 90s")
    add("--breakplay-workers", type=int, metavar="N", help="by default one for each core")
    add("--breakplay-cluster", metavar="ADDRESS", help="a Dask scheduler whose workers play")
    add("--breakplay-out", metavar="DIR", help="where new recipes go; by default hunts")


def _collect(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    if file_path.suffix == ".json" and _is_wanted(file_path, parent, Path):
        return FindingFile.from_parent(parent, path=file_path)
    return None


def _collect_before_7(path: Any, parent: pytest.Collector) -> pytest.File | None:
    if path.ext == ".json" and _is_wanted(Path(path), parent, type(path)):
        return FindingFile.from_parent(parent, fspath=path)
    return None


# pytest refuses to start if a hook names an argument that its version does not have.
pytest_collect_file = _collect if _MODERN else _collect_before_7


def _is_wanted(path: Path, parent: pytest.Collector, path_type: Callable[[Path], Any]) -> bool:
    """Only findings under a named path or in a folder called findings, so no old hunts."""
    config: Any = parent.config
    top = (config.rootpath if _MODERN else Path(config.rootdir), config.invocation_params.dir)
    asked = any(
        parent.session.isinitpath(path_type(above)) and (above not in top or above == path.parent)
        for above in (path, *path.parents)
    )
    return (asked or path.parent.name == _FOLDER) and _is_finding(path)


def _is_finding(path: Path) -> bool:
    """Whether its "format" says so. A damaged finding counts, so that its test fails."""
    likely = path.parent.name == _FOLDER or path.name.startswith("finding")
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES if likely else _FIRST_BYTES)
            if not _FORMAT_KEY.search(data.replace(b"\0", b"")):  # UTF-16 has zeros in between.
                return False
            document = json.loads(data + file.read(_MOST_BYTES))
    except OSError:
        return False
    except (ValueError, RecursionError):
        return True
    return isinstance(document, dict) and document.get("format") == _FORMAT


class FindingFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield RecheckItem.from_parent(self, name="recheck")


class RecheckItem(pytest.Item):
    def runtest(self) -> None:
        from breakplay import BreakplayError, recheck_findings
        from breakplay.cli import units
        from breakplay.report.verdicts import verdict_lines

        options: Any = self.config.option
        budget, time = options.breakplay_budget, options.breakplay_time
        try:
            (recheck,) = recheck_findings(
                self.reportinfo()[0],
                spec=options.breakplay_spec,
                seed=options.breakplay_seed,
                budget=units.parse_steps(budget) if budget else None,
                time=units.parse_seconds(time) if time else None,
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
        if recheck.finding.accepted is not None and not recheck.passes:
            pytest.xfail(text)

    def reportinfo(self) -> tuple[Path, int, str]:
        path = self.path if _MODERN else Path(self.fspath)
        return path, 0, path.name
