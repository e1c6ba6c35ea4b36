"""[game.options.godot]."""

from __future__ import annotations

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from breakplay.spec.table import Table, Text


def _matching(pattern: str, form: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"should be {form}, not {text!r:.60}.")
        return text

    return AfterValidator(check)


_SOURCES = '"Node:property", "Node:method()" or "#group"'
_Source = Annotated[str, _matching(r"#.+|[^:]*(:[^:()]+)+|[^:]*:\w+\(\)", _SOURCES)]
_Call = Annotated[str, _matching(r"[^:]*:\w+\(\)", '"Node:method()"')]
_Property = Annotated[str, _matching(r"[^:]*(:[^:()]+)+", '"Node:property"')]
_Ends = Annotated[list[Text], Field(min_length=1, max_length=2)]


class GodotOptions(Table):
    values: dict[str, _Source] = Field({}, max_length=1000, examples=['{ x = "Ball:position:x" }'])
    done: _Source | None = Field(None, examples=['"Player:dead"'])
    buttons: list[Text] | None = Field(None, min_length=1, examples=['["left", "jump"]'])
    actions: list[Text] | None = Field(None, min_length=1, examples=['["none", "left+jump"]'])
    axes: dict[str, _Ends] = Field({}, examples=['{ steer = ["left", "right"], gas = ["gas"] }'])
    mouse: Literal["point", "look"] | None = Field(None, examples=['"point"'])
    frames: int = Field(1, ge=1, le=3600, examples=["4"])
    scene: Text | None = Field(None, examples=['"res://level_2.tscn"'])
    start: list[_Call] = Field([], examples=['[":new_game()"]'])
    warm_up: int = Field(0, ge=0, le=100_000, examples=["120"])
    puppet: Text | None = Field(None, examples=['"res://runner.tscn"'])
    settings: dict[str, _Property] = Field({}, examples=['{ leash = "Guard:leash" }'])
    script_errors: bool = Field(True, examples=["false"])
    pictures: bool = Field(True, examples=["false"])
