"""The command that says whether a game and its spec are fit to be searched."""

from __future__ import annotations

import json as jsonlib
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import breakplay
from breakplay.cli import display, units

if TYPE_CHECKING:
    from breakplay.exploits.checks.checkup import Checkup


def check(
    spec: Path,
    /,
    *,
    time: str = "60s",
    budget: str = "1M",
    workers: int | None = None,
    json: bool = False,
) -> int:
    """Say whether a game and its spec are fit to be searched.

    Parameters
    ----------
    spec
        The TOML file that names the game and the target.
    time
        The longest time to play, such as 20s or 5m. A fast game needs much less.
    budget
        The game steps of the hunt whose time is to be estimated.
    workers
        The processes of that hunt. By default one for each core.
    json
        Print one JSON object.
    """
    checkup = breakplay.check_spec(
        spec,
        time=units.parse_seconds(time),
        budget=units.parse_steps(budget),
        workers=workers,
        on_question=lambda question: display.say(f"{question} ...", error=True),
    )
    display.say(jsonlib.dumps(_json(checkup)) if json else _text(checkup))
    return int(not checkup.ok)


def _json(checkup: Checkup) -> dict[str, Any]:
    speed = checkup.speed
    return {
        "ok": checkup.ok,
        **asdict(checkup),
        "speed": speed and {**asdict(speed), "budget_seconds": speed.budget_seconds},
    }


def _text(checkup: Checkup) -> str:
    from breakplay.exploits.checks.checkup import counted

    rows = [("ok", text) for text in checkup.passed]
    rows += [("speed", str(checkup.speed))] * bool(checkup.speed)
    rows += [("note", f"{note.code}: {note.message}") for note in checkup.notes]
    rows += [("PROBLEM", f"{problem.code}: {problem.message}") for problem in checkup.problems]
    lines = []
    for label, text in rows:
        wrapped = [
            line
            for paragraph in text.split("\n")
            for line in textwrap.wrap(paragraph, 90, break_on_hyphens=False, break_long_words=False)
        ]
        lines += [f"{'' if number else label:<9}{line}" for number, line in enumerate(wrapped)]
    verdict = "is fit to be searched"
    if not checkup.ok:
        verdict = f"has {counted(len(checkup.problems), 'problem')}"
    return "\n".join([*lines, f"{checkup.name} {verdict}."])
