"""Finds and opens matches of either kind."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from breakplay.errors import BreakplayError, explaining
from breakplay.ghosts.matches import layout
from breakplay.ghosts.matches.model import Match
from breakplay.ghosts.matches.recording import read_recording

Source = Match | str | Path
"""A match, its folder, or a folder of matches."""
Sources = Source | Iterable[Source]

_DEEPEST = 4
_WHAT = "A match is a folder with game.log, or with tracks.csv and events.csv."


def load_match(path: str | Path, *, columns: str | Path | None = None) -> Match:
    """Open a recording or a folder of CSV telemetry. One of its files can stand for the folder.

    `columns` is a TOML file that maps a CSV's column names and units. A recording that is cut off
    or damaged opens as far as it is sound: see `Match.complete` and `Match.warnings`.
    """
    folder = _folder(Path(path))
    if not is_match(folder):
        inside = next(_matches_under(folder, _DEEPEST), None)
        hint = f" Did you mean {inside}?" if inside else ""
        raise BreakplayError(f"{folder} is not a match. {_WHAT}{hint}")
    name = folder.resolve().name
    if is_recording(folder):
        return read_recording(folder, name)
    from breakplay.ghosts.matches.telemetry.reading import read_telemetry

    return read_telemetry(folder, name, None if columns is None else Path(columns))


def find_matches(paths: Iterable[str | Path] | str | Path, *, required: bool = True) -> list[Path]:
    """The matches at or under each path, in order of name, each once. Hidden folders are skipped.
    A folder with no match is an error, if one is `required`."""
    found: dict[Path, Path] = {}
    for path in [paths] if isinstance(paths, str | Path) else paths:
        matches = list(_matches_under(_folder(Path(path)), _DEEPEST))
        if required and not matches:
            raise BreakplayError(f"There is no match in {path}. {_WHAT}")
        for match in matches:
            found.setdefault(match.resolve(), match)
    return list(found.values())


def sources_of(matches: Sources) -> tuple[Source, ...]:
    sources = (matches,) if isinstance(matches, Source) else tuple(matches)
    if not sources:
        raise BreakplayError("Name at least one match, or a folder of matches.")
    return sources


def name_matches(sources: Sources) -> dict[str, Match | Path]:
    """Each match once, by name, without reading any. A name that is taken gets a number."""
    found: dict[Match | Path, Match | Path] = {}
    for source in [sources] if isinstance(sources, Source) else sources:
        if isinstance(source, Match):
            found[source] = source
        else:
            found |= {path.resolve(): path for path in find_matches([source])}
    named: dict[str, Match | Path] = {}
    for identity, match in found.items():
        # A folder's name that is not UTF-8 holds lone surrogates, which no link can carry.
        name = wanted = identity.name.encode(errors="replace").decode() or "match"
        copies = 1
        while name in named:
            copies += 1
            name = f"{wanted} ({copies})"
        named[name] = match
    return named


def is_recording(folder: Path) -> bool:
    return (folder / layout.GAME_LOG).exists()


def is_match(folder: Path) -> bool:
    with explaining(f"Cannot read {folder}"):
        return is_recording(folder) or bool(layout.table_files(folder, "tracks"))


def _folder(path: Path) -> Path:
    try:
        if path.is_dir():
            return path
        if not path.exists():
            raise BreakplayError(f"{path} does not exist. {_WHAT}")
    except (OSError, ValueError) as error:
        raise BreakplayError(f"Cannot open {path}: {error}.") from None
    if not is_match(path.parent):
        raise BreakplayError(f"{path} is not a match. {_WHAT}")
    return path.parent


def _matches_under(folder: Path, depth: int) -> Iterator[Path]:
    if is_match(folder):
        yield folder
    elif depth:
        with explaining(f"Cannot read {folder}"):
            inside = [p for p in folder.iterdir() if p.name[0] != "." and p.is_dir()]
        for child in sorted(inside, key=_in_order):
            yield from _matches_under(child, depth - 1)


def _in_order(folder: Path) -> tuple[list[str | int], str]:
    """As a person would sort them: match-2 before match-10, and with no regard to case."""
    parts = re.split(r"([0-9]+)", folder.name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], folder.name
