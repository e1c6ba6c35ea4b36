"""The arena command."""

from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING

from breakplay.cli import display, units

if TYPE_CHECKING:
    from breakplay.server.arena import PlayedMatch


def arena(
    *,
    bots: int | None = None,
    headless: bool = False,
    seed: int | None = None,
    out: Path = Path("matches"),
    matches: int | None = None,
    kills: int = 20,
    time: str = "25m",
    map: str = "depot",
    habits: str | None = None,
    host: str = "127.0.0.1",
    port: int = 0,
    collector: str | None = None,
    secret: str | None = None,
    json: bool = False,
) -> int:
    """Play tank matches in the browser, or between bots, and record them.

    Parameters
    ----------
    bots
        Scripted players, up to 5. They give up their seats to people. 4 with --headless, else 0.
    headless
        Only bots play, as fast as they can, with no server.
    seed
        Picks the spawn points and the bots' choices. 0 with --headless, else random.
    out
        Each match goes in a new folder under this one.
    matches
        Stop after this many. 1 with --headless, else until Ctrl+C.
    kills
        The first player with this many wins.
    time
        The longest match, such as 90s or 10m; at most 25m.
    map
        depot, crossfire, or a map file.
    habits
        The bots' habits, with commas between: hunter, camper, patrol, sneak, sniper.
    host
        The address to listen on. Use 0.0.0.0 to let other machines join.
    port
        0 takes a free port.
    collector
        The address of a collector, to which each match with a kill is uploaded.
    secret
        The collector's secret. By default the variable BREAKPLAY_SECRET.
    json
        Print one JSON object.
    """
    from breakplay.server.arena import run_arena

    def announce(link: str) -> None:
        display.say(f"Join at {link}", error=json)
        display.say(f"Recording in {out}. Press Ctrl+C to stop.", error=json)

    outcome = run_arena(
        out,
        headless=headless,
        bots=bots,
        habits=[habit.strip().lower() for habit in habits.split(",")] if habits else (),
        seed=seed,
        matches=matches,
        kills=kills,
        time=units.parse_seconds(time),
        map=map,
        host=host,
        port=port,
        collector=collector,
        secret=secret,
        on_ready=announce,
        on_match=lambda played: display.say(_match_text(played), error=json),
        on_notice=lambda text: display.say(text, error=True),
    )
    if json:
        display.show(dataclasses.asdict(outcome))
    elif outcome.matches:
        display.say(f"Watch with: breakplay view {out}")
    return 0


def _match_text(played: PlayedMatch) -> str:
    minutes, seconds = divmod(round(played.seconds), 60)
    ranked = sorted(played.kills.items(), key=lambda score: -score[1])
    return (
        f"{played.folder}: {'bot-played, ' if played.bot_played else ''}{minutes}:{seconds:02}, "
        f"{'no winner' if played.winner is None else f'won by {played.winner}'}. "
        f"Kills: {', '.join(f'{name} {kills}' for name, kills in ranked)}."
    )
