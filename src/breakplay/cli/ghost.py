"""The ghost command, and the options that tune shares with it."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from breakplay.cli import display
from breakplay.errors import BreakplayError

if TYPE_CHECKING:
    from breakplay.ghosts.bench.results import GhostResult

Repeated = Annotated[list[str] | None, Parameter(consume_multiple=False)]

_LOG_SECONDS = 5.0


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class GhostOptions:
    agent: str = "adaptive"
    """adaptive, plain, still, your own as file.py:name, or the agent.json of a tuning."""
    world: str | None = None
    """Your own code that moves a bot and keeps score, as file.py:name or a spec; tanks; or duel."""
    risk: float | None = None
    """From 0, which avoids where others kill, to 1, which seeks where they die. By default 0.5."""
    memory: float | None = None
    """From 0, which goes by this match, to 1, which goes by earlier ones. By default 0.5."""
    set: Repeated = None
    """A parameter of the agent, as NAME=VALUE. Can be repeated."""
    against: str | None = None
    """Another agent or world, to compare on the same seeds. For tune, by default plain."""
    against_set: Repeated = None
    """A parameter of that agent, as NAME=VALUE. Can be repeated."""
    fail_if_worse: bool = False
    """Exit with 1 if the whole interval of the difference is below zero."""
    fail_unless_better: bool = False
    """Exit with 1 unless the whole interval of the difference is above zero."""
    objective: str = "score"
    """What counts: score (kills less deaths), kills, survival, or action (kills and deaths)."""
    earlier: Annotated[list[Path] | None, Parameter(consume_multiple=False)] = None
    """Matches that the agent remembers, and is not tested on. Can be repeated."""
    level: Annotated[list[Path] | None, Parameter(consume_multiple=False)] = None
    """With no map, a match to learn the level from, in place of the tested one. Can be repeated."""
    ghosts: str = "reactive"
    """reactive ghosts fight the agent as in a real match; recorded is the paper's procedure."""
    duel: Repeated = None
    """A setting of the duel model, as in reaction=0.25. Can be repeated."""
    runs: int | None = None
    """Spawn seeds for each match. By default up to 10 for ghost, and 2 for tune."""
    seed: int = 0
    """The same seed gives the same result."""
    workers: int | None = None
    """Processes. By default one for each core, if there is work for them."""
    cluster: str | None = None
    """A Dask scheduler, such as tcp://10.0.0.5:8786, whose workers play in place of local ones."""
    timeout: float = 10.0
    """Seconds that your agent may think in one tick before it counts as hung."""
    columns: Path | None = None
    """A TOML file that maps the column names and units of CSV matches."""
    out: Path | None = None
    """A folder for report.html, the episodes and the result."""
    chat: bool = False
    """Keep the players' chat in the report's episodes."""
    json: bool = False
    """Print one JSON object."""

    def arguments(self) -> dict[str, Any]:
        named = {"risk": self.risk, "memory": self.memory}
        passed = (
            "agent",
            "objective",
            "ghosts",
            "seed",
            "workers",
            "timeout",
            "columns",
            "out",
            "chat",
        )
        optional = {
            "against": self.against,
            "runs": self.runs,
            "world": self.world,
            "cluster": self.cluster,
        }
        return {
            **{name: getattr(self, name) for name in passed},
            **{name: value for name, value in optional.items() if value is not None},
            "parameters": _pairs("set", self.set)
            | {n: v for n, v in named.items() if v is not None},
            "against_parameters": _pairs("against-set", self.against_set),
            "duel": _pairs("duel", self.duel),
            "earlier": self.earlier or (),
            "level": self.level or (),
            "on_progress": _progress(),
        }

    def status(self, result: GhostResult) -> int:
        worse = self.fail_if_worse and result.verdict == "worse"
        return int(worse or (self.fail_unless_better and result.verdict != "better"))


def ghost(matches: list[Path], /, *, options: GhostOptions | None = None) -> int:
    """Test an agent against recorded players.

    Parameters
    ----------
    matches
        Matches, or folders of them, in the order in which they were played.
    """
    from breakplay.api.ghost import run_ghosts
    from breakplay.ghosts.bench.files import ghost_json
    from breakplay.report.ghosts.text import ghost_text

    options = options or GhostOptions()
    has_rival = options.against is not None or options.against_set
    if (options.fail_if_worse or options.fail_unless_better) and not has_rival:
        raise BreakplayError("To fail on a comparison, name the other agent: --against plain")
    result = run_ghosts(matches, **options.arguments())
    display.show(ghost_json(result) if options.json else ghost_text(result))
    return options.status(result)


def _pairs(flag: str, given: list[str] | None) -> dict[str, Any]:
    """A value is a number, true or false if it can be, and otherwise text."""
    pairs: dict[str, Any] = {}
    for pair in given or ():
        name, equals, text = (part.strip() for part in pair.partition("="))
        if not name or not equals:
            raise BreakplayError(f'--{flag} takes NAME=VALUE, not "{pair}".')
        pairs[name] = {"true": True, "false": False}.get(text, text)
        for kind in (float, int):
            with contextlib.suppress(ValueError):
                pairs[name] = kind(text)
    return pairs


def _progress() -> Callable[[int, int], None]:
    due = time.monotonic() + _LOG_SECONDS

    def log(done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _LOG_SECONDS
            display.say(f"{done:,} of {total:,} runs", error=True)

    return log
