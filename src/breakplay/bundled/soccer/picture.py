"""A play, seen from above."""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from breakplay.bundled.soccer.maths import unit
from breakplay.bundled.soccer.state import (
    AWAY,
    BOX_DEPTH,
    BOX_SIDE,
    CONCEDED,
    GOAL_LINE,
    HOME,
    OUT,
    POST,
    SCORED,
    STEPS_PER_SECOND,
    TEAM,
    TOUCHLINE,
    TRAIL,
    Play,
)

WIDTH, HEIGHT = 640, 424
_FINE = 2  # Drawn this many times too large and reduced, for smooth edges.
_SCALE = 5.6 * _FINE
_GRASS, _STRIPE, _CHALK, _INK = "#3c8a48", "#43934f", "#d5ead7", "#14202b"
_MARK, _TRAIL = "#ffe14d", "#f4f9c8"
_KITS = {HOME: ("#ffffff", "#7fdcff"), AWAY: ("#1b2a6b", "#ff7a2e")}  # Outfield, keeper.
_CALLS = {SCORED: "GOAL", CONCEDED: "GOAL AGAINST", OUT: "OUT"}


def draw(play: Play) -> Any:
    """HEIGHT x WIDTH x 3 bytes."""
    image = _pitch().copy()
    pen = ImageDraw.Draw(image)
    steps = range(max(0, play.steps - TRAIL + 1), play.steps + 1)
    trail = [_at(play.trail[step % TRAIL].x, play.trail[step % TRAIL].y) for step in steps]
    for age in range(1, len(trail)):
        pen.line((trail[-age], trail[-age - 1]), _TRAIL, max(1, 5 - age // 4))
    for index in sorted(range(2 * TEAM), key=lambda index: index == play.controlled):
        _player(pen, play, index)
    chosen = play.players[play.controlled]
    pen.rectangle(_around(chosen.x, chosen.y, 2.0, 2.0), outline=_MARK, width=2 * _FINE)
    pen.ellipse(_around(play.ball.x, play.ball.y, 0.65, 0.65), _MARK, _INK, _FINE)
    top = TOUCHLINE + 1.9
    pen.text(
        _at(-GOAL_LINE, top), f"{play.steps / STEPS_PER_SECOND:.1f} s", "white", _font(13), "lm"
    )
    pen.text(_at(0, top), _CALLS.get(play.ending, ""), _MARK, _font(17), "mm")
    return np.asarray(image.reduce(_FINE))


def _player(pen: ImageDraw.ImageDraw, play: Play, index: int) -> None:
    player, number = play.players[index], index % TEAM
    kit = _KITS[index - number][number == 0]
    if index == AWAY and play.keeper_down > 0:
        pen.ellipse(_around(player.x, player.y, 0.7, 1.9), kit, _INK, _FINE)
        return
    way_x, way_y = unit(player.vx, player.vy)
    ahead = _at(player.x + way_x + player.vx * 0.25, player.y + way_y + player.vy * 0.25)
    pen.line((_at(player.x, player.y), ahead), kit, _FINE + 1)
    pen.ellipse(_around(player.x, player.y, 1.2, 1.2), kit, _INK, _FINE)
    ink = "white" if index > AWAY else _INK
    pen.text(_at(player.x, player.y), str(number + 1), ink, _font(8), "mm")


@cache
def _pitch() -> Image.Image:
    image = Image.new("RGB", (WIDTH * _FINE, HEIGHT * _FINE), _GRASS)
    pen = ImageDraw.Draw(image)
    band = GOAL_LINE / 7
    for stripe in range(-7, 7, 2):
        pen.rectangle(_around((stripe + 0.5) * band, 0, band / 2, TOUCHLINE), _STRIPE)
    chalk: dict[str, Any] = {"outline": _CHALK, "width": _FINE + 1}
    pen.ellipse(_around(0, 0, 9.15, 9.15), **chalk)
    pen.ellipse(_around(0, 0, 0.3, 0.3), _CHALK)
    for end in (-1, 1):
        pen.rectangle(_around(end * GOAL_LINE / 2, 0, GOAL_LINE / 2 + 0.1, TOUCHLINE), **chalk)
        for depth, side in ((BOX_DEPTH, BOX_SIDE), (5.5, 9.16)):
            pen.rectangle(_around(end * (GOAL_LINE - depth / 2), 0, depth / 2, side), **chalk)
        pen.rectangle(_around(end * (GOAL_LINE + 1.2), 0, 1.2, POST), "#9cc4a2", **chalk)
        spot, facing = end * (GOAL_LINE - 11), 90 + 90 * end
        pen.ellipse(_around(spot, 0, 0.3, 0.3), _CHALK)
        pen.arc(_around(spot, 0, 9.15, 9.15), facing - 53, facing + 53, _CHALK, _FINE + 1)
    return image


@cache
def _font(size: int) -> Any:
    return ImageFont.load_default(size * _FINE)


def _at(x: float, y: float) -> tuple[float, float]:
    return WIDTH * _FINE / 2 + x * _SCALE, HEIGHT * _FINE / 2 - y * _SCALE


def _around(x: float, y: float, across: float, up: float) -> tuple[float, float, float, float]:
    return (*_at(x - across, y + up), *_at(x + across, y - up))
