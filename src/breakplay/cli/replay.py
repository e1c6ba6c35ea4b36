"""The replay command."""

from __future__ import annotations

from pathlib import Path

import breakplay
from breakplay.cli import display


def replay(
    finding: Path,
    /,
    *,
    spec: Path | None = None,
    runs: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    out: Path | None = None,
    gif: Path | None = None,
    json: bool = False,
) -> int:
    """Play a finding again on fresh seeds: its rate today, and a page with its animation.

    Parameters
    ----------
    finding
        A finding's JSON file or, with --spec, a plan's.
    spec
        Play on this spec's game and target, in place of those in the finding.
    runs
        How many runs to play. By default 100 or, for a crash or a hang, as many as it had.
    seed
        Picks the runs' seeds.
    workers
        Processes, each with one game. By default one for each core.
    out
        The page to write, or a folder for it. By default it goes beside the finding.
    gif
        Also write the animation to this file.
    json
        Print one JSON object.
    """
    from breakplay.report.terminal import replay_json, replay_text

    page = out or finding.parent
    if page.is_dir() or not page.suffix or not out:
        page /= f"{finding.stem}-replay.html"
    played = breakplay.replay_finding(
        finding, spec=spec, runs=runs, seed=seed, workers=workers, page=page, gif=gif
    )
    display.show(replay_json(played, page) if json else f"{replay_text(played)}\nPage: {page}")
    return 0
