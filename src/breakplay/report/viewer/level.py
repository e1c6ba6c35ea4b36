"""A match's level from above: its walls, or else the floor that its players covered."""

from __future__ import annotations

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from breakplay.ghosts.matches.model import Box, Match, Track

GROUND = "#14171d"
WALL = "#3a4150"
HEIGHTS = ("#1f2a44", "#2f4a5e", "#52706f", "#929a86")
"""The floor's colours, from lowest to highest. They are dull so that players stand out."""

_CELLS = 480
"""Along the floor's longer side."""
_BRUSH = 4
"""How many cells to each side of a path count as covered."""
_MOST_POINTS = 2_000_000


@dataclass(frozen=True)
class Level:
    bounds: Box
    walls: tuple[Box, ...]
    floor: str | None
    """If there are no walls, a PNG that fills `bounds`, as a data URI."""
    heights: tuple[float, float] | None
    """The z at each end of `HEIGHTS`. None in a flat game."""

    def svg(self, overlay: str = "") -> str:
        """An `<svg>` of the level. `overlay` is trusted markup in the game's own x and y."""
        left, bottom, right, top = self.bounds
        size = f'width="{right - left}" height="{top - bottom}"'
        frame = f'x="{left}" y="{-top}" {size}'
        floor = f'<image {frame} href="{self.floor}"/>' if self.floor else ""
        walls = "".join(f"M{x0} {y0}H{x1}V{y1}H{x0}z" for x0, y0, x1, y1 in self.walls)
        return (
            '<svg xmlns="http://www.w3.org/2000/svg" '
            f'viewBox="{left} {-top} {right - left} {top - bottom}">'
            f'<rect {frame} fill="{GROUND}"/>{floor}'
            f'<g transform="scale(1 -1)"><path d="{walls}" fill="{WALL}"/>{overlay}</g></svg>'
        )


def level_of(match: Match) -> Level:
    # The dead are left out: some games park them far away.
    places = np.concatenate([np.empty((0, 3)), *(t.position[_living(t)] for t in match.tracks)])
    corners = np.array(match.walls, dtype=float).reshape(-1, 2)
    points = np.concatenate([places[:, :2], corners])
    if not len(points):
        return Level((-1.0, -1.0, 1.0, 1.0), (), None, None)
    least, greatest = points.min(axis=0), points.max(axis=0)
    if not match.walls or (least == greatest).any():
        margin = 0.03 * ((greatest - least).max() or max(100.0, np.abs(least).max()))
        least, greatest = least - margin, greatest + margin
    bounds = (float(least[0]), float(least[1]), float(greatest[0]), float(greatest[1]))
    heights = _heights(places[:, 2])
    if match.walls:
        walls = tuple((float(a), float(b), float(c), float(d)) for a, b, c, d in match.walls)
        return Level(bounds, walls, None, heights)
    return Level(bounds, (), _floor(match.tracks, bounds, heights), heights)


def _living(track: Track) -> NDArray[np.bool_]:
    return np.asarray(track.alive & np.isfinite(track.position).all(axis=1))


def _heights(z: NDArray[np.float64]) -> tuple[float, float] | None:
    if not len(z) or z.min() == z.max():
        return None
    # One fall into a pit should not use up the colours.
    low, high = np.percentile(z, [1, 99])
    return (float(low), float(high)) if low < high else (float(z.min()), float(z.max()))


def _paths(tracks: Sequence[Track], cell: float) -> NDArray[np.float64]:
    """Every living sample, and points on the way to the next unless a cut lies between."""
    froms, tos = [], []
    for track in tracks:
        living = _living(track)
        joined = np.append(living[1:] & ~track.cut[1:], False)
        rows = np.flatnonzero(living)
        froms.append(track.position[rows])
        tos.append(track.position[rows + joined[rows]])
    start = np.concatenate(froms).astype(np.float64)
    move = np.concatenate(tos) - start
    lengths = np.hypot(move[:, 0], move[:, 1])
    counts = (lengths / max(cell, lengths.sum() / _MOST_POINTS)).astype(np.int64) + 1
    rows = np.repeat(np.arange(len(start)), counts)
    along = (np.arange(len(rows)) - (counts.cumsum() - counts)[rows]) / counts[rows]
    return np.asarray(start[rows] + move[rows] * along[:, None])


def _brushed(grid: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each cell's sum over a disc around it."""
    padded, total = np.pad(grid, _BRUSH), np.zeros(grid.shape)
    for row, column in np.ndindex(2 * _BRUSH + 1, 2 * _BRUSH + 1):
        if np.hypot(row - _BRUSH, column - _BRUSH) <= _BRUSH + 0.3:
            total += padded[row : row + grid.shape[0], column : column + grid.shape[1]]
    return total


def _floor(tracks: Sequence[Track], bounds: Box, heights: tuple[float, float] | None) -> str:
    from PIL import Image, ImageColor

    left, bottom, right, top = bounds
    cell = max(right - left, top - bottom) / _CELLS
    shape = (round((top - bottom) / cell), round((right - left) / cell))
    x, y, z = _paths(tracks, cell).T
    rows = ((top - y) / (top - bottom) * shape[0]).astype(np.int64)
    columns = ((x - left) / (right - left) * shape[1]).astype(np.int64)
    # Where floors are stacked, the upper one is what is seen from above.
    highest = np.full(shape, -np.inf)
    np.maximum.at(highest, (rows, columns), z)
    seen = np.isfinite(highest)
    cover = _brushed(seen.astype(np.float64))
    height = _brushed(np.where(seen, highest, 0.0)) / np.maximum(cover, 1)

    shades = np.full(shape, 64.0) if heights is None else np.interp(height, heights, (1, 255))
    picture = Image.fromarray(np.where(cover > 0, shades, 0).astype(np.uint8))
    ramp = np.array([ImageColor.getrgb(colour) for colour in HEIGHTS])
    stops = np.linspace(0, 255, len(ramp))
    palette = np.column_stack([np.interp(np.arange(256), stops, band) for band in ramp.T])
    picture.putpalette(palette.astype(np.uint8).tobytes())
    png = io.BytesIO()
    picture.save(png, "PNG", transparency=0)
    return f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
