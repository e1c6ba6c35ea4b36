"""[game.options.pygame]."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from breakplay.clients.pygame.paths import parsed
from breakplay.spec.table import Table, Text

HELD_FRAMES, PAUSE_FRAMES = 2, 10
"""For which a key of `start` is held, and that follow it."""


def _checked(text: str) -> str:
    parsed(text)
    return text


_Path = Annotated[str, AfterValidator(_checked)]
_Frames = Annotated[int, Field(ge=1, le=100_000)]


class PygameOptions(Table):
    values: dict[str, _Path] = Field({}, max_length=1000, examples=['{ x = "player.rect.x" }'])
    done: _Path | None = Field(None, examples=['"game_over"'])
    keys: list[Text] | None = Field(None, examples=['["left", "right", "space"]'])
    actions: list[Text] = Field([], examples=['["none", "left", "left+space"]'])
    mouse: Literal["point", "look"] | None = Field(None, examples=['"point"'])
    frames: int = Field(1, ge=1, le=3600, examples=["2"])
    start: list[Text | _Frames] = Field([], max_length=100, examples=['["return", 60]'])
    args: list[str] = Field([], examples=['["--level", "2"]'])
    folder: Text | None = Field(None, examples=['"."'])

    @property
    def opening(self) -> list[tuple[str, int]]:
        return opening(self.start)


def opening(start: list[str | int]) -> list[tuple[str, int]]:
    """What is held before a run, and for how many frames."""
    holds: list[tuple[str, int]] = []
    for item in start:
        is_key = isinstance(item, str)
        holds += [(str(item), HELD_FRAMES)] * is_key
        holds.append(("none", PAUSE_FRAMES if is_key else int(item)))
    return holds
