"""The rows of tracks.csv to each player's samples, in order of time."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from breakplay.errors import BreakplayError
from breakplay.ghosts.matches.layout import LONGEST_NAME, MOST_PLAYERS
from breakplay.ghosts.matches.telemetry import values
from breakplay.ghosts.matches.telemetry.events import left_out_warning
from breakplay.ghosts.matches.telemetry.table import CsvTable
from breakplay.ghosts.matches.telemetry.units import Measures
from breakplay.ghosts.matches.telemetry.values import Floats

_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[eE]\+\d\d")


@dataclass(frozen=True)
class Samples:
    time: Floats
    position: Floats
    facing: Floats
    """NaN where it is not known."""
    alive: NDArray[np.bool_] | None
    team: NDArray[np.intp]
    teams: list[str | None]
    """The names for the numbers in `team`."""
    bot: bool


def read_samples(
    measures: Measures, time: Floats, spellings: Mapping[str, str], warnings: list[str]
) -> dict[str, Samples]:
    table = measures.table
    players, player = _numbered(table, "player", spellings)
    for number, name in enumerate(players):
        if _ROUNDED.fullmatch(name):
            values.refuse(
                table,
                player == number,
                f'the player "{name}" is a long id that a spreadsheet has rounded, so different '
                "players may have become one. Export it again, with that column as text.",
            )
    if players[0] == "":
        values.refuse(table, player == 0, "the player is missing.")
    if len(players) > MOST_PLAYERS:
        raise BreakplayError(
            f"{table.file} has {len(players):,} players. A match holds at most {MOST_PLAYERS:,}."
        )
    usual = {name.casefold(): name for name, _ in Counter(table.words("team")).most_common()[::-1]}
    same = {name: usual[name.casefold()] for name in set(table.words("team"))}
    team_names, team = _numbered(table, "team", same)
    teams = [None if name.lower() in ("", "null", "n/a", "none") else name for name in team_names]
    position, facing = measures.places("xyz"), measures.facings()
    alive, bot = (
        values.truths(table, name) if name in table.columns else None for name in ("alive", "bot")
    )
    placed = ~np.isnan(position[:, 0])
    if not placed.any():
        raise table.error(0, "no row has a place.")
    if not placed.all():
        warnings.append(
            left_out_warning(table, np.flatnonzero(~placed).tolist(), "it has no place")
        )
    if (untimed := np.isnan(time) & placed).any():
        warnings.append(left_out_warning(table, np.flatnonzero(untimed).tolist(), "it has no time"))
        placed &= ~untimed
    rows = np.lexsort((time, player))
    states = [team, *position.T, np.nan_to_num(facing, nan=-1), *([] if alive is None else [alive])]
    rows = _without_repeats(table, rows[placed[rows]], player, time, states)
    return {
        players[player[own[0]]]: Samples(
            time[own],
            position[own],
            facing[own],
            None if alive is None else alive[own],
            team[own],
            teams,
            bot is not None and bool(bot[own].all()),
        )
        for own in np.split(rows, np.flatnonzero(np.diff(player[rows])) + 1)
    }


def _numbered(
    table: CsvTable, name: str, spellings: Mapping[str, str]
) -> tuple[list[str], NDArray[np.intp]]:
    cells = [spellings.get(cell, cell) for cell in table.words(name)]
    names = sorted(set(cells))
    if len(longest := max(names, key=len)) > LONGEST_NAME:
        raise table.error(cells.index(longest), f"the {name} is over {LONGEST_NAME} characters.")
    number = {word: index for index, word in enumerate(names)}
    return names, np.array([number[cell] for cell in cells], np.intp)


def _without_repeats(
    table: CsvTable,
    rows: NDArray[np.intp],
    player: NDArray[np.intp],
    time: Floats,
    states: list[NDArray[np.generic]],
) -> NDArray[np.intp]:
    again = np.flatnonzero((np.diff(player[rows]) == 0) & (np.diff(time[rows]) == 0)) + 1
    first, second = rows[again - 1], rows[again]
    differs = np.any([state[first] != state[second] for state in states], axis=0)
    if differs.any():
        clash = differs.argmax()
        raise table.error(
            second[clash],
            f"line {table.lines[first[clash]]} has the same player at the same time, with other "
            "values. If two players share that name, give each its own. Otherwise keep one row, or "
            "export times with more digits.",
        )
    return np.delete(rows, again)
