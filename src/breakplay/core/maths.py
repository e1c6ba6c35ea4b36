"""Angles and seeded noise that give the same bits on every machine.

The platform's sin, cos and atan do not, so the tables here are summed from a series.
"""

from __future__ import annotations

from bisect import bisect_left

_PER_DEGREE = 8
"""Angles are whole eighths of a degree, which float32 holds exactly."""
_OCTANT = 45 * _PER_DEGREE
_PI = 3.141592653589793
_MASK = 2**64 - 1


def _cos_sin(degrees: float) -> tuple[float, float]:
    radians = degrees * _PI / 180
    cos = sin = 1.0
    for n in range(20, 0, -2):
        cos = 1 - cos * radians * radians / (n * (n - 1))
        sin = 1 - sin * radians * radians / (n * (n + 1))
    return cos, sin * radians


def _circle() -> list[tuple[float, float]]:
    octant = [_cos_sin(step / _PER_DEGREE) for step in range(_OCTANT + 1)]
    circle = octant + [(y, x) for x, y in octant[-2:0:-1]]
    for _ in range(3):
        circle += [(0.0 - y, x) for x, y in circle[-2 * _OCTANT :]]
    return circle


_CIRCLE = _circle()
_SLOPES = [y / x for x, y in (_cos_sin((step + 0.5) / _PER_DEGREE) for step in range(_OCTANT))]


def snap_angle(degrees: float) -> float:
    """The nearest angle that games use, from 0 to below 360."""
    return round(degrees * _PER_DEGREE) % len(_CIRCLE) / _PER_DEGREE


def direction(degrees: float) -> tuple[float, float]:
    """The unit vector of a snapped angle."""
    return _CIRCLE[int(degrees * _PER_DEGREE)]


def bearing(dx: float, dy: float) -> float:
    """The snapped angle of a vector, anticlockwise from +x."""
    across, up = abs(dx), abs(dy)
    if up > across:
        steps = 2 * _OCTANT - bisect_left(_SLOPES, across / up)
    else:
        steps = bisect_left(_SLOPES, up / across) if up else 0
    if dx < 0:
        steps = 4 * _OCTANT - steps
    return (-steps if dy < 0 else steps) % len(_CIRCLE) / _PER_DEGREE


def turn_between(start: float, end: float) -> float:
    """The shorter turn, from -180 to below 180. Positive is anticlockwise."""
    return (end - start + 180.0) % 360.0 - 180.0


class Dice:
    """SplitMix64. Its whole state is one number, so saving a game stays cheap."""

    def __init__(self, seed: int) -> None:
        self._state = seed & _MASK

    def bits(self) -> int:
        """63 random bits: a seed for other dice."""
        self._state = z = (self._state + 0x9E3779B97F4A7C15) & _MASK
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & _MASK
        z = (z ^ z >> 27) * 0x94D049BB133111EB & _MASK
        return (z ^ z >> 31) >> 1

    def below(self, count: int) -> int:
        return self.bits() % count

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * ((self.bits() >> 10) / 2**53)
