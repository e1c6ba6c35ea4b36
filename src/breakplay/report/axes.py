"""Scales and round tick marks."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

from breakplay.report.words import number


@dataclass(frozen=True)
class Axis:
    """A linear scale. `whole` keeps its ticks on whole numbers."""

    low: float
    high: float
    whole: bool = False

    @classmethod
    def around(cls, values: Iterable[float]) -> Axis:
        """The scale that holds every finite value."""
        finite = [float(value) for value in values if math.isfinite(value)] or [0.0]
        return cls(min(finite), max(finite), all(value % 1 == 0 for value in finite))

    @classmethod
    def steps(cls, last: int) -> Axis:
        return cls(0, max(last, 1), whole=True)

    @property
    def _half_span(self) -> float:
        # In halves, since the distance between two finite floats can overflow.
        return self.high / 2 - self.low / 2

    def share(self, value: float) -> float:
        """Where a value lies, from 0 at `low` to 1 at `high`."""
        return (value / 2 - self.low / 2) / self._half_span if self._half_span else 0.5

    def in_seconds(self, steps_per_second: float) -> Axis:
        return Axis(self.low / steps_per_second, self.high / steps_per_second)

    def ticks(self, most: int) -> list[tuple[float, str]]:
        """(share, label) for round values that split the scale into `most` parts or fewer."""
        rough = self._half_span / most * 2
        # Round values cannot be told apart in a span that is only rounding error.
        if not max(abs(self.low) * 1e-9, 1e-300) < rough < 1e300:
            return [(self.share(end), number(end)) for end in sorted({self.low, self.high})]
        power = 10.0 ** math.floor(math.log10(rough))
        gap = next(power * m for m in (1, 2, 5, 10) if power * m >= rough * (1 - 1e-9))
        gap = max(gap, 1.0) if self.whole else gap
        first, last = math.ceil(self.low / gap - 1e-9), math.floor(self.high / gap + 1e-9)
        values = [i * gap for i in range(first, last + 1)]
        if len(values) < 2:
            finer = self.ticks(most + 1)
            return [finer[0], finer[-1]]
        return [(self.share(value), _label(value, gap)) for value in values]


def _label(value: float, gap: float) -> str:
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if value and size <= gap < 1e12:
            return f"{value / size:,.10g}{suffix}"
    return f"{value:,.10g}"
