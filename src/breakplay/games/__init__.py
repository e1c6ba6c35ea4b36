"""The games that come with breakplay."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from breakplay.errors import GameError, did_you_mean
from breakplay.game import Game

BUNDLED = ("soccer",)


def open_bundled(name: str, options: Mapping[str, Any]) -> Game:
    """Raises `BreakplayError` for an unknown game or option, or a missing extra."""
    if name == "soccer":
        from breakplay.games.soccer import Soccer

        return Soccer(**options)
    hint = did_you_mean(name, BUNDLED) or f" There is: {', '.join(BUNDLED)}."
    raise GameError(f'there is no bundled game "{name}".{hint}')
