"""Maps: the file format, and the grid that it describes.

A cell is one unit wide. x runs right and y up, from the bottom left corner of the file.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from breakplay.core.files import decode_text
from breakplay.errors import BreakplayError, did_you_mean, explaining

Cell = tuple[int, int]
Spot = tuple[float, float]

MAPS = ("depot", "crossfire")
MAX_SIDE = 64
_MAX_BYTES = 16_384
_LEGEND = '"#" is a wall, "." floor, "S" a spawn point and "*" a strategic point'


@dataclass(frozen=True, eq=False)
class Map:
    """A closed level in which all floor is connected. Make one with `load_map` or `parse_map`."""

    name: str
    text: str = field(repr=False)
    """The rows, without comments. `parse_map` gives the same map from it."""
    width: int
    height: int
    solid: tuple[tuple[bool, ...], ...] = field(repr=False)
    """`solid[x][y]` is true for a wall."""
    spawns: tuple[Spot, ...]
    """The centres of the "S" cells, in reading order."""
    strategic: tuple[Spot, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return parse_map, (self.text, self.name)  # Keeps saved games small.

    @functools.cached_property
    def floor(self) -> tuple[Cell, ...]:
        cells = ((x, y) for x in range(self.width) for y in range(self.height))
        return tuple((x, y) for x, y in cells if not self.solid[x][y])

    @functools.cached_property
    def walls(self) -> tuple[tuple[float, float, float, float], ...]:
        """The walls as a few boxes: least x, least y, greatest x, greatest y."""
        boxes: dict[tuple[int, int, int], int] = {}  # From left, right and top to bottom.
        for y in range(self.height):
            left = 0
            for x in range(self.width + 1):
                if x == self.width or not self.solid[x][y]:
                    if left < x:
                        boxes[left, x, y + 1] = boxes.pop((left, x, y), y)
                    left = x + 1
        return tuple((x0, y0, x1, y1) for (x0, x1, y1), y0 in boxes.items())

    def neighbours(self, cell: Cell) -> Iterator[tuple[Cell, float]]:
        """The cells one step away, and how far. A diagonal step never cuts a wall's corner."""
        (x, y), solid = cell, self.solid
        for dx, dy in ((1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)):
            if not (solid[x + dx][y + dy] or solid[x + dx][y] or solid[x][y + dy]):
                yield (x + dx, y + dy), math.sqrt(dx * dx + dy * dy)


def centre(cell: Cell) -> Spot:
    return cell[0] + 0.5, cell[1] + 0.5


def load_map(source: str | Path, folder: Path = Path()) -> Map:
    """A map of `MAPS` by its name, or a file as seen from `folder`."""
    path = Path(__file__).parent / "maps" / f"{source}.map" if source in MAPS else folder / source
    with explaining(f"Cannot read the map {path}"):
        if not path.is_file():
            hint = did_you_mean(str(source), MAPS) or f" The bundled maps are: {', '.join(MAPS)}."
            raise BreakplayError(f'There is no map or map file "{source}".{hint}')
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
        if len(data) > _MAX_BYTES:
            raise BreakplayError(f"{path} is over {_MAX_BYTES:,} bytes, the limit for a map.")
        return parse_map(decode_text(data, path), str(source) if source in MAPS else path.name)


@functools.lru_cache(maxsize=16)
def parse_map(text: str, name: str = "map") -> Map:
    """Raises `BreakplayError` with the line and column of the first fault."""
    stripped = enumerate((line.partition(";")[0].strip() for line in text.splitlines()), 1)
    lines = {number: row for number, row in stripped if row}
    _check_rows(lines, name)
    rows, numbers = list(lines.values()), list(lines)
    width, height = len(rows[0]), len(rows)

    def marked(mark: str) -> tuple[Spot, ...]:
        cells = ((x, y) for y in reversed(range(height)) for x in range(width))
        return tuple(centre((x, y)) for x, y in cells if rows[-1 - y][x] == mark)

    solid = tuple(tuple(row[x] == "#" for row in reversed(rows)) for x in range(width))
    level = Map(name, "\n".join(rows), width, height, solid, marked("S"), marked("*"))
    if len(level.spawns) < 2:
        raise BreakplayError(f'{name}: a map needs at least two spawn points, marked "S".')
    if cut_off := _unreachable(level):
        x, y = cut_off[0]
        raise BreakplayError(
            f"{name}, line {numbers[-1 - y]}, column {x + 1}: no tank can drive here from the "
            'first spawn point. Open a way, or fill it with "#".'
        )
    return level


def _check_rows(lines: dict[int, str], name: str) -> None:
    if not lines:
        raise BreakplayError(f"{name}: the map is empty. {_LEGEND}.")
    first, last = min(lines), max(lines)
    width = len(lines[first])
    if max(width, len(lines)) > MAX_SIDE:
        raise BreakplayError(f"{name}: a map is at most {MAX_SIDE} cells each way.")
    for number, row in lines.items():
        for column, mark in enumerate(row, 1):
            where = f"{name}, line {number}, column {column}"
            if mark not in "#.S*":
                raise BreakplayError(f"{where}: {mark!r} means nothing. {_LEGEND}.")
            if len(row) != width:
                raise BreakplayError(
                    f"{name}, line {number}: this row has {len(row)} cells, the first has {width}."
                )
            if mark != "#" and (number in (first, last) or column in (1, width)):
                raise BreakplayError(f'{where}: the edge of a map must be wall, "#".')


def _unreachable(level: Map) -> list[Cell]:
    x, y = level.spawns[0]
    reached, edge = {(int(x), int(y))}, [(int(x), int(y))]
    while edge:
        fresh = [cell for cell, _ in level.neighbours(edge.pop()) if cell not in reached]
        reached.update(fresh)
        edge += fresh
    return [cell for cell in level.floor if cell not in reached]
