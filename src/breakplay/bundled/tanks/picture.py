"""A battle, seen from above."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from breakplay.bundled.tanks import rules
from breakplay.bundled.tanks.battle import Battle
from breakplay.bundled.tanks.grid import Map, Spot
from breakplay.bundled.tanks.tank import Tank
from breakplay.core.maths import direction

_FINE = 2  # Drawn this many times too large and reduced, for smooth edges.
_LONGEST = 700
_FLOOR, _WALL, _INK, _SHELL, _WRECK = "#1c222b", "#46515f", "#0c0f14", "#fff3c4", "#59606a"
_COLOURS = ("#4cc2ff", "#ff7a59", "#7ddc6b", "#ffd24a", "#d38bff")


def draw(battle: Battle) -> Any:
    """Height x width x 3 bytes. The first tank to join is blue."""
    level = battle.setup.level
    image = _ground(level).copy()
    pen, scale = ImageDraw.Draw(image), _scale(level)
    for tank, colour in zip(battle.tanks.values(), _COLOURS, strict=False):
        _tank(pen, level, tank, colour if tank.alive else _WRECK)
    for shell in battle.shells:
        age = battle.tick - 1 - shell.fired
        tail, head = (_at(level, *shell.flight.at(max(0, age - back))) for back in (3, 0))
        pen.line((tail, head), _SHELL, scale // 8)
    score = " : ".join(str(tank.kills) for tank in battle.tanks.values())
    caption = f"{battle.tick / rules.RATE:.1f} s    {score}"
    pen.text((scale, scale / 2), caption, "white", _font(scale * 2 // 3), "lm")
    return np.asarray(image.reduce(_FINE))


def _tank(pen: ImageDraw.ImageDraw, level: Map, tank: Tank, colour: str) -> None:
    def part(angle: float, back: float, front: float, side: float) -> list[Spot]:
        dx, dy = direction(angle)
        corners = ((back, -side), (front, -side), (front, side), (back, side))
        return [_at(level, tank.x + a * dx - b * dy, tank.y + a * dy + b * dx) for a, b in corners]

    pen.polygon(part(tank.rotation, -0.38, 0.38, 0.32), colour, _INK, _FINE)
    if tank.alive:
        pen.polygon(part(tank.turret, -0.16, 0.16, 0.16), _INK)
        pen.polygon(part(tank.turret, 0, 0.62, 0.05), "white")


@functools.lru_cache(maxsize=4)
def _ground(level: Map) -> Image.Image:
    image = Image.new("RGB", (level.width * _scale(level), level.height * _scale(level)), _FLOOR)
    pen = ImageDraw.Draw(image)
    for x0, y0, x1, y1 in level.walls:
        pen.rectangle((_at(level, x0, y1), _at(level, x1, y0)), _WALL)
    return image


@functools.cache
def _font(size: int) -> Any:
    return ImageFont.load_default(size)


def _scale(level: Map) -> int:
    return min(32, _LONGEST // max(level.width, level.height)) * _FINE


def _at(level: Map, x: float, y: float) -> Spot:
    return x * _scale(level), (level.height - y) * _scale(level)
