"""The file that says what a studio's columns, words and units mean."""

from __future__ import annotations

import math
import tomllib
from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator
from pydantic_core import ErrorDetails

from breakplay.core.files import decode_text
from breakplay.core.shapes import toml_too_deep
from breakplay.errors import BreakplayError, did_you_mean
from breakplay.ghosts.matches.header import read_capped
from breakplay.spec.load import MAX_NESTING, MAX_SPEC_BYTES, MOST_LISTED

FILE = "columns.toml"
SECONDS = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0}
DEGREES = {"deg": 1.0, "degrees": 1.0, "rad": 180 / math.pi, "radians": 180 / math.pi}

TrackColumn = Literal["time", "player", "x", "y", "z", "facing", "alive", "team", "bot"]
EventColumn = Literal[
    "time", "kind", "actor", "victim", "weapon", "text",
    "actor_x", "actor_y", "actor_z", "victim_x", "victim_y", "victim_z",
]  # fmt: skip
_Positive = Annotated[float, Field(gt=0)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Units(_Table):
    time: _Positive | None = None
    """Seconds to a unit."""
    ticks_per_second: _Positive | None = None
    """For time that counts ticks."""
    angle: _Positive | None = None
    """Degrees to a unit."""
    clockwise: bool = False
    angle_zero: float = 0
    length: tuple[float, float, float] = (1, 1, 1)

    @field_validator("time", "angle", mode="before")
    @classmethod
    def _named(cls, value: object, info: ValidationInfo) -> object:
        names = SECONDS if info.field_name == "time" else DEGREES
        if isinstance(value, str) and value.lower() not in names:
            raise ValueError(f"must be a number or one of {', '.join(names)}")
        return names[value.lower()] if isinstance(value, str) else value

    @field_validator("length", mode="before")
    @classmethod
    def _each_axis(cls, value: object) -> object:
        factors = value if isinstance(value, list) else [value] * 3
        if len(factors) != 3 or 0 in factors:
            raise ValueError("must be a factor, or three for x, y and z, and not 0")
        return factors


class Columns(_Table):
    encoding: str = "utf-8"
    decimal: Literal[".", ","] | None = None
    gap: _Positive | None = None
    up: Literal["y", "z"] | None = None
    players: dict[str, str] = {}
    """A spelling in the files, and the player that it stands for."""
    nobody: tuple[str, ...] = ()
    tracks: dict[TrackColumn, str] = {}
    events: dict[EventColumn, str] = {}
    kinds: dict[str, str] = {}
    units: Units = Units()

    @field_validator("encoding")
    @classmethod
    def _known(cls, name: str) -> str:
        try:
            "a".encode(name)
        except (LookupError, ValueError):
            raise ValueError(f'"{name}" is not an encoding') from None
        return name


def load_columns(file: Path) -> Columns:
    try:
        text = decode_text(read_capped(file, MAX_SPEC_BYTES), file)
        if toml_too_deep(text, MAX_NESTING):
            raise BreakplayError(f"{file} is nested over {MAX_NESTING} levels deep.")
        return Columns.model_validate(tomllib.loads(text))
    except ValidationError as error:
        problems = (f"{file}, {_say(one)}" for one in error.errors()[:MOST_LISTED])
        raise BreakplayError("\n".join(problems)) from None
    except (ValueError, RecursionError) as error:
        raise BreakplayError(f"{file} is not TOML: {error}.") from None


def _say(error: ErrorDetails) -> str:
    path = [part for part in error["loc"] if isinstance(part, str) and part != "[key]"]
    where = path[0] if len(path) == 1 else f"[{path[0]}] {path[1]}"
    if error["type"] != "extra_forbidden" and "[key]" not in error["loc"]:
        return f"{where}: {error['msg'].removeprefix('Value error, ')}."
    tables = {"tracks": get_args(TrackColumn), "events": get_args(EventColumn)}
    known = tables.get(path[0]) or list((Units if len(path) > 1 else Columns).model_fields)
    return f"{where}: unknown key.{did_you_mean(path[-1], known)} There are: {', '.join(known)}."
