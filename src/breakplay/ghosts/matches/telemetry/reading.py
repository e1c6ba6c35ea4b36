"""A folder with tracks.csv and events.csv to a `Match`."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import get_args

import numpy as np

from breakplay.errors import BreakplayError
from breakplay.ghosts.matches.layout import LONGEST_MATCH, table_files
from breakplay.ghosts.matches.model import Match
from breakplay.ghosts.matches.placing import place_events
from breakplay.ghosts.matches.telemetry import crosschecks, values
from breakplay.ghosts.matches.telemetry.columns import (
    FILE,
    Columns,
    EventColumn,
    TrackColumn,
    load_columns,
)
from breakplay.ghosts.matches.telemetry.events import ACTOR_AT, GRACE, VICTIM_AT, read_events
from breakplay.ghosts.matches.telemetry.samples import read_samples
from breakplay.ghosts.matches.telemetry.stays import make_tracks
from breakplay.ghosts.matches.telemetry.table import CsvTable, read_table, squash
from breakplay.ghosts.matches.telemetry.units import Measures

_WITHOUT = {
    "z": "the level is taken to be flat",
    "facing": "players face the way they move",
    "team": "everyone is everyone's opponent",
}


def read_telemetry(folder: Path, name: str, columns_file: Path | None) -> Match:
    if columns_file is None and (folder / FILE).exists():
        columns_file = folder / FILE
    columns = Columns() if columns_file is None else load_columns(columns_file)
    tracks, events = _tables(folder, columns)
    if not tracks:
        raise BreakplayError(f"{tracks.file} has no rows.")
    mark = columns.decimal or values.decimal_mark(tracks, ("time", "x", "y", "z", "facing"))
    of_tracks = Measures(tracks, mark, columns.units)
    mark = columns.decimal or values.decimal_mark(events, ("time", *ACTOR_AT, *VICTIM_AT), mark)
    of_events = Measures(events, mark, columns.units)

    time = of_tracks.times()
    if np.isnan(time).all():
        raise tracks.error(0, "the time is missing.")
    start = np.nanmin(time)
    # Rounding makes the same times equal, whatever their unit and however far their start.
    time, event_time = (np.round(t - start, 6) for t in (time, of_events.times()))
    seconds = float(np.nanmax(time))
    if seconds > LONGEST_MATCH:
        raise tracks.error(
            int(np.nanargmax(time)),
            f"this row is {seconds:,.0f} s after line {tracks.lines[np.nanargmin(time)]}, and a "
            f"match lasts at most a week. If time is not in seconds, give its unit in {FILE}.",
        )
    warnings = _unmapped(tracks, columns)
    players = read_samples(of_tracks, time, columns.players, warnings)
    crosschecks.check_players(tracks.file, players, columns)
    happened = read_events(of_events, event_time, seconds, players, columns, warnings)
    crosschecks.check_events(events.file, happened, players)
    stays = make_tracks(players, happened, columns.gap)
    return Match(
        name=name,
        seconds=seconds,
        tracks=stays,
        events=place_events(happened, stays),
        complete=not (event_time > seconds + GRACE).any(),
        warnings=tuple(warnings),
    )


def _tables(folder: Path, columns: Columns) -> tuple[CsvTable, CsvTable]:
    def read(
        stem: str, names: Sequence[str], titles: dict[str, str], needed: list[str]
    ) -> CsvTable:
        # After y = "z", the file's z is not our z as well.
        taken = {squash(title) for title in titles.values()}
        titles = {name: titles.get(name, "" if squash(name) in taken else name) for name in names}
        return read_table(_file(folder, stem), titles, needed, columns.encoding)

    of_tracks = {str(name): title for name, title in columns.tracks.items()}
    of_events = {str(name): title for name, title in columns.events.items()}
    in_tracks = ["time", "player", "x", "y", *(name for name in of_tracks if of_tracks[name])]
    in_events = ["time", "actor", *(name for name in of_events if of_events[name])]
    tracks = read("tracks", get_args(TrackColumn), of_tracks, in_tracks)
    of_events = _same_axes(of_tracks) | of_events
    events = read("events", get_args(EventColumn), of_events, in_events)
    # Only a table that has nothing but kills can do without their kind.
    could_be_kind = any(re.search(r"(?i)type|event|action|kind", t) for t in events.unused)
    if events and "kind" not in events.columns and (could_be_kind or "" in events.words("victim")):
        read("events", get_args(EventColumn), of_events, ["kind"])
    if columns.up == "y" and not of_tracks.keys() & {"y", "z"}:
        for table, prefix in ((tracks, ""), (events, "actor_"), (events, "victim_")):
            for part in (table.columns, table.titles):
                if f"{prefix}y" in part and f"{prefix}z" in part:
                    part[f"{prefix}y"], part[f"{prefix}z"] = part[f"{prefix}z"], part[f"{prefix}y"]
    return tracks, events


def _same_axes(of_tracks: Mapping[str, str]) -> dict[str, str]:
    """Where the tracks' axes are swapped or dropped, so are those of the events."""
    theirs = {axis: squash(of_tracks[axis])[-1:] for axis in "xyz" if axis in of_tracks}
    return {
        f"{role}_{axis}": letter and f"{role}_{letter}"
        for role in ("actor", "victim")
        for axis, letter in theirs.items()
        if letter in ("", "x", "y", "z")
    }


def _file(folder: Path, stem: str) -> Path:
    files = table_files(folder, stem)
    if not files:
        raise BreakplayError(
            f"{folder} has no {stem}.csv. A match needs tracks.csv and events.csv."
        )
    if len(files) > 1:
        raise BreakplayError(f"{folder} has both {files[0].name} and {files[1].name}. Keep one.")
    return files[0]


def _unmapped(tracks: CsvTable, columns: Columns) -> list[str]:
    """A column that is missing may be there under another name."""
    missing = [n for n in _WITHOUT if n not in tracks.columns and n not in columns.tracks]
    if not missing or not tracks.unused:
        return []
    effects = "; ".join(f'no "{name}", so {_WITHOUT[name]}' for name in missing)
    return [
        f"{tracks.file} has {effects}. Not used: {', '.join(tracks.unused)[:200]}. Under [tracks] "
        f'in {FILE}, write {missing[0]} = "its name", or {missing[0]} = "" if there is none.'
    ]
