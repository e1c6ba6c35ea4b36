"""Amounts as people type them."""

from __future__ import annotations

import re

from breakplay.errors import BreakplayError

_NUMBER = r"(\d{1,18}(?:\.\d{1,9})?(?:e\d{1,2})?)"


def parse_steps(text: str) -> int:
    found = re.fullmatch(_NUMBER + "([km]?)", re.sub(r"_|,(?=\d{3})", "", text.strip().lower()))
    if not found:
        raise BreakplayError(
            f'--budget takes a number of steps, such as 50000 or 2M, not "{text}".'
        )
    return round(float(found[1]) * {"": 1, "k": 1e3, "m": 1e6}[found[2]])


def parse_seconds(text: str) -> float:
    part, compact = _NUMBER + "(h|min|m|s|$)", text.lower().replace(" ", "")
    if not re.fullmatch(f"(?:{part})+", compact):
        raise BreakplayError(f'--time takes a duration, such as 90s, 10m or 1h30m, not "{text}".')
    units = {"h": 3600, "min": 60, "m": 60}
    return sum(float(number) * units.get(unit, 1) for number, unit in re.findall(part, compact))
