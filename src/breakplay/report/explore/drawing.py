"""The map as a PNG, for a ticket or a chat. It shows what the page opens on."""

from __future__ import annotations

import io
import math

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from PIL.PngImagePlugin import PngInfo

from breakplay.core.files import GIF_COMMENT
from breakplay.report.explore.atlas import CLOSED, FRONTIER, OPENED, Atlas, Column
from breakplay.report.explore.picture import Picture

_WIDTH, _GAP, _TITLE, _MOST_PANELS = 1200, 12, 20, 64
_PAPER, _WELL, _INK = "#ffffff", "#f1f0ec", "#1b1d22"
_RARE, _OFTEN = np.array([190, 208, 228]), np.array([36, 72, 122])
_DEATH, _BY_FLAG = (
    (207, 63, 28),
    {FRONTIER: (232, 176, 74), OPENED: (46, 160, 90), CLOSED: (176, 64, 176)},
)


def draw_map(atlas: Atlas, picture: Picture | None) -> bytes:
    across, down = (axis for axis in range(len(atlas.place)) if axis != atlas.up())
    (left, right), (top, bottom) = (atlas.frame()[axis] for axis in (across, down))
    sizes = [atlas.level.cell[axis] for axis in (across, down)]
    # The corners of a panel, in cells. Seen from above, a 3D level's second axis points up.
    corners: list[float] = (
        [left, top, right + 1, bottom + 1]
        if atlas.up() is None
        else [left, bottom + 1, right + 1, top]
    )
    view = [edge / sizes[n % 2] for n, edge in enumerate(picture.bounds)] if picture else corners
    split = None if picture else atlas.split()
    titles = [""] * len(atlas.stages) if split is None else [stage[split] for stage in atlas.stages]
    panels = sorted(set(titles), key=lambda title: (len(title), title))[:_MOST_PANELS]
    shape = abs((view[3] - view[1]) * sizes[1] / ((view[2] - view[0]) * sizes[0]))
    shape = min(max(shape, 0.05), 3)
    columns = min(len(panels), math.ceil(math.sqrt(len(panels) * shape * 1.3)))
    width = int(min((_WIDTH - _GAP) // columns - _GAP, _WIDTH / shape))
    height, heading = max(round(width * shape), 1), _TITLE * (split is not None)
    rows = math.ceil(len(panels) / columns)
    sheet = Image.new(
        "RGB", (columns * (width + _GAP) + _GAP, rows * (height + heading + _GAP) + _GAP), _PAPER
    )
    pen, font = ImageDraw.Draw(sheet, "RGBA"), ImageFont.load_default(13)
    for number, title in enumerate(panels):
        panel = Image.new("RGB", (width, height), _WELL)
        if picture:
            panel.paste(scaled := picture.image.resize(panel.size), mask=scaled)
        own = np.flatnonzero(atlas.on_map & (np.array(titles) == title)[atlas.stage])
        _draw_cells(
            panel, atlas, own, atlas.place[[across, down]][:, own], view, 150 if picture else 255
        )
        x, y = (
            _GAP + number % columns * (width + _GAP),
            _GAP + number // columns * (height + heading + _GAP),
        )
        sheet.paste(panel, (x, y + heading))
        if split is not None:
            pen.text((x, y + 2), f"{atlas.level.stage[split]} = {title}"[: width // 7], _INK, font)
        for marker in atlas.markers:
            if split is None or marker.stage[split] in (title, None):
                u, v = (
                    _share(marker.place[axis] + 0.5 * (marker.place[axis] % 1 == 0), view, n)
                    for n, axis in enumerate((across, down))
                )
                at = x + min(max(u, 0), 1) * width, y + heading + min(max(v, 0), 1) * height
                colour = _BY_FLAG[OPENED] if marker.kind == "reach" else _INK
                pen.ellipse((at[0] - 10, at[1] - 10, at[0] + 10, at[1] + 10), colour, _PAPER, 2)
                pen.text(at, marker.label, _PAPER, font, "mm")
    (about := PngInfo()).add_text("Comment", GIF_COMMENT)
    sheet.save(file := io.BytesIO(), "PNG", pnginfo=about)
    return file.getvalue()


def _draw_cells(
    panel: Image.Image, atlas: Atlas, own: Column, places: Column, view: list[float], alpha: int
) -> None:
    """Cells of several stages or floors at one place are drawn as one."""
    spots, which = np.unique(places, axis=1, return_inverse=True)
    visits, deaths, *flagged = (
        np.bincount(which.ravel(), column[own], spots.shape[1])
        for column in (atlas.visits, atlas.deaths, *(atlas.flags & flag > 0 for flag in _BY_FLAG))
    )
    heat = np.log1p(visits)[:, None] / np.log1p(max(atlas.visits.max(), 1))
    colours = (_RARE + (_OFTEN - _RARE) * heat.clip(0, 1)).astype(int)
    is_frontier = flagged[0] == np.bincount(which.ravel(), minlength=len(visits))
    for mask, colour in zip(
        (is_frontier, 2 * deaths > visits, *flagged[1:]),
        (_BY_FLAG[FRONTIER], _DEATH, _BY_FLAG[OPENED], _BY_FLAG[CLOSED]),
        strict=True,
    ):
        colours[mask > 0] = colour
    pen = ImageDraw.Draw(panel, "RGBA")
    for (x, y), colour in zip(spots.T.tolist(), colours.tolist(), strict=True):
        (x0, x1), (y0, y1) = (
            sorted(round(_share(edge, view, n) * panel.size[n]) for edge in (start, start + 1))
            for n, start in enumerate((x, y))
        )
        if x1 >= 0 and y1 >= 0 and x0 <= panel.width and y0 <= panel.height:
            pen.rectangle((x0, y0, max(x1 - 1, x0), max(y1 - 1, y0)), (*colour, alpha))


def _share(along: float, view: list[float], axis: int) -> float:
    return (along - view[axis]) / (view[axis + 2] - view[axis])
