"""The matches command: list, push and fetch."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter

import breakplay
from breakplay.cli import display

if TYPE_CHECKING:
    from breakplay.ghosts.matches.model import MatchSummary
    from breakplay.server.remote import Transfer

matches = App(name="matches", help="List matches, push them to a collector or fetch them.")
_note = partial(display.say, error=True)


@matches.default
@matches.command(name="list")
def list_(
    *sources: str, secret: str | None = None, columns: Path | None = None, json: bool = False
) -> int:
    """List the matches in folders, or on a collector.

    Parameters
    ----------
    sources
        Folders, or a collector's address. By default the folder matches.
    secret
        The collector's secret. By default BREAKPLAY_SECRET.
    columns
        A file that maps the columns and units of CSV matches.
    json
        Print one JSON object.
    """
    found = [
        summary
        for source in sources or ("matches",)
        for summary in breakplay.list_matches(source, secret, columns=columns)
    ]
    display.show({"matches": list(map(asdict, found))} if json else _table(found))
    for summary in found:
        for problem in (summary.error,) if summary.error else summary.warnings:
            _note(f"{summary.id}: {problem}" if summary.id else problem)
    return 2 if any(summary.error for summary in found) else 0


@matches.command
def push(
    *folders: Path,
    collector: Annotated[str, Parameter(alias="--to")],
    secret: str | None = None,
    retries: int = 10,
    json: bool = False,
) -> int:
    """Upload recordings to a collector. Those that it has are not sent again.

    Parameters
    ----------
    folders
        Matches, or folders of them. By default the folder matches.
    collector
        The collector's address.
    secret
        The collector's secret. By default BREAKPLAY_SECRET.
    retries
        How often to try again when the collector cannot be reached.
    json
        Print one JSON object.
    """
    paths = folders or "matches"
    send = partial(breakplay.push_matches, paths, collector, secret, retries=retries)
    return _transfer(send, {"new": "sent", "repeat": "already there"}, json)


@matches.command
def fetch(
    url: str,
    /,
    *ids: str,
    out: Path = Path("matches"),
    secret: str | None = None,
    max_mb: float = 64,
    retries: int = 10,
    json: bool = False,
) -> int:
    """Download matches from a collector. Those that are here are not fetched again.

    Parameters
    ----------
    url
        The collector's address.
    ids
        Names of matches, or the starts of their ids. By default all.
    out
        The folder for the matches.
    secret
        The collector's secret. By default BREAKPLAY_SECRET.
    max_mb
        The largest match to take, in megabytes.
    retries
        How often to try again when the collector cannot be reached.
    json
        Print one JSON object.
    """
    get = partial(
        breakplay.fetch_matches, url, out, secret, ids=ids, max_mb=max_mb, retries=retries
    )
    return _transfer(get, {"new": "fetched", "repeat": "already here"}, json)


def _transfer(call: Callable[..., list[Transfer]], words: dict[str, str], json: bool) -> int:
    from breakplay.server.remote import TransferError

    try:
        transfers, problem = call(on_retry=_note), None
    except TransferError as error:
        transfers, problem = error.transfers, str(error)
    if json:
        rows = [asdict(one) | {"folder": str(one.folder)} for one in transfers]
        display.show({"matches": rows, "error": problem})
    else:
        lines = (
            f"{one.folder}: {words.get(one.status, one.status)}."
            + (f" {one.reason}" if one.status == "skipped" else "")
            for one in transfers
        )
        display.say("\n".join(lines) or "No matches.")
    if problem:
        _note(f"{problem}\nNothing is lost. Once that is mended, run the same command again.")
    return 2 if problem else 0


def _table(found: list[MatchSummary]) -> str:
    if not found:
        return "No matches."
    rows = [("match", "length", "kills", "notes", "players"), *map(_row, found)]
    widths = [max(len(row[column]) for row in rows) for column in range(4)]
    lines = (
        f"{match:{widths[0]}}  {length:>{widths[1]}}  {kills:>{widths[2]}}  "
        f"{notes:{widths[3]}}  {players}"
        for match, length, kills, notes, players in rows
    )
    return "\n".join(line.replace("\n", "\\n").rstrip() for line in lines)


def _row(summary: MatchSummary) -> tuple[str, str, str, str, str]:
    match = summary.folder or f"{summary.id}  {summary.received or '':.10}  {summary.name}"
    if summary.error:
        return match, "", "", "does not open", ""
    notes = ["bot-played"] * summary.bot_played + ["incomplete"] * (not summary.complete)
    minutes, seconds = divmod(round(summary.seconds), 60)
    length = f"{minutes}:{seconds:02}"
    return match, length, str(summary.kills), ", ".join(notes), ", ".join(summary.players)
