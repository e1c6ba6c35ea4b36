"""The map's data for the page, as `unpack.js` reads it.

It is deflated, in base64: the length of a JSON header, the header, and then columns of 32-bit
numbers. Each column has all its lowest bytes first, and so on, which deflates far better.
"""

from __future__ import annotations

import base64
import json
import zlib
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from breakplay.core.privacy import without_paths
from breakplay.report.explore.atlas import Atlas


def pack(atlas: Atlas, **more: Any) -> str:
    level, cells, routes = atlas.level, atlas.level.cells, atlas.level.routes
    seeds = {seed: number for number, seed in enumerate(dict.fromkeys(routes.seed))}
    holds = np.fromiter(chain.from_iterable(routes.holds), np.int64)
    columns: dict[str, Any] = {
        **{f"place{axis}": along for axis, along in enumerate(atlas.place)},
        **{name: getattr(atlas, name) for name in ("stage", "visits", "deaths", "flags")},
        **{name: getattr(cells, name) for name in ("previous", "route", "steps")},
        "foundAt": cells.found_at,
        "parent": routes.parent,
        "skipped": routes.skipped,
        "seed": [seeds[seed] for seed in routes.seed],
        "holdsEnd": np.cumsum([len(own) // 2 for own in routes.holds]),
        "action": holds[::2],
        "held": holds[1::2],
    }
    rising = {"foundAt", "holdsEnd", "route", "previous", "parent", "place0", "place1", "place2"}
    header = {
        "columns": [[name, len(column), name in rising] for name, column in columns.items()],
        "position": level.position,
        "cell": level.cell,
        "stageNames": level.stage,
        "stages": [list(map(_shareable, stage)) for stage in atlas.stages],
        # As JSON text, since JavaScript would round a long seed, and write 1.0 as 1.
        "seeds": list(map(str, seeds)),
        "actions": list(map(json.dumps, routes.actions)),
        "labels": list(map(_shareable, routes.labels)),
        "markers": [
            marker._asdict() | {"stage": [text and _shareable(text) for text in marker.stage]}
            for marker in atlas.markers
        ],
        "frame": atlas.frame(),
        "up": atlas.up(),
        "split": atlas.split(),
        **more,
    }
    text = json.dumps(header).encode()
    parts = [len(text).to_bytes(4, "little"), text]
    for name, column in columns.items():
        numbers = np.asarray(column, np.int64).clip(max=(1 << 31) - 1)
        numbers = np.diff(numbers, prepend=0) if name in rising else numbers
        zigzag = ((numbers << 1) ^ (numbers >> 63)).astype("<u4")
        parts.append(zigzag.view(np.uint8).reshape(-1, 4).T.tobytes())
    return base64.b64encode(zlib.compress(b"".join(parts))).decode()


def _shareable(text: str) -> str:
    return without_paths(text, Path.cwd()) if "/" in text or "\\" in text else text
