"""A pool's answers as bytes. Reading builds only the few types that are named here."""

from __future__ import annotations

import base64
import json
import struct
from typing import Any, get_args

import numpy as np

from breakplay.play.faults import GameFault
from breakplay.play.player import Played, saves_of
from breakplay.play.recording import Recording
from breakplay.play.sampler import Layout
from breakplay.search.protocol import Ending, Fault, Result

_ENDINGS = get_args(Ending)
_RUN = struct.Struct("<BIIiII")  # Ending, steps, skipped, rows (-1 for none), columns, saves.
_TYPES: dict[str, Any] = {kind.__name__: kind for kind in (Fault, Layout, Recording, GameFault)}


def pack_run(played: Played) -> bytes:
    """There is one for each run, so this is quick. The id is left to the job."""
    _, ending, near, gap, values, skipped, *rest = played.result
    rows, columns = (-1, 0) if values is None else values.shape
    saves = [number for save in played.saves for number in (save.step, save.size)]
    return b"".join(
        (
            _RUN.pack(_ENDINGS.index(ending), len(gap), skipped, rows, columns, len(saves)),
            near.astype("<f8", copy=False).tobytes(),
            gap.astype("<f8", copy=False).tobytes(),
            b"" if values is None else values.astype("<f4", copy=False).tobytes(),
            struct.pack(f"<{len(saves)}Q", *saves),
            pack(tuple(rest))
            if any(isinstance(part, np.ndarray) or part for part in rest)
            else b"",
        )
    )


def unpack_run(data: bytes, id_: int) -> Played:
    """Its saves have their steps and sizes, and not their states."""
    ending, steps, skipped, rows, columns, count = _RUN.unpack_from(data)
    near, gap = np.frombuffer(data, "<f8", 2 * steps, _RUN.size).astype(float).reshape(2, steps)
    at, values = _RUN.size + 16 * steps, None
    if rows >= 0:
        values = np.frombuffer(data, "<f4", rows * columns, at).astype(np.float32)
        values, at = values.reshape(rows, columns), at + values.nbytes
    saves, rest = struct.unpack_from(f"<{count}Q", data, at), data[at + 8 * count :]
    result = Result(
        id_, _ENDINGS[ending], near, gap, values, skipped, *(unpack(rest) if rest else ())
    )
    lost = [(step, b"", size) for step, size in zip(saves[::2], saves[1::2], strict=True)]
    return Played(result, saves_of(lost, near.tobytes(), gap.tobytes()))


def pack(value: Any) -> bytes:
    return json.dumps(_tagged(value), separators=(",", ":")).encode()


def unpack(data: bytes) -> Any:
    return json.loads(data, object_hook=_untagged)


def _tagged(value: Any) -> Any:
    """Every JSON object has one key, which names a type."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list):
        return [_tagged(item) for item in value]
    if isinstance(value, bytes):
        return {"bytes": base64.b64encode(value).decode()}
    if isinstance(value, np.ndarray):
        return {"array": value.tolist()}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, dict):
        return {"dict": [[_tagged(key), _tagged(item)] for key, item in value.items()]}
    name = type(value).__name__
    if isinstance(value, tuple):
        return {name if name in _TYPES else "tuple": _tagged(list(value))}
    if name in _TYPES:
        return {name: _tagged(list(vars(value).values()))}
    return str(value)


def _untagged(tagged: dict[str, Any]) -> Any:
    ((name, content),) = tagged.items()
    if name == "bytes":
        return base64.b64decode(content)
    if name == "array":
        return np.array(content, np.float64)
    if name in ("dict", "tuple"):
        return dict(content) if name == "dict" else tuple(content)
    return _TYPES[name](*content)
