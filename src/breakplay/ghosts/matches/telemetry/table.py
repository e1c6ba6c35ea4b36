"""A CSV file, however it was saved, to named columns of text."""

from __future__ import annotations

import csv
import io
import itertools
import re
import unicodedata
from array import array
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from breakplay.core.files import decode_text
from breakplay.errors import BreakplayError, did_you_mean
from breakplay.ghosts.matches.telemetry.columns import DEGREES, FILE, SECONDS
from breakplay.ghosts.matches.telemetry.unpacking import read_unpacked

if TYPE_CHECKING:
    from _csv import Reader

LARGEST = 512 << 20
JOIN = "\0"
"""A column is kept as one string, which takes a tenth of the memory of a list of cells."""

_SEPARATORS = ",;\t| "
_TITLE_LINES = 100
_MOST_COLUMNS = 2000
_TITLE_CELLS = 20_000  # Bounds the search for the header in a very wide file.
_BATCH = 512  # Small enough to be freed before the garbage collector has looked twice.
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]\s*$")


@dataclass
class CsvTable:
    file: Path
    columns: dict[str, str] = field(default_factory=dict)
    """By our names. Each is its cells with `JOIN` between."""
    titles: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    """Those that the header gives, as in "time (ms)"."""
    unused: list[str] = field(default_factory=list)
    lines: array[int] = field(default_factory=lambda: array("l"))
    short: int = 0
    """The line of the first row with fewer cells than the header."""

    def __len__(self) -> int:
        return len(self.lines)

    def cells(self, name: str) -> list[str]:
        if name not in self.columns or not self.lines:
            return [""] * len(self)
        return self.columns[name].split(JOIN)

    def words(self, name: str) -> list[str]:
        cells = self.cells(name)
        tidy = {cell: unicodedata.normalize("NFC", cell.strip()) for cell in set(cells)}
        return [tidy[cell] for cell in cells]

    def error(self, row: int, cause: str) -> BreakplayError:
        return BreakplayError(f"{self.file}, line {self.lines[row]}: {cause}")


def squash(title: str) -> str:
    """What is left of a name when case, spacing and punctuation do not count."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", title).casefold())


def read_table(
    file: Path, titles: Mapping[str, str], required: Sequence[str], encoding: str
) -> CsvTable:
    """`titles` gives, for each of our names, the title to look for."""
    data = _utf8(file, encoding)
    table = CsvTable(file)
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    top = list(itertools.islice(text, _TITLE_LINES))
    if not data.strip():
        return table
    above, separator, header = _find_header(top, titles)
    places = _place_columns(table, header, titles, required, above)
    rows = _rows(table, itertools.chain(top[above:], text), separator, header, above)
    parts: dict[str, list[str]] = {name: [] for name in places}
    while batch := list(itertools.islice(rows, _BATCH)):
        columns = list(zip(*batch, strict=True))
        for name, place in places.items():
            parts[name].append(JOIN.join(columns[place]))
    # Among full rows, one short row with no line end is not a habit of the writer.
    if len(table) > 10 and table.short == table.lines[-1] and not data.endswith((b"\n", b"\r")):
        raise table.error(
            -1, "the file is cut off in this row. Export it again, or delete the row."
        )
    table.columns = {name: JOIN.join(part) for name, part in parts.items()}
    return table


def _utf8(file: Path, encoding: str) -> bytes:
    advice = f'Save it as CSV in UTF-8, or name its encoding in {FILE}: encoding = "cp1252".'
    text = decode_text(read_unpacked(file, LARGEST), file, encoding, advice)
    data = text.encode(errors="backslashreplace")
    if (zero := data.find(b"\0")) >= 0:
        line = data.count(b"\n", 0, zero) + 1
        raise BreakplayError(f"{file}, line {line}: this is not text. {advice}")
    return data


def _split(lines: Iterator[str] | list[str], separator: str) -> Reader:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _find_header(top: list[str], titles: Mapping[str, str]) -> tuple[int, str, list[str]]:
    """The line and separator that give most of the titles, or failing that the most cells."""
    wanted = {squash(title) for title in titles.values()}
    best, best_score = (1, ",", [""]), (-1, -1)
    room = _TITLE_CELLS
    for number, line in enumerate(top, 1):
        if room < 0:
            break
        for separator in _SEPARATORS:
            cells = next(_split([line[:100_000].rstrip()], separator), [])[:_MOST_COLUMNS]
            room -= len(cells) + len(line) // 10
            found = {squash(cell) for cell in cells} | {_title(cell)[0] for cell in cells}
            hits = len(wanted & found)
            if separator == " " and hits * 2 <= len(cells):
                continue  # It is a sentence, or titles that have spaces in them.
            score = (hits, 0 if hits else sum(bool(cell.strip()) for cell in cells))
            if score > best_score:
                best, best_score = (number, separator, cells), score
    return best


def _title(cell: str) -> tuple[str, str]:
    """The name and unit in "Time (ms)", "time_ms" or "x [m]"."""
    if found := _BRACKETS.search(cell):
        unit = found[1].replace("°", "deg").replace("µ", "u")
        return squash(cell[: found.start()]), squash(unit)
    for name, units in (("time", SECONDS), ("facing", DEGREES)):
        if squash(cell).startswith(name) and (unit := squash(cell)[len(name) :]) in units:
            return name, unit
    return squash(cell), ""


def _place_columns(
    table: CsvTable,
    header: list[str],
    titles: Mapping[str, str],
    required: Sequence[str],
    line: int,
) -> dict[str, int]:
    where, places = f"{table.file}, line {line}", {}
    for name, title in titles.items():
        found = [i for i, cell in enumerate(header) if squash(cell) == squash(title)]
        found = found or [i for i, cell in enumerate(header) if _title(cell)[0] == squash(title)]
        if title and len(found) > 1:
            raise BreakplayError(
                f'{where}: columns {found[0] + 1} and {found[1] + 1} could both be "{title}". '
                "Rename one."
            )
        if title and found:
            places[name] = found[0]
            table.titles[name] = header[found[0]].strip()
            table.units[name] = _title(header[found[0]])[1]
    table.unused = [
        c.strip() for i, c in enumerate(header) if i not in places.values() and c.strip()
    ]
    for name in required:
        if name not in places:
            title, section = titles[name] or name, table.file.name.lower().partition(".")[0]
            raise BreakplayError(
                f'{where}: there is no column "{title}".{did_you_mean(title, table.unused)} '
                f"The header has: {', '.join(header)[:300]}. To use another column, write "
                f'{name} = "its name" under [{section}] in {FILE}.'
            )
    return places


def _rows(
    table: CsvTable, lines: Iterator[str], separator: str, header: list[str], above: int
) -> Iterator[list[str]]:
    reader, width, line, previous = _split(lines, separator), len(header), above, above
    try:
        for row in reader:
            line, previous = previous + 1, above + reader.line_num
            if previous > line and any(cell.count(separator) >= width - 1 for cell in row):
                raise csv.Error("a quote is left open, and takes in the rows below")
            if len(row) != width or not row[0].strip() or row[0][0] == "#":
                filled = [cell for cell in row if cell.strip()]
                if not filled or (row[0].startswith("#") and len(filled) == 1):
                    continue
                if any(cell.strip() for cell in row[width:]):
                    raise csv.Error(
                        f"it has {len(row)} cells, and the header {width}. A value with "
                        f"{separator!r} in it needs quotes"
                    )
                if len(row) < width:
                    table.short = table.short or line
                row = (row + [""] * width)[:width]  # Many writers drop empty cells at the end.
            if row != header:  # Files that were joined repeat it.
                table.lines.append(line)
                yield row
    except csv.Error as error:
        raise BreakplayError(f"{table.file}, line {line}: {error}.") from None
