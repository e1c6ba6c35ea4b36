"""The commands."""

from __future__ import annotations

import contextlib
import json as jsonlib
import sys
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

from cyclopts import App, CycloptsError, Group, Parameter

import breakplay
from breakplay.cli import arena, check, collect, display, ghost, init, recheck, units, view
from breakplay.cli.failure import internal_error
from breakplay.errors import BreakplayError

_HUNTING, _GHOSTS = Group("Hunt", sort_key=0), Group("Ghosts", sort_key=1)

app = App(
    name="breakplay",
    help="Find and prove exploits in games, and test bots against recorded players.",
    version=lambda: version("breakplay"),
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)


@app.command(group=_HUNTING)
def hunt(
    spec: Path,
    /,
    *,
    out: Path | None = None,
    seed: int | None = None,
    budget: str | None = None,
    time: str | None = None,
    findings: int | None = None,
    workers: int | None = None,
    strategy: str | None = None,
    start: Annotated[list[Path] | None, Parameter(consume_multiple=False)] = None,
    known: Annotated[list[Path] | None, Parameter(consume_multiple=False)] = None,
    resume: bool = False,
    cluster: str | None = None,
    fail_on_finding: bool = False,
    json: bool = False,
) -> int:
    """Search for a way to make the spec's unwanted thing happen reliably.

    Parameters
    ----------
    spec
        The TOML file that names the game and the target.
    out
        The folder for the findings and report.html. By default a new one under hunts/.
    seed
        The same seed and budget give the same findings. By default 0.
    budget
        The most game steps for search and confirmation, such as 50000 or 2M. 1M without --time.
    time
        The longest time, such as 90s, 10m or 8h.
    findings
        Stop at this many different ones, of any kind. By default it stops at the first way to the
        target, and reports crashes and hangs beside it.
    workers
        Processes, each with one game. By default one for each core.
    strategy
        default, paper, random, or your own as file.py:name.
    start
        A finding, a hunt's folder or a JSON list of actions to start from. Can be repeated.
    known
        A finding, or a folder of them, that is not to be found again. Can be repeated.
    resume
        Go on with the hunt in --out, or with this spec's latest under hunts/.
    cluster
        A Dask scheduler, such as tcp://10.0.0.5:8786, whose workers play in place of local ones.
    fail_on_finding
        Exit with 1 if anything is found, or if the hunt was stopped before it played.
    json
        Print one JSON object.
    """
    # A user's strategy runs in this process, and may print.
    with display.live_progress() as show, contextlib.redirect_stdout(sys.stderr):
        outcome = breakplay.run_hunt(
            spec,
            out=out,
            seed=seed,
            budget=None if budget is None else units.parse_steps(budget),
            time=None if time is None else units.parse_seconds(time),
            findings=findings,
            workers=workers,
            strategy=strategy,
            start=start or (),
            known=known or (),
            resume=resume,
            cluster=cluster,
            on_progress=show,
        )
    display.say(jsonlib.dumps(display.hunt_json(outcome)) if json else display.hunt_text(outcome))
    if outcome.error:
        display.say(outcome.error, error=True)
        return 2
    if outcome.inconclusive:
        display.say(outcome.inconclusive, error=True)
    return 1 if fail_on_finding and (outcome.findings or outcome.inconclusive) else 0


@app.command(group=_HUNTING)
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
        A finding's JSON file.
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
    page = out or finding.parent
    if page.is_dir() or not page.suffix or not out:
        page /= f"{finding.stem}-replay.html"
    played = breakplay.replay_finding(
        finding, spec=spec, runs=runs, seed=seed, workers=workers, page=page, gif=gif
    )
    rate = played.rate
    if json:
        summary = {"hits": rate.hits, "runs": rate.runs, "lower_bound": rate.lower}
        fault = played.fault and played.fault._asdict()
        display.say(jsonlib.dumps({**summary, "fault": fault, "page": str(page.resolve())}))
    else:
        display.say(f"{display.replay_text(played)}\nPage: {page}")
    return 0


command: Callable[..., int]
for command in (init.init, check.check, recheck.recheck, recheck.accept):
    app.command(command, group=_HUNTING)
for command in (arena.arena, collect.collect, view.view, ghost.ghost, ghost.tune):
    app.command(command, group=_GHOSTS)
collect.matches.group = _GHOSTS
app.command(collect.matches, name="matches")


def run(arguments: list[str] | None = None) -> int:
    """The exit status: 0 it ran, 1 a test failed, 2 bad input or any other error."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        return int(app(arguments, exit_on_error=False, print_error=False) or 0)
    except (BreakplayError, CycloptsError) as error:
        display.say(str(error), error=True)
        if "--json" in arguments:
            display.say(jsonlib.dumps({"error": str(error)}))
        return 2
    except KeyboardInterrupt:
        display.say("Interrupted.", error=True)
        return 130
    except BaseException as error:  # A library, or a user's strategy, may call sys.exit(1).
        return internal_error(error, arguments)
