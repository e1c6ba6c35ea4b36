"""The rules, as plain functions. Lengths are in cells, times in ticks, angles in degrees.

Whatever they return for a tank is exact in float32, so a recording equals the match.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from breakplay.bundled.tanks.grid import Map, Spot
from breakplay.core.maths import Dice, direction

RATE = 64
"""Ticks a second."""
MAX_PLAYERS = 5
SHOT, LEFT, RIGHT, UP, DOWN = 1, 2, 4, 8, 16
"""The keys, as bits in the order of `matches.model.KEYS`."""

RADIUS = 0.375
FORWARD = 3.5 / RATE
REVERSE = 2.5 / RATE
HULL_TURN = 3.0
TURRET_TURN = 5.0
SHELL_SPEED = 12 / RATE
HIT_RADIUS = 0.4375
RELOAD = RATE
RESPAWN = 2 * RATE
SPAWN_CLEARANCE = 7.0

_SNAP = 1.5 * 2**40
"""Adding and subtracting this rounds to 1/4096."""


class Flight(NamedTuple):
    """A shell's whole path, which is known when it is fired."""

    x: float
    y: float
    dx: float
    """A unit vector, with `dy`."""
    dy: float
    reach: float
    """How far away the wall is."""

    def at(self, age: int) -> Spot:
        """Where the shell is `age` ticks after the tick that fired it."""
        flown = min(age * SHELL_SPEED, self.reach)
        return self.x + self.dx * flown, self.y + self.dy * flown

    def spent(self, age: int) -> bool:
        """Whether it has reached the wall. It can still hit a tank in the tick that it does."""
        return age * SHELL_SPEED >= self.reach


def move(level: Map, x: float, y: float, rotation: float, keys: int) -> tuple[float, float, float]:
    """A tank's x, y and rotation after one tick. It slides along walls and round corners."""
    if turning := bool(keys & LEFT) - bool(keys & RIGHT):
        rotation = (rotation + turning * HULL_TURN) % 360.0
    driving = keys & (UP | DOWN)
    if driving in (UP, DOWN):
        speed = FORWARD if driving == UP else -REVERSE
        dx, dy = direction(rotation)
        x, y = _clear_of_walls(level, x + dx * speed, y + dy * speed)
        x, y = x + _SNAP - _SNAP, y + _SNAP - _SNAP
    return x, y, rotation


def _clear_of_walls(level: Map, x: float, y: float) -> Spot:
    # A tank is narrower than a cell, so it can touch only the three cells at its nearest corner.
    solid, column, row = level.solid, int(x), int(y)
    corner_x, corner_y = int(x + 0.5), int(y + 0.5)
    side_x, side_y = (1 if corner_x > column else -1), (1 if corner_y > row else -1)
    wall_x, wall_y = solid[column + side_x][row], solid[column][row + side_y]
    dx, dy = x - corner_x, y - corner_y
    if wall_x and abs(dx) < RADIUS:
        x = corner_x - side_x * RADIUS
    if wall_y and abs(dy) < RADIUS:
        y = corner_y - side_y * RADIUS
    if not (wall_x or wall_y) and solid[column + side_x][row + side_y]:
        gap = math.sqrt(dx * dx + dy * dy)
        if gap < RADIUS:
            return corner_x + dx * RADIUS / gap, corner_y + dy * RADIUS / gap
    return x, y


def turn_turret(turret: float, aim: float) -> float:
    """The turret after one tick of turning to `aim`, a snapped angle. The hull does not turn it."""
    turn = (aim - turret + 180.0) % 360.0 - 180.0
    if -TURRET_TURN <= turn <= TURRET_TURN:
        return aim
    return (turret + (TURRET_TURN if turn > 0 else -TURRET_TURN)) % 360.0


def fire(level: Map, x: float, y: float, turret: float) -> Flight:
    """A shell starts at the tank's centre, so a barrel poked into a wall cannot shoot past it."""
    dx, dy = direction(turret)
    return Flight(x, y, dx, dy, _to_wall(level, x, y, dx, dy, math.inf))


def hits(shell_x: float, shell_y: float, x: float, y: float) -> bool:
    """Whether a shell destroys the tank at x, y."""
    dx, dy = shell_x - x, shell_y - y
    return dx * dx + dy * dy <= HIT_RADIUS * HIT_RADIUS


def in_sight(level: Map, x: float, y: float, other_x: float, other_y: float) -> bool:
    """Whether no wall lies between two points on the floor."""
    return _to_wall(level, x, y, other_x - x, other_y - y, 1.0) >= 1.0


def _to_wall(level: Map, x: float, y: float, dx: float, dy: float, most: float) -> float:
    """How many times dx, dy fits before the first wall, up to `most`."""
    solid, column, row = level.solid, int(x), int(y)
    step_x, step_y = (1 if dx > 0 else -1), (1 if dy > 0 else -1)
    each_x = each_y = next_x = next_y = math.inf
    if dx:
        each_x, next_x = step_x / dx, (column + (dx > 0) - x) / dx
    if dy:
        each_y, next_y = step_y / dy, (row + (dy > 0) - y) / dy
    while True:
        if next_x < next_y:
            gone, column = next_x, column + step_x
            next_x += each_x
        else:
            gone, row = next_y, row + step_y
            next_y += each_y
        if gone >= most:
            return most
        if solid[column][row]:
            return gone


def pick_spawn(level: Map, dice: Dice, others: Iterable[Spot]) -> Spot:
    """A random spawn point, picked again while a living tank is near. Failing that, the safest."""
    tanks, left = list(others), list(level.spawns)

    def room(spot: Spot) -> float:
        x, y = spot
        return min(((x - a) * (x - a) + (y - b) * (y - b) for a, b in tanks), default=math.inf)

    while left:
        spot = left.pop(dice.below(len(left)))
        if room(spot) >= SPAWN_CLEARANCE * SPAWN_CLEARANCE:
            return spot
    return max(level.spawns, key=room)


def spawn_rotation(level: Map, x: float, y: float) -> float:
    """A new tank, and its turret, face along the longest of the four straight ways."""
    return max((0.0, 90.0, 180.0, 270.0), key=lambda angle: fire(level, x, y, angle).reach)
