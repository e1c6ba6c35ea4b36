"""The games that come with breakplay."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from breakplay.core import Game
from breakplay.errors import GameError, did_you_mean

BUNDLED = ("soccer", "tanks")


def open_bundled(
    name: str,
    options: Mapping[str, Any],
    folder: Path = Path(),
    load: Callable[[str, Path], Any] | None = None,
) -> Game:
    """Raises `BreakplayError` for an unknown game or option, or a missing extra.

    Files that the options name are seen from `folder`. `load` finds a "file.py:name" there.
    """
    if name == "soccer":
        from breakplay.bundled.soccer import Soccer

        return Soccer(**options)
    if name == "tanks":
        from breakplay.bundled.tanks.game import Tanks

        return Tanks(options, folder, load)
    hint = did_you_mean(name, BUNDLED) or f" There is: {' and '.join(BUNDLED)}."
    raise GameError(f'there is no bundled game "{name}".{hint}')
