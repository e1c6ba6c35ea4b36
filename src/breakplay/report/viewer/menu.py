"""What the viewer's menu lists: matches, each under a name of its own, and clips of them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from breakplay.errors import BreakplayError, did_you_mean
from breakplay.ghosts.matches.loading import Source, load_match, name_matches
from breakplay.ghosts.matches.model import Match

MenuFacts = dict[str, Any]


@dataclass(frozen=True)
class Clip:
    """A named stretch of a match, in seconds."""

    name: str
    match: Match | str
    """One of the viewer's matches, or its name in the menu."""
    start: float
    end: float
    player: str | None = None
    """Whom to highlight."""


@dataclass(frozen=True)
class MenuEntry:
    name: str
    source: Match | Path
    columns: str | Path | None = None

    def read(self) -> tuple[Match | None, MenuFacts]:
        """A match that cannot be opened has only a summary, which holds the `error`."""
        try:
            match = self.source
            if isinstance(match, Path):
                match = load_match(match, columns=self.columns)
        except BreakplayError as error:
            return None, {"name": self.name, "error": str(error)}
        return match, {
            "name": self.name,
            "game": match.game,
            "players": list(match.players),
            "seconds": float(match.seconds),
            "kills": len(match.kills),
            "complete": bool(match.complete),
            "bot_played": match.bot_played,
            "warnings": list(match.warnings),
        }


def list_entries(sources: Iterable[Source], columns: str | Path | None) -> dict[str, MenuEntry]:
    return {name: MenuEntry(name, match, columns) for name, match in name_matches(sources).items()}


def nothing_opens(summaries: Iterable[MenuFacts]) -> BreakplayError:
    return BreakplayError("\n".join(dict.fromkeys(summary["error"] for summary in summaries)))


def checked_clip(
    clip: Clip, entries: Mapping[str, MenuEntry], summaries: Mapping[str, MenuFacts]
) -> dict[str, Any]:
    """The clip as the page takes it."""
    where = f'The clip "{clip.name}"'
    name = clip.match if isinstance(clip.match, str) else clip.match.name
    # Two matches can share a name, so the very object counts first.
    name = next((entry.name for entry in entries.values() if entry.source is clip.match), name)
    if name not in entries:
        raise BreakplayError(
            f'{where} is of "{name}", which is not one of the matches.'
            + did_you_mean(name, entries)
        )
    summary = summaries[name]
    if "error" in summary:
        raise BreakplayError(f"{where} is of a match that cannot be opened. {summary['error']}")
    start, end = max(float(clip.start), 0.0), min(float(clip.end), summary["seconds"])
    if not start <= end:
        raise BreakplayError(
            f"{where} runs from {clip.start:g} s to {clip.end:g} s, which is no part of a match "
            f"of {summary['seconds']:g} s."
        )
    if clip.player is not None and clip.player not in summary["players"]:
        raise BreakplayError(
            f'{where} highlights "{clip.player}", who is not in the match.'
            + did_you_mean(clip.player, summary["players"])
        )
    return {"name": clip.name, "match": name, "start": start, "end": end, "player": clip.player}
