"""What a patch opened and closed: two maps, matched by place and by the values of the stage."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from breakplay.errors import BreakplayError
from breakplay.exploits.explore.levelmap import LevelMap
from breakplay.spec import Spec


@dataclass(frozen=True)
class Changes:
    """Cells that share a place and a stage count once."""

    opened: list[int] = field(default_factory=list)
    """Cells of this map that the earlier one lacks."""
    closed: list[int] = field(default_factory=list)
    """Cells of the earlier map that this one lacks."""
    refusal: str | None = None
    """Why the maps were not compared, if so."""


def check_comparable(spec: Spec, earlier: LevelMap) -> None:
    """Raise `BreakplayError` if the spec's [map] fixes other cells than `earlier` has."""
    table = spec.map
    stage = table.stage if table.stage or table.position else earlier.stage
    position, cell = table.position or earlier.position, table.sizes() or earlier.cell
    if refusal := _refusal(position, cell, stage, earlier):
        raise BreakplayError(f"{spec.name}: {refusal}")


def compare(level: LevelMap | None, earlier: LevelMap | None) -> Changes | None:
    if level is None or earlier is None:
        return None
    if refusal := _refusal(level.position, level.cell, level.stage, earlier):
        return Changes(refusal=refusal)
    now, then = _by_key(level, level.stage), _by_key(earlier, level.stage)
    return Changes(
        opened=[cell for key, cell in now.items() if key not in then],
        closed=[cell for key, cell in then.items() if key not in now],
    )


def stage_values(level: LevelMap, names: Sequence[str]) -> list[tuple[str, ...]]:
    """Each stage's values as text, in the order of `names`. 1 and 1.0 are the same."""
    columns = [level.stage.index(name) for name in names]
    return [tuple(value_text(stage[column]) for column in columns) for stage in level.stages]


def value_text(value: Any) -> str:
    if isinstance(value, bool | float):
        return f"{value + 0.0:.10g}"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _by_key(level: LevelMap, names: Sequence[str]) -> dict[tuple[Any, ...], int]:
    stages = stage_values(level, names)
    keys = zip((stages[stage] for stage in level.cells.stage), *level.cells.place, strict=True)
    return {key: cell for cell, key in enumerate(keys)}


def _refusal(
    position: list[str], cell: list[float], stage: list[str], earlier: LevelMap
) -> str | None:
    pairs: dict[str, tuple[Any, Any]] = {
        "position": (position, earlier.position),
        "cell": (cell, earlier.cell),
        "stage": (sorted(stage), sorted(earlier.stage)),
    }
    for key, (now, then) in pairs.items():
        if now != then:
            return (
                f"[map] {key} is {json.dumps(now)}, but the earlier map has {json.dumps(then)}, "
                f"so their cells cannot be compared. Set {key} = {json.dumps(then)}, or explore "
                "the earlier game again."
            )
    return None
