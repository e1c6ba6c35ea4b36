"""The list of commands, and the exit status of each way in which one can end."""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib.metadata import version

from cyclopts import App, CycloptsError, Group, Parameter

from breakplay.cli import display
from breakplay.cli.accept import accept
from breakplay.cli.arena import arena
from breakplay.cli.check import check
from breakplay.cli.collect import collect
from breakplay.cli.explore import explore
from breakplay.cli.failure import internal_error
from breakplay.cli.ghost import ghost
from breakplay.cli.hunt import hunt
from breakplay.cli.init import init
from breakplay.cli.matches import matches
from breakplay.cli.recheck import recheck
from breakplay.cli.replay import replay
from breakplay.cli.tune import tune
from breakplay.cli.view import view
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


command: Callable[..., int]
for command in (hunt, explore, replay, init, check, recheck, accept):
    app.command(command, group=_HUNTING)
for command in (arena, collect, view, ghost, tune):
    app.command(command, group=_GHOSTS)
matches.group = _GHOSTS
app.command(matches, name="matches")


def run(arguments: list[str] | None = None) -> int:
    """The exit status: 0 it ran, 1 a test failed, 2 bad input or any other error."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        return int(app(arguments, exit_on_error=False, print_error=False) or 0)
    except (BreakplayError, CycloptsError) as error:
        display.say(str(error), error=True)
        if "--json" in arguments:
            display.show({"error": str(error)})
        return 2
    except KeyboardInterrupt:
        display.say("Interrupted.", error=True)
        return 130
    except BaseException as error:  # A library, or a user's strategy, may call sys.exit(1).
        return internal_error(error, arguments)
