"""A match in one line of a list."""

from __future__ import annotations

from dataclasses import dataclass

from breakplay.ghosts.matches.model import Match


@dataclass(frozen=True)
class MatchSummary:
    name: str
    """The name of its folder, where it was recorded."""
    seconds: float = 0.0
    players: tuple[str, ...] = ()
    kills: int = 0
    complete: bool = False
    bot_played: bool = False
    warnings: tuple[str, ...] = ()
    id: str | None = None
    """On a collector: the start of a hash of its files."""
    received: str | None = None
    """On a collector: when, as ISO 8601 in UTC."""
    folder: str | None = None
    """On this machine."""
    error: str | None = None
    """Why it does not open."""


def summarise(match: Match) -> MatchSummary:
    return MatchSummary(
        name=match.name,
        seconds=match.seconds,
        players=match.players,
        kills=len(match.kills),
        complete=match.complete,
        bot_played=match.bot_played,
        warnings=match.warnings,
    )
