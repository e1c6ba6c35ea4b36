"""A world in another engine, which a spec names. docs/worlds.md has what it adds to the bridge."""

from __future__ import annotations

import atexit
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import Field

from breakplay.adapters.bridge import launch_of, messages
from breakplay.adapters.bridge.engine import Engine
from breakplay.adapters.kinds.command import CommandAdapter
from breakplay.core import Controls
from breakplay.errors import BreakplayError, suggest
from breakplay.ghosts.matches.model import Match
from breakplay.ghosts.worlds.tracks import Ghosts
from breakplay.spec import load_spec
from breakplay.spec.table import Table, checked_options
from breakplay.spec.variables import resolved

_SEEDS = 2**31


class _WorldOptions(Table):
    parameters: dict[str, list[bool | int | float | str]] = Field(
        {}, examples=["{ leash = [0.0, 400.0] }"]
    )


def prepare_engine(file: Path) -> None:
    """What may take longer than a worker is given, such as an import of assets."""
    _game_in(file).prepare(file.resolve().parent)


@cache
def bridged_world(file: Path) -> type:
    """A class that follows `World`. All its worlds share one process of the engine."""
    game = _game_in(file)
    declared = checked_options(_WorldOptions, game.options.get("world", {}), "world").parameters
    launch = launch_of(game, file.resolve().parent)
    engines = [Engine(launch)]
    atexit.register(lambda: engines[0].close())
    hello = engines[0].hello
    if not (rate := game.steps_per_second or hello.steps_per_second):
        raise BreakplayError("the game does not say its rate. Set steps_per_second in [game].")

    class Bridged:
        parameters = {name: _range(ends) for name, ends in declared.items()}  # noqa: RUF012
        ticks_per_second = rate

        def __init__(self, match: Match, **values: Any) -> None:
            for name in values.keys() - declared.keys():
                raise BreakplayError(f'it has no parameter "{name}".{suggest(name, declared)}')
            self._values, self._rest = values, _rest(hello.space)

        def begin(self, ghosts: Ghosts, seed: int) -> None:
            if launch.restart or not engines[0].usable:
                engines[0].close()
                engines[0] = Engine(launch)
            engines[0].ask(
                "reset", seed=seed % _SEEDS, ghosts=_sent(ghosts), parameters=self._values
            )
            engines[0].reply(messages.outcome)

        def tick(self, ghosts: Ghosts) -> Any:
            engines[0].ask("step", actions=[self._rest], ghosts=_sent(ghosts))
            state, reward, done = engines[0].reply(messages.outcome)
            return state.get("score", reward) if done else None

    return Bridged


def _game_in(file: Path) -> CommandAdapter:
    if not isinstance(game := resolved(load_spec(file).game), CommandAdapter):
        raise BreakplayError(
            f"{file.name}: a world in a spec needs [game] command. "
            'Name one in Python as "file.py:name".'
        )
    return game


def _range(ends: list[Any]) -> Any:
    """Two numbers are the lowest and the highest. Any other list holds the choices."""
    return tuple(ends) if len(ends) == 2 and {*map(type, ends)} <= {int, float} else ends


def _rest(space: Any) -> Any:
    controls = Controls(space, None)
    return controls.actions(controls.rest[None])[0]


def _sent(ghosts: Ghosts) -> dict[str, Any]:
    return {name: pose._asdict() for name, pose in ghosts.items()}
