"""The command that writes a first spec."""

from __future__ import annotations

import shlex
import tomllib
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import breakplay
from breakplay.cli import display
from breakplay.errors import BreakplayError


def init(
    *game: str,
    out: Path | None = None,
    option: Annotated[list[str] | None, Parameter(consume_multiple=False)] = None,
    steps: int = 100,
    kind: str | None = None,
    json: bool = False,
) -> int:
    """Look at a game, list its actions and values, and write a commented spec for it.

    Parameters
    ----------
    game
        A Gymnasium id, an Atari ROM, file.py:name, a bundled game, an HTML file, a pygame script,
        a Godot project's folder, or a command in quotes.
    out
        The spec to write, or a folder for it. By default it is named after the game.
    option
        NAME=VALUE, passed to the game. Can be repeated.
    steps
        The longest sequence.
    kind
        The game's key in [game], such as python or command, if the name does not tell.
    json
        Print one JSON object.
    """
    options = dict(map(_option, option or ()))
    starter = breakplay.init_spec(game, out=out, options=options, steps=steps, kind=kind)
    for warning in starter.warnings:
        display.say(warning, error=True)
    if json:
        display.show(asdict(starter))
        return 0
    file = shlex.quote(starter.file.as_posix())
    display.say("\n".join(starter.listing()))
    display.say(
        f'\nWrote {starter.file}. Its target, "{starter.unwanted}", is a placeholder.\n'
        f"Say there what must not happen, and then run:\n"
        f"  breakplay check {file}\n  breakplay hunt {file}\n"
        f"Or map where a player can get to:\n  breakplay explore {file} --time 2m"
    )
    return 0


def _option(text: str) -> tuple[str, Any]:
    """The value as TOML would read it, or else as text."""
    name, equals, value = text.partition("=")
    if not equals or not name.strip():
        raise BreakplayError(f'--option takes NAME=VALUE, such as level=2, not "{text}".')
    try:
        return name.strip(), tomllib.loads(f"value = {value}")["value"]
    except (ValueError, RecursionError):
        return name.strip(), value
