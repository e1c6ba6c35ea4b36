"""What a game's lines must hold. Each function raises `BadReply` with what it expected."""

from __future__ import annotations

import base64
import io
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from breakplay.adapters.bridge.process import VERSION
from breakplay.core.controls import MAX_SLOTS
from breakplay.core.shapes import json_excess
from breakplay.errors import EngineFault, did_you_mean

MAX_NESTING = 32
MAX_SIDE = 4096
ABILITIES = ("frame", "legal", "save")
_HELLO_KEYS = ("protocol", "actions", "buttons", "axes", "steps_per_second", "can")
_MOST_ACTIONS = 100_000
# Not strict, because some engines write control characters in text as they are.
_decode = json.JSONDecoder(strict=False).decode

Reply = dict[str, Any]


class BadReply(Exception):
    """A line that breaks the protocol. The message completes the sentence "Expected ..."."""


@dataclass(frozen=True)
class Hello:
    space: spaces.Space[Any]
    names: Any
    steps_per_second: float | None
    can: frozenset[str]


def parsed(line: bytes) -> Reply:
    if line.count(b"[") + line.count(b"{") > MAX_NESTING and (
        excess := json_excess(line, MAX_NESTING)
    ):
        raise BadReply(f"JSON within the limits, but it is {excess}")
    try:
        reply = _decode(line.decode(errors="replace"))
    except ValueError as error:
        raise BadReply(f"one JSON object on the line ({error!s:.100})") from None
    if type(reply) is not dict:
        raise BadReply("a JSON object, in braces")
    return reply


def hello(reply: Reply) -> Hello:
    if type(version := reply.get("protocol")) is not int or version != VERSION:
        newer = type(version) is int and version > VERSION
        raise BadReply(f'"protocol": {VERSION}{". For a later one, upgrade breakplay" * newer}')
    for key in reply.keys() - _HELLO_KEYS:
        hint = did_you_mean(key, _HELLO_KEYS).rstrip("?")
        raise BadReply(
            f'no key "{key:.60}", but only {", ".join(_HELLO_KEYS)}{hint and "." + hint}'
        )
    parts = {key: read(reply[key]) for key, read in _PARTS.items() if key in reply}
    if not parts:
        raise BadReply('"actions", "buttons" or "axes", such as "actions": ["left", "right"]')
    rate, can = reply.get("steps_per_second"), reply.get("can", [])
    if rate is not None and not (_is_number(rate) and rate > 0):
        raise BadReply('"steps_per_second" to be a number above 0')
    if type(can) is not list or any(item not in ABILITIES for item in can):
        raise BadReply(f'"can" to be a list of some of {json.dumps(ABILITIES)}')
    if "legal" in can and list(parts) != ["actions"]:
        raise BadReply('only "actions", and no "buttons" or "axes", from a game that can "legal"')
    names = {key: list(reply[key]) for key in parts}
    if len(parts) > 1:
        return Hello(spaces.Dict(parts), names, rate, frozenset(can))
    ((key, space),) = parts.items()
    return Hello(space, names[key], rate, frozenset(can))


def _count(key: str, names: Any, most: int) -> int:
    if type(names) is not list or not 0 < len(names) <= most or set(map(type, names)) != {str}:
        raise BadReply(f'"{key}" to be a list of 1 to {most:,} names')
    return len(names)


def _axes(axes: Any) -> spaces.Space[Any]:
    if type(axes) is not dict or not 0 < len(axes) <= MAX_SLOTS:
        raise BadReply(f'"axes" to name 1 to {MAX_SLOTS:,} ranges, such as {{"steer": [-1, 1]}}')
    for name, ends in axes.items():
        pair = type(ends) is list and len(ends) == 2 and all(map(_is_number, ends))
        if not pair or ends[0] >= ends[1]:
            raise BadReply(f'the axis "{name:.60}" to be [lowest, highest]')
    low, high = np.array(list(axes.values()), np.float64).T
    return spaces.Box(low, high, dtype=np.float64)


_PARTS: dict[str, Callable[[Any], spaces.Space[Any]]] = {
    "actions": lambda names: spaces.Discrete(_count("actions", names, _MOST_ACTIONS)),
    "buttons": lambda names: spaces.MultiBinary(_count("buttons", names, MAX_SLOTS)),
    "axes": _axes,
}


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and -1e300 < value < 1e300


def outcome(reply: Reply) -> tuple[dict[str, Any], float, bool]:
    state, reward, done = reply.get("state"), reply.get("reward", 0.0), reply.get("done", False)
    if type(state) is not dict:
        raise BadReply('"state": an object of named values')
    if not _is_number(reward):
        raise BadReply('"reward" to be a finite number')
    if type(done) is not bool:
        raise BadReply('"done" to be true or false')
    return state, reward, done


def legal(reply: Reply, count: int) -> list[int]:
    listed = reply.get("legal", [] if reply.get("done") else None)
    if type(listed) is not list or not all(type(n) is int and 0 <= n < count for n in listed):
        raise BadReply(f'"legal": a list of actions, each a number from 0 to {count - 1}')
    return listed


def saved(reply: Reply) -> Any:
    if "saved" not in reply:
        raise BadReply('"saved": the whole state, as any JSON value')
    return reply["saved"]


def picture(reply: Reply) -> NDArray[np.uint8]:
    from PIL import Image

    expected = (
        f'"png", or "width", "height" and "rgb": a picture in base64, of at most {MAX_SIDE:,} '
        "pixels a side"
    )
    try:
        if "png" not in reply:
            sides = reply["height"], reply["width"]
            pixels = np.frombuffer(base64.b64decode(reply["rgb"]), np.uint8).reshape(*sides, 3)
            if min(sides) > 0 and max(sides) <= MAX_SIDE:
                return pixels
        elif max((image := _png(reply["png"])).size) <= MAX_SIDE:
            return np.asarray(image.convert("RGB"))
    except (KeyError, TypeError, ValueError, OSError, SyntaxError, Image.DecompressionBombError):
        pass
    raise BadReply(expected)


def _png(text: str) -> Any:
    from PIL import Image

    return Image.open(io.BytesIO(base64.b64decode(text)), formats=["PNG"])


def crash(reply: Reply, output: str) -> EngineFault:
    cause, message, where, traceback = (
        str(reply.get(key) or "") for key in ("crash", "message", "where", "traceback")
    )
    return EngineFault(cause or "crash", message, where=where, traceback=traceback, output=output)
