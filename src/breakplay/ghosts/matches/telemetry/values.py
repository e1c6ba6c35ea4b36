"""Columns of text to numbers, times and truth values. Nothing ambiguous is guessed."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable
from datetime import UTC, datetime

import numpy as np
from numpy.typing import NDArray

from breakplay.ghosts.matches.telemetry.columns import FILE
from breakplay.ghosts.matches.telemetry.table import JOIN, CsvTable

Floats = NDArray[np.float64]

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "\\n", "-"})
_TRUTH = dict.fromkeys(("1", "1.0", "1,0", "true", "t", "yes", "y", "alive"), True)
_TRUTH |= dict.fromkeys(("0", "0.0", "0,0", "false", "f", "no", "n", "dead"), False)
_HEALTH = re.compile(r"(?i)health|hp|hit.?points|life|energy")
_OTHER = {".": ",", ",": "."}
# A mark that cannot be between thousands: by the digits after it, before it, or the other mark.
_DECIMAL = {
    mark: re.compile(
        rf"[{mark}](?:(?!\d{{3}}(?![\deE]))\d|(?<=\d{{4}}.)|(?<=[{other}]\d{{3}}.)"
        rf"|(?<!\d.)\d|(?<=0.)(?<![\d{mark}]0.))"
    )
    for mark, other in _OTHER.items()
}
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{other} '\u2019\xa0\u202f]\d{{3}})+(?:[{mark}]\d*)?")
    for mark, other in _OTHER.items()
}
_CLOCK = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)")


def decimal_mark(table: CsvTable, names: Iterable[str], usual: str | None = None) -> str:
    """The mark that the file's numbers show. `usual` settles a file that does not show it."""
    columns = {name: table.columns[name] for name in names if name in table.columns}
    if not any("," in text for text in columns.values()) and usual != ",":
        return "."

    def first(pattern: re.Pattern[str]) -> tuple[int, str] | None:
        rows = [
            (text.count(JOIN, 0, found.start()), name)
            for name, text in columns.items()
            if (found := pattern.search(text))
        ]
        return min((row, table.cells(name)[row].strip()) for row, name in rows) if rows else None

    point, comma = first(_DECIMAL["."]), first(_DECIMAL[","])
    if point and comma:
        (earlier, one), (later, other) = sorted((point, comma))
        raise table.error(
            later,
            f'"{other:.40}" and "{one:.40}" (line {table.lines[earlier]}) have different decimal '
            "marks. Use one in a file.",
        )
    if point or comma or usual:
        return "." if point else "," if comma else str(usual)
    row, cell = first(re.compile(",")) or (0, "")
    raise table.error(
        row,
        f'the comma in "{cell:.40}" could mark decimals or thousands. '
        f'Write decimal = "," or decimal = "." in {FILE}.',
    )


def numbers(table: CsvTable, name: str, mark: str) -> Floats:
    """NaN stands for an empty cell."""
    if name not in table.columns or not table:
        return np.full(len(table), np.nan)
    text = table.columns[name]
    if _OTHER[mark] not in text and "_" not in text:
        with contextlib.suppress(ValueError):
            cells = text.replace(mark, ".").split(JOIN)
            values = np.array([cell or "nan" for cell in cells] if "" in cells else cells, float)
            if not (np.abs(values) > 1e30).any():
                return values
    values = np.empty(len(table))
    for row, cell in enumerate(table.cells(name)):
        try:
            values[row] = _number(cell.strip(), mark)
        except ValueError:
            cause = f'{table.titles[name]} must be a number, not "{cell:.40}".'
            raise table.error(row, cause) from None
    return values


def _number(cell: str, mark: str) -> float:
    if cell.lower() in MISSING:
        return np.nan
    cell = cell.replace("\u2212", "-")
    if _GROUPED[mark].fullmatch(cell):
        cell = re.sub(rf"[^-\d{mark}]", "", cell)
    if _OTHER[mark] in cell or "_" in cell or abs(value := float(cell.replace(mark, "."))) > 1e30:
        raise ValueError
    return value


def is_clock(table: CsvTable) -> bool:
    return ":" in table.columns.get("time", "")[:100].lstrip(JOIN).partition(JOIN)[0]


def clock_seconds(table: CsvTable) -> Floats:
    """Times such as 12:03.5, 1:12:03.5 or 2024-05-01T12:03:00.5Z."""
    cells = table.words("time")
    dated = not _CLOCK.fullmatch(next(filter(None, cells)))
    seconds = np.empty(len(table))
    for row, cell in enumerate(cells):
        try:
            if cell.lower() in MISSING:
                seconds[row] = np.nan
            elif dated:
                moment = datetime.fromisoformat(cell)
                seconds[row] = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
            elif found := _CLOCK.fullmatch(cell):
                minutes = int(found[1] or 0) * 60 + int(found[2])
                seconds[row] = minutes * 60 + float(found[3].replace(",", "."))
            else:
                raise ValueError
        except (ValueError, OverflowError):
            raise table.error(
                row,
                f'"{cell:.40}" is not a time. Write them all in one way: as a number, as 12:03.5, '
                "or as 2024-05-01T12:03:00.5.",
            ) from None
    return seconds


def truths(table: CsvTable, name: str) -> NDArray[np.bool_]:
    cells = table.cells(name)
    meaning = {cell: _TRUTH.get(cell.strip().lower()) for cell in dict.fromkeys(cells)}
    if name == "alive" and _HEALTH.search(table.titles[name]):
        amounts = {cell: re.fullmatch(r"\s*(-?)([\d.,]+)\s*", cell) for cell in meaning}
        meaning |= {c: not m[1] and bool(m[2].strip("0.,")) for c, m in amounts.items() if m}
    for cell, value in meaning.items():
        if value is None:
            cause = f'{table.titles[name]} must be 1 or 0, or true or false, not "{cell:.40}".'
            raise table.error(cells.index(cell), cause)
    return np.array([meaning[cell] for cell in cells], np.bool_)


def refuse(table: CsvTable, bad: NDArray[np.bool_], cause: str) -> None:
    if bad.any():
        raise table.error(int(bad.argmax()), cause)
