"""Inputs, numbers and times in words."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

_PARTS, _CHARACTERS = 12, 240
_LONGEST_LOOP = 8


class Stretch(NamedTuple):
    """Consecutive steps with the same input."""

    label: str
    start: int
    steps: int


def stretches(labels: Sequence[str]) -> list[Stretch]:
    found, start = [], 0
    for label, same in groupby(labels):
        steps = sum(1 for _ in same)
        found.append(Stretch(label, start, steps))
        start += steps
    return found


def recipe(labels: list[str], steps_per_second: float | None) -> str:
    """The inputs as one line of plain text, such as "UP for 0.4 s, 3 times (FIRE once, DOWN once)."

    Times are in steps if `steps_per_second` is unknown. A long recipe is cut short.
    """
    held = stretches(labels)
    if not held:
        return "No input is needed."
    # "3 for 2 steps, 1 once" cannot be read.
    prefix = "action " if all(item.label.isdecimal() for item in held) else ""
    phrases = []
    for label, _, steps in held:
        name = prefix + shorten("".join(c if c.isprintable() else " " for c in label), 60)
        phrases.append(
            f"{name} once" if steps == 1 else f"{name} for {duration(steps, steps_per_second)}"
        )
    if len(held) == 1 and held[0].steps > 1:
        return f"Hold {phrases[0]}."
    parts, told = list[str](), 0
    while told < len(phrases) and len(parts) < _PARTS:
        size, rounds = _loop(phrases, told)
        part = ", ".join(phrases[told : told + size])
        part = f"{rounds} times ({part})" if rounds > 1 else part
        if parts and sum(map(len, parts)) + len(part) > _CHARACTERS:
            break
        parts.append(part)
        told += size * rounds
    if told < len(phrases):
        parts.append(f"and {count(len(phrases) - told, 'more change')}")
    line = ", ".join(parts) + "."
    return line[0].upper() + line[1:] if prefix else line


def _loop(phrases: list[str], start: int) -> tuple[int, int]:
    """The size and rounds of the loop that covers most from `start`; (1, 1) if there is none."""
    best = 1, 1
    for size in range(2, _LONGEST_LOOP + 1):
        once, rounds = phrases[start : start + size], 1
        while phrases[start + rounds * size : start + (rounds + 1) * size] == once:
            rounds += 1
        if rounds > 1 and size * rounds > best[0] * best[1]:
            best = size, rounds
    return best


def known_speed(steps_per_second: float | None) -> float | None:
    """The game's step rate, unless it is one that no clock can follow."""
    if steps_per_second is not None and 0 < steps_per_second < math.inf:
        return float(steps_per_second)
    return None


def duration(steps: int, steps_per_second: float | None) -> str:
    """With enough digits to give the steps back, since a recipe may need them exactly."""
    if (speed := known_speed(steps_per_second)) is None:
        return count(steps, "step")
    for digits in range(1, 8):
        if abs((seconds := round(steps / speed, digits)) * speed - steps) < 0.45:
            break
    return f"{seconds:.10g} s"


def clock(seconds: float) -> str:
    if seconds < 59.95:
        return f"{seconds:.2g} s" if seconds < 0.2 else f"{round(seconds, 1):g} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def number(value: float) -> str:
    if math.isnan(value):
        return "missing"
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value + 0.0:.4g}"


def percent(share: float) -> str:
    """A share as a percentage, which is 0% or 100% only if the share is exactly so."""
    if 0 < share < 0.001:
        return "<0.1%"
    return ">99.9%" if 0.999 < share < 1 else f"{round(share * 100, 1):g}%"


def at_least(bound: float) -> str:
    """A lower bound, rounded down so that it claims no more than was proved."""
    return f"at least {math.floor(bound * 100 + 1e-9)}%"


def at_most(bound: float) -> str:
    return f"at most {math.ceil(bound * 100)}%"


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
