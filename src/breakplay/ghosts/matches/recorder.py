"""Writes a match as it is played."""

from __future__ import annotations

import contextlib
import json
import operator
import struct
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import isfinite
from pathlib import Path
from typing import Any, Self

from breakplay.errors import BreakplayError, did_you_mean
from breakplay.ghosts.matches import layout
from breakplay.ghosts.matches.header import parse_header
from breakplay.ghosts.matches.logfiles import LogFiles

_pack = layout.FRAME.pack
_HEARTBEAT = 1


@dataclass(slots=True)
class _Player:
    log: str
    bot: bool = False
    team: str | None = None
    logged: bool = False
    """Whether this stay's PlayerJoin is in the game log."""
    frame: bytes | None = None
    last: bytes = b""
    unwritten: bytearray = field(default_factory=bytearray)
    written: int = 0


class Recorder:
    """Records one match into `folder`. In each tick, report what happened, give a `frame` for
    each player who is present, dead or not, then call `tick`.

    - A missed frame repeats the last one, with no keys held. Of two in a tick, the later counts.
    - A player is in the recording from their first frame.
    - `spawn` is optional at first: a player who never spawns is alive until killed.

    The files are never more than half a second of game time behind. A block that ends in an
    exception keeps all it has recorded, marked incomplete. Use it from one thread at a time.
    """

    def __init__(
        self,
        folder: str | Path,
        *,
        host: str,
        seed: int,
        rate: float = 64,
        game: str = "",
        settings: Mapping[str, Any] | None = None,
        walls: Iterable[Sequence[float]] = (),
    ) -> None:
        self.folder = Path(folder)
        self.rate = rate
        self.ticks = 0
        self._last_entry = 0
        self._everyone: dict[str, _Player] = {}
        self._present: dict[str, _Player] = {}
        self._entries: list[tuple[int, str, dict[str, Any]]] = []
        try:
            header = {"format": layout.FORMAT, "version": layout.VERSION, "rate": rate}
            header |= {"heartbeat": _HEARTBEAT, "game": game, "settings": dict(settings or {})}
            header["walls"] = [[float(edge) for edge in wall] for wall in walls]
            text = json.dumps(header, allow_nan=False).encode() + b"\n"
            first = {"name": str(host)[: layout.LONGEST_NAME], "seed": operator.index(seed)}
        except (TypeError, ValueError, RecursionError) as error:
            raise BreakplayError(
                f"A recording needs a whole seed, and settings and walls that fit JSON: {error}."
            ) from None
        parse_header(text, "Recorder")
        self._flush_ticks = max(1, int(rate / 2))
        self._files = LogFiles(self.folder, text)
        self._log("Host", **first)
        self._flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.close(complete=kind is None)

    def join(self, name: str, *, bot: bool = False, team: str | None = None) -> None:
        """A name is one player: someone who has left can join again under it."""
        if not isinstance(name, str) or not 0 < len(name) <= layout.LONGEST_NAME:
            raise BreakplayError(
                f"A player's name is text of 1 to {layout.LONGEST_NAME} characters, "
                f"not {name!r:.60}."
            )
        if name in self._present:
            raise BreakplayError(f'"{name}" has already joined. Players need different names.')
        if name not in self._everyone:
            if len(self._everyone) == layout.MOST_PLAYERS:
                raise BreakplayError(f"A match holds at most {layout.MOST_PLAYERS:,} players.")
            self._everyone[name] = _Player(layout.player_log(len(self._everyone) + 1))
        player = self._present[name] = self._everyone[name]
        player.bot, player.frame, player.last = bool(bot), None, b""
        player.team = None if team is None else str(team)[: layout.LONGEST_NAME]
        self._log_join(name, player)

    def leave(self, name: str) -> None:
        """The player's last frame is that of the tick before."""
        if name not in self._present:
            raise self._absent(name)
        player = self._present.pop(name)
        if player.logged:
            self._log("PlayerLeave", name=name)

    def frame(
        self, name: str, x: float, y: float, rotation: float, turret: float, keys: int = 0
    ) -> None:
        """Angles are degrees anticlockwise from +x. Bits 0 to 4 of `keys` are shot, left, right,
        up and down."""
        try:
            player = self._present[name]
            if not isfinite(x + y + rotation + turret):
                raise ValueError
            player.frame = _pack(x, y, rotation, turret, keys & layout.KEY_BITS)
        except KeyError:
            raise self._absent(name) from None
        except (TypeError, ValueError, OverflowError, struct.error):
            raise BreakplayError(
                f'The frame of "{name}" in tick {self.ticks} needs four finite numbers and whole '
                f"keys, not {(x, y, rotation, turret, keys)!r:.200}."
            ) from None
        if not player.logged:
            self._log_join(name, player)

    def tick(self) -> None:
        """End the tick."""
        for name, player in self._present.items():
            if player.frame:
                player.unwritten += player.frame
                player.last, player.frame = player.frame, None
            elif player.last:
                player.unwritten += player.last[:-1] + b"\0"
            elif player.logged:
                self._put_off_join(name, player)
        self.ticks += 1
        if self.ticks % self._flush_ticks == 0:
            self._flush()

    def spawn(self, name: str) -> None:
        """The player is alive, at the place of this tick's frame."""
        self._log("Spawn", name=self._known(name))

    def score(self, killer: str | None, victim: str) -> None:
        """The victim is dead until `spawn`. With no killer, or the victim, it is a suicide."""
        killer = victim if killer is None else killer
        self._log("Score", killer=self._known(killer), victim=self._known(victim))

    def chat(self, name: str, text: str) -> None:
        self._log("Chat", name=self._known(name), text=str(text)[: layout.LONGEST_CHAT])

    def shot(self, name: str, shell_id: int, x: float, y: float) -> None:
        """A shell starts at x, y. Its number can be used again after its `impact`."""
        self._log("Shot", name=self._known(name), **_shell(shell_id, x, y))

    def impact(self, shell_id: int, x: float, y: float) -> None:
        self._log("Impact", **_shell(shell_id, x, y))

    def won(self, name: str) -> None:
        self._log("Won", name=self._known(name))

    def close(self, *, complete: bool = True) -> None:
        """End the match. A second call does nothing."""
        if not self._files.is_open:
            return
        try:
            if complete and any(player.frame for player in self._present.values()):
                self.tick()
            self._flush()
            if complete:
                self._log("End", crc32=self._files.sums)
                self._flush()
        finally:
            self._files.close()

    def _flush(self) -> None:
        self._check_open()
        if self._entries:
            self._last_entry = self._entries[-1][0]
        if self.ticks - self._last_entry > _HEARTBEAT * self.rate:
            # Without it, a game log that has lost its tail would look like a quiet match.
            self._log("Heartbeat")
            self._last_entry = self.ticks
        entries, self._entries = self._entries, []
        lines = (
            layout.entry_line(tick / self.rate, name, values) for tick, name, values in entries
        )
        # Entries first: a reader then knows all that happened in the frames that it finds.
        self._files.append(layout.GAME_LOG, "".join(lines).encode())
        for name, player in self._everyone.items():
            frames, player.unwritten = player.unwritten, bytearray()
            player.written += len(frames)
            self._files.append(player.log, frames, last=name not in self._present)

    def _log(self, entry: str, /, **values: Any) -> None:
        self._check_open()
        self._entries.append((self.ticks, entry, values))

    def _log_join(self, name: str, player: _Player) -> None:
        first = (player.written + len(player.unwritten)) // layout.FRAME.size
        self._log(
            "PlayerJoin", name=name, log=player.log, first=first, bot=player.bot, team=player.team
        )
        player.logged = True

    def _put_off_join(self, name: str, player: _Player) -> None:
        """Frames must follow a PlayerJoin at once, and there is none to repeat yet."""
        for index in reversed(range(len(self._entries))):
            _, entry, values = self._entries[index]
            if entry == "PlayerJoin" and values["name"] == name:
                del self._entries[index]
                break
        player.logged = False

    def _check_open(self) -> None:
        if not self._files.is_open:
            raise BreakplayError(f"The recording in {self.folder} is closed.")

    def _known(self, name: str) -> str:
        # Those who have left still count: their shells fly on.
        if name not in self._everyone:
            raise self._absent(name)
        return name

    def _absent(self, name: str) -> BreakplayError:
        hint = did_you_mean(str(name), self._present)
        return BreakplayError(f'"{name}" is not in the match: call join first.{hint}')


def _shell(number: int, x: float, y: float) -> dict[str, Any]:
    with contextlib.suppress(TypeError, OverflowError):
        if abs(x) + abs(y) < 1e38:
            return {"shell": operator.index(number), "x": float(x), "y": float(y)}
    raise BreakplayError(
        f"A shell needs a whole number and a finite place, not {(number, x, y)!r:.200}."
    )
