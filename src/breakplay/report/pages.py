"""The HTML pages: each is one file that needs no network."""

from __future__ import annotations

import json
import os
import re
import shlex
import subprocess
from collections.abc import Sequence
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Any

from breakplay.core.files import write_output
from breakplay.exploits.hunt.options import NO_BUDGET
from breakplay.report import verdicts, words
from breakplay.report.comparison import compare
from breakplay.report.plots import BOX
from breakplay.report.progress import course
from breakplay.report.routes import routes
from breakplay.report.scene import Scene, scene
from breakplay.report.templating import asset, csp_hash, environment_for

if TYPE_CHECKING:
    from breakplay.exploits.findings.evidence import Evidence, Replay
    from breakplay.exploits.hunt.outcome import Outcome
    from breakplay.exploits.hunt.recheck import Recheck

# Bytes of pictures, chosen so that a page can still be sent by email.
_PER_FILM = 3_000_000
_PER_PAGE = 9_000_000


def write_report(outcome: Outcome) -> None:
    """Write a hunt's page to `outcome.report`. Raises `BreakplayError` if that cannot be done."""
    speed = outcome.steps_per_second
    budget = film_budget(len(outcome.evidence) + len(outcome.witnesses))
    run = None if outcome.evidence or outcome.witnesses else outcome.nearest_run
    page = render(
        "report.html",
        outcome=outcome,
        findings=[(item, _scene(item, speed, budget)) for item in outcome.evidence],
        witnesses=[(item, _scene(item, speed, budget)) for item in outcome.witnesses],
        nearest=scene(run.labels, run.actions, [run], speed, budget) if run else None,
        course=course(outcome),
    )
    write_output(outcome.report, page)


def write_replay(replay: Replay, path: Path) -> None:
    """Write the page for a finding played again. Raises `BreakplayError` if that cannot be done."""
    page = render(
        "replay.html",
        replay=replay,
        finding=replay.evidence.finding,
        today=replay.rate,
        fault=replay.fault,
        scene=_scene(replay.evidence, replay.steps_per_second, _PER_FILM),
    )
    write_output(path, page)


def write_recheck(rechecks: Sequence[Recheck], path: Path, error: BaseException | None) -> None:
    """Write the page of verdicts. `error` is what kept other findings from having one."""
    budget = film_budget(len(rechecks))
    page = render(
        "recheck.html",
        rechecks=[(item, compare(item, budget)) for item in rechecks],
        stopped=error and (str(error) or "It was interrupted."),
    )
    write_output(path, page)


def _scene(evidence: Evidence, speed: float | None, budget: int) -> Scene:
    finding = evidence.finding
    return scene(evidence.labels, finding.actions, evidence.recordings, speed, budget, finding.plan)


def film_budget(films: int) -> int:
    """The bytes for each animation on a page."""
    return min(_PER_FILM, _PER_PAGE // max(1, films))


def render(
    template: str,
    package: str | None = None,
    styles: Sequence[str] = (),
    scripts: Sequence[str] = (),
    **values: Any,
) -> bytes:
    """A page. A `package` under `report` adds its templates, and these styles and scripts."""
    own = [f"breakplay.report.{package}"] if package else []
    environment = environment_for(*own, "breakplay.report")
    environment.globals.update(BOX=BOX, routes=routes, verdicts=verdicts)
    environment.filters.update(
        at_least=words.at_least,
        at_most=words.at_most,
        clock=words.clock,
        counted=words.count,
        duration=words.duration,
        around_flags=re.compile(r"(?<= )(--[a-z-]+)").split,
        limit=_limit,
        number=words.number,
        percent=words.percent,
        commas="{:,}".format,
        place="{:.2%}".format,
        shell=_shell,
        text=_text,
    )
    style = "".join(map(_asset, ("page.css", "scene.css", "lessons.css")))
    style += "".join(asset(f"{package}/templates/{name}") for name in styles)
    script = _asset("player.js")
    script += "".join(asset(f"{package}/templates/{name}") for name in scripts)
    policy = (
        f"default-src 'none'; img-src data:; style-src {csp_hash(style)}; "
        f"script-src {csp_hash(script)}; base-uri 'none'; form-action 'none'"
    )
    page = environment.get_template(template).render(
        style=style, script=script, policy=policy, **values
    )
    # A file name that is not UTF-8 holds lone surrogates.
    return page.encode("utf-8", errors="replace")


def _shell(path: Path) -> str:
    """A file as a command names it: from the working folder, or if it is elsewhere, its own."""
    here = Path.cwd()
    if path.is_absolute():
        path = path.relative_to(here) if path.is_relative_to(here) else Path(path.name)
    return subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(str(path))


def _limit(budget: int) -> str:
    return "no limit but the time" if budget >= NO_BUDGET else words.count(budget, "game step")


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _asset(name: str) -> str:
    return (resources.files("breakplay.report") / "templates" / name).read_text(encoding="utf-8")
