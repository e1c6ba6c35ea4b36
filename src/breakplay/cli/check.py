"""The command that says whether a game and its spec are fit to be searched."""

from __future__ import annotations

from pathlib import Path

import breakplay
from breakplay.cli import display, units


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
    from breakplay.report.terminal import check_json, check_text

    checkup = breakplay.check_spec(
        spec,
        time=units.parse_seconds(time),
        budget=units.parse_steps(budget),
        workers=workers,
        on_question=lambda question: display.say(f"{question} ...", error=True),
    )
    display.show(check_json(checkup) if json else check_text(checkup))
    return int(not checkup.ok)
