"""The tune command."""

from __future__ import annotations

from pathlib import Path

from breakplay.cli import display
from breakplay.cli.ghost import GhostOptions


def tune(
    matches: list[Path],
    /,
    *,
    trials: int | None = None,
    grid: int | None = None,
    hold_out: str | None = None,
    options: GhostOptions | None = None,
) -> int:
    """Search an agent's parameters on recorded matches, and test the best on held-out play.

    A parameter that you give a value is held at it.

    Parameters
    ----------
    matches
        Matches, or folders of them, in the order in which they were played.
    trials
        Search by Optuna, with this many trials.
    grid
        Search a grid with this many points a side. It is 11 without --trials.
    hold_out
        The last third of the matches, or of each one's time. By default matches, given three.
    """
    from breakplay.api.tune import tune_agent
    from breakplay.ghosts.bench.files import tuning_json
    from breakplay.report.ghosts.text import tuning_text

    options = options or GhostOptions()
    tuning = tune_agent(matches, trials=trials, grid=grid, hold_out=hold_out, **options.arguments())
    display.show(tuning_json(tuning) if options.json else tuning_text(tuning))
    return options.status(tuning.held_out)
