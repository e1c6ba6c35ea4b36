"""`run_arena`: all that the arena command does."""

from __future__ import annotations

import contextlib
import os
import secrets
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from breakplay.bundled.tanks.bots import HABITS, find_habit
from breakplay.bundled.tanks.grid import MAPS, load_map
from breakplay.bundled.tanks.rules import MAX_PLAYERS
from breakplay.bundled.tanks.settings import KILLS, MAX_SECONDS, BattleSettings
from breakplay.errors import BreakplayError
from breakplay.server import serving
from breakplay.server.arena.room import Room
from breakplay.server.arena.session import PlayedMatch, Session

if TYPE_CHECKING:
    from breakplay.server.arena.uploads import Uploads

_HEADLESS_BOTS = 4


@dataclass(frozen=True)
class ArenaOutcome:
    matches: tuple[PlayedMatch, ...]
    stopped: Literal["matches", "interrupted"]
    uploaded: tuple[Path, ...] = ()
    not_uploaded: tuple[Path, ...] = ()
    """Matches that the collector should have had, and has not."""


def run_arena(
    out: str | Path = "matches",
    *,
    headless: bool = False,
    bots: int | None = None,
    habits: Sequence[str] = (),
    seed: int | None = None,
    matches: int | None = None,
    kills: int = KILLS,
    time: float = MAX_SECONDS,
    map: str | Path = MAPS[0],
    host: str = serving.LOOPBACK,
    port: int = 0,
    collector: str | None = None,
    secret: str | None = None,
    stop: threading.Event | None = None,
    on_ready: Callable[[str], None] = lambda link: None,
    on_match: Callable[[PlayedMatch], None] = lambda match: None,
    on_notice: Callable[[str], None] = lambda text: None,
) -> ArenaOutcome:
    """Play tank matches and record each in a new folder under `out`. See docs/arena.md.

    It returns after `matches` of them, at Ctrl+C, or once `stop` is set; a match in progress is
    closed first. `on_ready` gets the join link. `on_notice` gets news of uploads, from another
    thread. Raises `BreakplayError` for bad input, before anything is recorded.
    """
    setup = BattleSettings(load_map(map), kills, time)
    lineup = _lineup(bots, habits, headless)
    if seed is None:
        seed = 0 if headless else secrets.randbits(32)
    if not 0 <= seed < 2**63:
        raise BreakplayError(f"The seed must be from 0 to 2^63 - 1, not {seed}.")
    if matches is not None and matches < 1:
        raise BreakplayError(f"The number of matches must be at least 1, not {matches}.")
    if not headless:
        serving.require_extra("Playing in a browser")
    stop = stop or threading.Event()
    uploads = None if collector is None else _uploads(collector, secret, on_notice)

    def ended(played: PlayedMatch) -> None:
        on_match(played)
        if uploads and any(played.kills.values()):
            uploads.add(played.folder)
        elif uploads:
            on_notice(f"Nobody scored, so {played.folder} is not uploaded.")

    unsent: list[Path] = []
    try:
        limit = matches or (1 if headless else None)
        session = Session(setup, lineup, seed, _writable(Path(out)), limit, ended)
        with _stopping_on_signals(stop), session:
            if headless:
                _play_headless(session, stop)
            else:
                _play_live(session, stop, host, port, on_ready)
            interrupted = not session.finished
    finally:
        if uploads:
            unsent = uploads.finish()
    return ArenaOutcome(
        tuple(session.played),
        "interrupted" if interrupted else "matches",
        tuple(uploads.sent if uploads else ()),
        tuple(unsent),
    )


def _play_headless(session: Session, stop: threading.Event) -> None:
    while not (session.finished or stop.is_set()):
        battle = session.begin()
        for name in session.bots:
            session.seat_bot(battle, name)
        battle.step()
        while not (battle.over or stop.is_set()):
            battle.step()
        if battle.over:
            session.end()


def _play_live(
    session: Session, stop: threading.Event, host: str, port: int, on_ready: Callable[[str], None]
) -> None:
    import asyncio

    from breakplay.server.arena.web import serve_room

    token = secrets.token_urlsafe(16)
    with serving.bind(host, port) as listener:
        on_ready(f"{serving.url_of(listener)}/?token={token}")
        room = Room(session)
        asyncio.run(serve_room(room, listener, token, lambda: session.finished or stop.is_set()))


def _lineup(bots: int | None, habits: Sequence[str], headless: bool) -> list[str]:
    for habit in habits:
        find_habit(habit)
    if bots is None:
        bots = len(habits) or (_HEADLESS_BOTS if headless else 0)
    if headless and not 2 <= bots <= MAX_PLAYERS:
        raise BreakplayError(f"A headless match needs 2 to {MAX_PLAYERS} bots, not {bots}.")
    if not 0 <= bots <= MAX_PLAYERS:
        raise BreakplayError(f"The arena seats 0 to {MAX_PLAYERS} bots, not {bots}.")
    if len(habits) > bots:
        raise BreakplayError(f"There are {len(habits)} habits for {bots} bots. Name fewer.")
    order = list(habits or HABITS)
    return [order[seat % len(order)] for seat in range(bots)]


def _writable(out: Path) -> Path:
    """Find out now, and not when the players have gathered."""
    try:
        out.mkdir(parents=True, exist_ok=True)
    except FileExistsError:
        raise BreakplayError(f"Cannot record in {out}: it is a file, not a folder.") from None
    except OSError as error:
        raise BreakplayError(f"Cannot record in {out}: {error.strerror}.") from None
    if not os.access(out, os.W_OK):
        raise BreakplayError(f"Cannot record in {out}: permission denied.")
    return out


def _uploads(collector: str, secret: str | None, say: Callable[[str], None]) -> Uploads:
    serving.require_extra("Uploading")
    from breakplay.server.arena.uploads import Uploads

    return Uploads(collector, secret, say)


@contextlib.contextmanager
def _stopping_on_signals(stop: threading.Event) -> Iterator[None]:
    """Ctrl+C only sets `stop`, so that play ends between two ticks and never inside one."""
    with contextlib.ExitStack() as handlers:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                before = signal.signal(number, lambda *_: stop.set())
                handlers.callback(signal.signal, number, before)
        yield
