"""From a spec's [game] table to the command that is run."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import Field

from breakplay.adapters.bridge.godot import command as godot
from breakplay.adapters.kinds.command import CommandAdapter
from breakplay.errors import GameError
from breakplay.spec.table import Table, checked_options

MAX_OPTIONS = 30_000
"""Characters of JSON. They go in an environment variable, which Windows limits."""


class BridgeOptions(Table):
    ahead: int = Field(256, ge=1, le=4096, examples=["256"])
    restart: bool = Field(False, examples=["true"])


@dataclass(frozen=True)
class Launch:
    command: list[str]
    folder: Path
    options: str
    """For the game, as JSON."""
    timeout: float
    ahead: int
    """The most steps in one request."""
    restart: bool
    """Whether each run gets a new process."""
    hint: str = ""
    """What to try if it never says hello."""
    data_variables: tuple[str, ...] = ()
    """Environment variables that are to name a temporary folder, where the game may save."""
    environment: Mapping[str, str] = field(default_factory=dict)
    on_wait: Callable[[], None] = lambda: None
    """Called now and then while a reply is waited for."""
    godot: int = 0
    """Its version, if it is a Godot that our script drives."""
    windowed: list[str] | None = None
    """The command for a second process, which draws."""


def launch_of(table: CommandAdapter, folder: Path) -> Launch:
    if any("\0" in word for word in table.command):
        raise GameError("a command cannot hold a null character.")
    options = dict(table.options)
    settings = checked_options(BridgeOptions, options.pop("bridge", {}), "bridge")
    command = [_program(table.command[0], folder), *table.command[1:]]
    pace, wanted = (table.timeout, settings.ahead, settings.restart), options.pop("godot", None)
    if not godot.drives(command, folder, wanted):
        return Launch(command, folder, options_text(options), *pace)
    driven = godot.driven(command, folder, wanted, options, table.sometimes)
    return Launch(
        driven.command, folder, options_text(driven.options), *pace,
        " The Godot client was run with Godot 3.2 and 4.6.", godot.DATA_VARIABLES,
        godot=driven.major, windowed=driven.windowed,
    )  # fmt: skip


def options_text(options: dict[str, Any]) -> str:
    if len(text := json.dumps(options)) > MAX_OPTIONS:
        raise GameError(f"the options are over the limit of {MAX_OPTIONS:,} characters of JSON.")
    return text


def _program(name: str, folder: Path) -> str:
    """Its whole path: systems differ on which folder a relative one is seen from."""
    is_path = bool(os.path.dirname(name))  # noqa: PTH120 (a Path drops "./")
    if found := shutil.which(str(folder / name) if is_path else name):
        return str(Path(found).absolute())
    if os.path.isfile(folder / name):  # noqa: PTH113 (a Path raises for a long name)
        if not is_path and os.access(folder / name, os.X_OK):
            raise GameError(f'"{name}" is not on the PATH. For the file here, write "./{name}".')
        raise GameError(
            f'"{name}" is not executable. Make it so, or put the program that runs it first, as '
            f'in ["python3", "{name}"].'
        )
    where = f"in {folder}" if is_path else "on the PATH"
    shell = " No shell reads the command, so give each word its own quotes." * (" " in name)
    raise GameError(f'there is no program "{name:.200}" {where}.{shell}')
