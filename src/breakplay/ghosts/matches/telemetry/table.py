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
from breakplay.ghosts.matches.telemetry.parquet import as_csv
from breakplay.ghosts.matches.telemetry.unpacking import read_unpacked

if TYPE_CHECKING:
    from _csv import Reader

LARGEST = 512 << 20
JOIN = "\0"
"""A column is kept as one string, which takes a tenth of the memory of a list of cells."""

EACH = "{player}"
"""In a column's title, it stands for each player's name."""

_USUAL = {"alive": ("health", "hp", "hitpoints"), "actor": ("attacker", "killer")}
"""Other titles that say the same."""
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
    data = as_csv(file, LARGEST) if file.suffix.lower() == ".parquet" else _utf8(file, encoding)
    table = CsvTable(file)
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
    top = list(itertools.islice(text, _TITLE_LINES))
    if not data.strip():
        return table
    above, separator, header = _find_header(top, titles)
    rows = _rows(table, itertools.chain(top[above:], text), separator, header, above)
    if any(EACH in title for title in titles.values()):
        header, rows = _narrowed(table, header, rows, titles)
    titles = {name: name if EACH in title else title for name, title in titles.items()}
    places = _place_columns(table, header, titles, required, above)
    rows = _after_units(table, rows, places)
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
    wanted = {squash(title) for title in titles.values()} | {*itertools.chain(*_USUAL.values())}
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
        if not found and title == name:
            usual = [i for i, cell in enumerate(header) if squash(cell) in _USUAL.get(name, ())]
            found = [i for i in usual if squash(header[i]) not in map(squash, titles.values())][:1]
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
            if section == "tracks" and (lines := _patterns(header)):
                raise BreakplayError(
                    f"{where}: it seems to have columns for each player, and no column "
                    f'"{title}". To read it so, put in {FILE}:\n[tracks]\n{lines}'
                )
            raise BreakplayError(
                f'{where}: there is no column "{title}".{did_you_mean(title, table.unused)} '
                f"The header has: {', '.join(header)[:300]}. To use another column, write "
                f'{name} = "its name" under [{section}] in {FILE}.'
            )
    return places


def _patterns(header: list[str]) -> str:
    """Lines for the columns file, if the header has columns such as Ann_x and Bob_x."""
    lines = {}
    for name in ("x", "y", "z", "facing", "alive"):
        for shape in (rf".+?([\W_]+{name})()", rf"()({name}[\W_]+).+"):
            found = [
                m for cell in header if (m := re.fullmatch(shape, cell.strip(), re.IGNORECASE))
            ]
            if found and name not in lines:
                lines[name] = f'{name} = "{found[0][2]}{EACH}{found[0][1]}"'
    is_wide = sum(bool(re.search(r"(?i)[\W_]x$|^x[\W_]", cell.strip())) for cell in header) > 1
    return "\n".join(lines.values()) if is_wide and {"x", "y"} <= lines.keys() else ""


def _narrowed(
    table: CsvTable, header: list[str], rows: Iterator[list[str]], titles: Mapping[str, str]
) -> tuple[list[str], Iterator[list[str]]]:
    """From a row for each moment, with columns for each player, to a row for each sample."""
    own: dict[str, dict[str, int]] = {}
    names = [name for name, title in titles.items() if EACH in title]
    for name in names:
        pattern = re.escape(titles[name]).replace(re.escape(EACH), "(.+)")
        for place, cell in enumerate(header):
            if found := re.fullmatch(pattern, cell.strip(), re.IGNORECASE):
                own.setdefault(found[1], {})[name] = place
    lacking = (
        titles[n].replace(EACH, p) for p in own or [EACH] for n in names if n not in own.get(p, ())
    )
    for title in lacking:
        raise BreakplayError(f'{table.file}: there is no column "{title}".')
    clock = squash(titles["time"])
    shared = [i for i, cell in enumerate(header) if clock in (squash(cell), _title(cell)[0])]

    def narrow() -> Iterator[list[str]]:
        for row in rows:
            line = table.lines.pop()
            for player, places in own.items():
                if any(cells := [row[places[name]].strip() for name in names]):
                    table.lines.append(line)
                    yield [*(row[i] for i in shared), player, *cells]

    return [*(header[i] for i in shared), "player", *names], narrow()


def _after_units(
    table: CsvTable, rows: Iterator[list[str]], places: Mapping[str, int]
) -> Iterator[list[str]]:
    """Without a first row that gives the columns' units, which are noted."""
    for row in itertools.islice(rows, 1):
        units = {name: squash(row[place].replace("°", "deg")) for name, place in places.items()}
        measures = [units[name] for name in ("time", "x", "y") if name in units]
        if units.get("time") in (*SECONDS, "tick", "ticks") and all(map(_is_word, measures)):
            table.lines.pop()
            table.units |= {name: unit for name, unit in units.items() if unit}
        else:
            yield row
    yield from rows


def _is_word(cell: str) -> bool:
    return not cell or cell.isalpha()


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
