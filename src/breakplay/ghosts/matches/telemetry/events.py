"""The rows of events.csv to events."""

from __future__ import annotations

import json
import math
import re
from collections import Counter
from collections.abc import Collection

import numpy as np

from breakplay.errors import did_you_mean
from breakplay.ghosts.matches.model import DEATHS, Event, Point
from breakplay.ghosts.matches.telemetry.columns import FILE, Columns
from breakplay.ghosts.matches.telemetry.table import CsvTable, squash
from breakplay.ghosts.matches.telemetry.units import Measures
from breakplay.ghosts.matches.telemetry.values import MISSING, Floats

ACTOR_AT = ("actor_x", "actor_y", "actor_z")
VICTIM_AT = ("victim_x", "victim_y", "victim_z")

_ORDER = ("join", "shot", *DEATHS, "spawn", "jump_cut", "chat", "won", "leave")
"""Events of one instant go in this order, whatever the order of their rows."""
_RANK = {kind: rank for rank, kind in enumerate(_ORDER)}
_OTHER_WORDS_FOR_A_KILL = ("death", "died", "killed", "frag", "elimination", "playerdeath")
GRACE = 1.0
"""Seconds by which an event may miss the tracks, and count as at their start or end."""


def read_events(
    measures: Measures,
    time: Floats,
    seconds: float,
    players: Collection[str],
    columns: Columns,
    warnings: list[str],
) -> list[Event]:
    table = measures.table
    if (untimed := np.isnan(time)).any():
        warnings.append(left_out_warning(table, np.flatnonzero(untimed).tolist(), "it has no time"))
    inside = _inside(table, time, seconds, warnings)
    names = (_names(table, role, players, columns) for role in ("actor", "victim"))
    texts = [a or b for a, b in zip(table.words("text"), table.words("weapon"), strict=True)]
    places = (map(_point, measures.places(at).tolist()) for at in (ACTOR_AT, VICTIM_AT))
    rows = map(
        Event, np.clip(time, 0, seconds).tolist(), _kinds(table, columns), *names, texts, *places
    )
    events: list[Event] = []
    deaths: set[Event] = set()
    left_out: dict[str, list[int]] = {}
    for row, event in enumerate(rows):
        if not inside[row]:
            continue
        if event.kind in DEATHS:
            event = _checked_death(table, row, event, players)
            if event in deaths:
                left_out.setdefault("it repeats a death", []).append(row)
                continue
            deaths.add(event)
        elif event.actor is not None and event.actor not in players:
            if twin := _spelt_alike(event.actor, players):
                raise table.error(row, two_spellings(event.actor, twin))
            left_out.setdefault("its actor has no track", []).append(row)
            continue
        events.append(event)
    warnings += [left_out_warning(table, found, why) for why, found in left_out.items()]
    own = Counter(e.kind for e in events if e.victim and e.kind not in _RANK)
    if own and not deaths:
        word = own.most_common(1)[0][0]
        warnings.append(
            f'{table.file} has no kill. If "{word}" is one, write {word} = "kill" under [kinds] '
            f"in {FILE}."
        )
    return sorted(events, key=_order)


def left_out_warning(table: CsvTable, rows: list[int], why: str) -> str:
    more = f", like {len(rows) - 1:,} more" if len(rows) > 1 else ""
    return f"{table.file}, line {table.lines[rows[0]]}: left out because {why}{more}."


def two_spellings(rare: str, usual: str) -> str:
    rare, usual = (json.dumps(name, ensure_ascii=False) for name in (rare, usual))
    return (
        f"{rare} and {usual} seem to be one player. Spell the name in one way, or under [players] "
        f"in {FILE}, add {rare} = {usual}; or if they are two, {rare} = {rare}."
    )


def _spelt_alike(name: str, players: Collection[str]) -> str | None:
    return next((other for other in players if squash(other) == squash(name) != ""), None)


def _order(event: Event) -> tuple[object, ...]:
    rank = _RANK.get(event.kind, _RANK["chat"])
    names = (event.kind, event.actor or "", event.victim or "", event.text)
    return (event.time, rank, *names, event.actor_at or (), event.victim_at or ())


def _point(row: list[float]) -> Point | None:
    return None if math.isnan(row[0]) else (row[0], row[1], row[2])


def _inside(table: CsvTable, time: Floats, seconds: float, warnings: list[str]) -> list[bool]:
    outside = (time < -GRACE) | (time > seconds + GRACE)
    if outside.sum() * 2 > len(time):
        row = int(outside.argmax())
        raise table.error(
            row,
            f"this event is at {time[row]:,.1f} s, and like most is outside the tracks, which "
            f"last {seconds:,.1f} s. The files must share one clock and cover the same time.",
        )
    if outside.any():
        why = "it is outside the time of the tracks"
        warnings.append(left_out_warning(table, np.flatnonzero(outside).tolist(), why))
    return list(~outside & ~np.isnan(time))


def _kinds(table: CsvTable, columns: Columns) -> list[str]:
    ours = {squash(kind): kind for kind in _ORDER}
    known = ours | {squash(a): ours.get(squash(b), b) for a, b in columns.kinds.items()}
    cells = table.words("kind")
    if "kind" not in table.columns:  # A table of kills.
        return ["kill"] * len(cells)
    words = {squash(cell) for cell in set(cells)}
    if not any(known.get(word) == "kill" for word in words) and "victim" in table.columns:
        others = words.intersection(_OTHER_WORDS_FOR_A_KILL) - known.keys()
        known |= dict.fromkeys(others, "kill") if len(others) == 1 else {}
    if "" in cells:
        raise table.error(cells.index(""), "the kind is missing.")
    meaning = {cell: known.get(squash(cell), cell.lower()) for cell in set(cells)}
    return [meaning[cell] for cell in cells]


def _names(
    table: CsvTable, role: str, players: Collection[str], columns: Columns
) -> list[str | None]:
    def player(name: str) -> str | None:
        # pandas writes player 3 as 3.0 in a column that has empty cells.
        for spelling in (name, re.sub(r"(?<=\d)[.,]0$", "", name)):
            if spelling in players:
                return spelling
        return None if name.lower() in MISSING or name in columns.nobody else name

    return [player(columns.players.get(name, name)) for name in table.words(role)]


def _checked_death(table: CsvTable, row: int, event: Event, players: Collection[str]) -> Event:
    if event.kind == "suicide":
        who, where = event.victim or event.actor, event.victim_at or event.actor_at
        event = event._replace(actor=who, victim=who, actor_at=where, victim_at=where)
    if event.kind == "kill" and event.actor == event.victim is not None:
        event = event._replace(kind="suicide")
    if event.victim is None:
        hint = f' Write victim = "its column" under [events] in {FILE}.'
        hint = "" if "victim" in table.columns else hint
        raise table.error(row, f"this {event.kind} has no victim.{hint}")
    for name in (event.victim, event.actor):
        if name is not None and name not in players:
            hint = f' If it is not a player, write nobody = ["{name:.60}"] in {FILE}.'
            hint = did_you_mean(name, players) + ("" if name == event.victim else hint)
            raise table.error(row, f'"{name:.60}" has no rows in the tracks.{hint}')
    return event
