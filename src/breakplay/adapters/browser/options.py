"""The `options` of a browser game, checked."""

from __future__ import annotations

import keyword
import re
from collections.abc import Mapping
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from breakplay.adapters.browser.keys import combination
from breakplay.errors import GameError
from breakplay.spec import syntax
from breakplay.spec.table import Table, Text, checked_options

DEFAULT_KEYS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Space"]
_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443}


def origin_of(address: str) -> str:
    """As "scheme://host:port". Raises `ValueError`."""
    parts = urlsplit(address)
    host = parts.hostname or ""
    if parts.scheme not in _PORTS or not re.fullmatch(r"[a-z0-9_][a-z0-9_.-]*|[0-9a-f:]+", host):
        raise ValueError(f'"{address:.80}" is not an address such as "https://example.com".')
    host = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{host}:{parts.port or _PORTS[parts.scheme]}"


def readable(name: str) -> bool:
    """Whether the spec's expressions can read a value of this name."""
    taken = keyword.iskeyword(name) or (name in syntax.BUILT_IN and name != "score")
    return not taken and re.fullmatch(r"[A-Za-z]\w{0,59}", name, re.ASCII) is not None


def _origin(address: str) -> str:
    if urlsplit(address).path.strip("/"):
        raise ValueError(f'"{address:.80}" has a path, and an origin is allowed as a whole.')
    return origin_of(address)


def _pressable(text: str) -> str:
    combination(text)
    return text


def _named(values: dict[str, str]) -> dict[str, str]:
    for name in values:
        if not readable(name):
            raise ValueError(
                f'expressions could not read the name "{name:.60}". Use letters, digits and _, '
                "and no built-in name but score."
            )
    return values


_Press = Annotated[str, AfterValidator(_pressable)]
_Values = Annotated[dict[str, Text], AfterValidator(_named)]


class BrowserOptions(Table):
    keys: list[_Press] | None = Field(
        None, min_length=1, max_length=32, examples=['["ArrowLeft", "Space"]']
    )
    actions: dict[str, _Press] | None = Field(
        None, min_length=1, max_length=256, examples=['{ leap = "ArrowRight+Space" }']
    )
    values: _Values | None = Field(None, max_length=500, examples=['{ x = "player.x" }'])
    reward: Text | None = Field(None, examples=['"game.lastPoints"'])
    done: Text | None = Field(None, examples=['"lives === 0"'])
    ready: Text | None = Field(None, examples=['"game.loaded"'])
    setup: Text | None = Field(None, examples=['"loadLevel(2)"'])
    restart: Text | None = Field(None, examples=['"newGame()"'])
    start: list[_Press] = Field([], max_length=100, examples=['["Enter"]'])
    frames: int = Field(4, ge=1, le=3600, examples=["4"])
    fps: float = Field(60.0, ge=1, le=1000, examples=["60"])
    viewport: list[Annotated[int, Field(ge=16, le=4096)]] = Field(
        [800, 600], min_length=2, max_length=2, examples=["[800, 600]"]
    )
    trusted: bool = Field(False, examples=["true"])
    paint: bool = Field(True, examples=["false"])
    origins: list[Annotated[str, AfterValidator(_origin)]] = Field(
        [], max_length=100, examples=['["https://cdn.example.com"]']
    )
    ignore: list[Text] = Field([], max_length=100, examples=['["analytics is not defined"]'])
    chromium: Text | None = Field(None, examples=['"/usr/bin/chromium"'])


def read_options(given: Mapping[str, Any]) -> BrowserOptions:
    options = checked_options(BrowserOptions, dict(given))
    if options.keys and options.actions:
        raise GameError("the options keys and actions are two ways to say one thing. Keep one.")
    names = ["none", *(name.lower() for name in options.actions or ())]
    if len(set(names)) < len(names):
        raise GameError(
            'option actions: names must differ in more than case, and "none" is always there.'
        )
    return options
