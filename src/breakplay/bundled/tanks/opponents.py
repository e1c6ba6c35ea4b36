"""The `opponents` option: scripted bots by their habit, and agents."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from breakplay.bundled.tanks import rules
from breakplay.bundled.tanks.bots import HABITS, Bot
from breakplay.bundled.tanks.grid import Map
from breakplay.bundled.tanks.pilot import DriverFactory
from breakplay.bundled.tanks.tank import Driver
from breakplay.errors import BreakplayError, GameError, did_you_mean
from breakplay.ghosts.agents.choice import BUNDLED, Load, maker

MakeDriver = Callable[[Map, int], Driver]
"""From the map and a seed, at each reset."""


def opponents(given: Any, level: Map, folder: Path, load: Load | None) -> list[MakeDriver]:
    given = [given] if isinstance(given, str | Mapping) else given
    if not isinstance(given, list | tuple) or not 1 <= len(given) < rules.MAX_PLAYERS:
        raise GameError(
            f"opponents is a list of 1 to {rules.MAX_PLAYERS - 1} habits or agents, such as "
            f'["hunter"], not {given!r:.60}.'
        )
    return [one if callable(one) else _named(one, level, folder, load or _refuse) for one in given]


def _named(entry: Any, level: Map, folder: Path, load: Load) -> MakeDriver:
    if isinstance(entry, str) and entry in HABITS:
        return partial(Bot, HABITS[entry])
    values = dict(entry) if isinstance(entry, Mapping) else {"agent": entry}
    name = values.pop("agent", "adaptive")
    is_file = isinstance(name, str) and (":" in name or name.lower().endswith(".json"))
    if not is_file and name not in tuple(BUNDLED):
        known = [*BUNDLED] if isinstance(entry, Mapping) else [*HABITS, *BUNDLED]
        hint = did_you_mean(str(name), known) or (
            f' There are: {", ".join(known)}, your own as "my_bot.py:make", and an agent.json.'
        )
        raise BreakplayError(f'There is no bot with the habit "{name}", and no such agent.{hint}')
    from breakplay.ghosts.agents.files import choose

    choice, memories = choose(name, values, folder)
    return DriverFactory(name, maker(choice, load)[0], level, memories.get(level.text, ()))


def _refuse(reference: str, folder: Path) -> Any:
    raise BreakplayError("the game was opened without a way to load Python files.")
