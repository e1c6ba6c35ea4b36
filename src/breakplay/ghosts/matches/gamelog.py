"""Reads a game log, as far as it is sound."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from breakplay.core.files import decode_text
from breakplay.errors import BreakplayError
from breakplay.ghosts.matches import layout
from breakplay.ghosts.matches.header import is_number

_TIME = re.compile(rb"(\d{1,6}(?:\.\d{1,20})?)[ \t]+")
_LINE = re.compile(_TIME.pattern + rb"([A-Za-z]\w{0,39})[ \t]+(\{.*\})\s*")
_FILLED_LINE = re.compile(rb"(?:\s*\n)?([^\n]*)")
_SHELL: dict[str, type] = {"shell": int, "x": float, "y": float}
_REQUIRED: dict[str, dict[str, type]] = {
    "Host": {"name": str, "seed": int},
    "PlayerJoin": {"name": str, "log": str},
    "PlayerLeave": {"name": str},
    "Score": {"killer": str, "victim": str},
    "Spawn": {"name": str},
    "Shot": {"name": str, **_SHELL},
    "Impact": _SHELL,
    "Chat": {"name": str, "text": str},
    "Won": {"name": str},
}
_OPTIONAL: dict[str, dict[str, type]] = {
    "PlayerJoin": {"first": int, "bot": bool, "team": str},
    "End": {"crc32": dict},
}
_USUAL_LINE = 200
_KEPT = "surrogateescape"
_OWN: dict[str, type] = {"name": str, "text": str}
_WORDS = {str: "text", int: "a whole number", float: "a number", bool: "true or false"}


class LogEntry(NamedTuple):
    tick: int
    name: str
    values: dict[str, Any]


@dataclass
class Stay:
    player: str
    log: str
    first: int
    """The number of its first frame in the player log."""
    bot: bool
    team: str | None
    start: int
    stop: int | None = None


@dataclass
class GameLog:
    rate: float
    entries: list[LogEntry] = field(default_factory=list)
    stays: list[Stay] = field(default_factory=list)
    problem: str | None = None
    sound_until: int | None = None
    """The tick of the End entry or of the damage. None if the log just stops."""


def parse_game_log(data: bytes, rate: float, where: str) -> GameLog:
    log, seats = GameLog(rate), _Roster()
    # Bytes that are not text are kept, so that the lines before the damage are still read.
    data = decode_text(data, where, errors=_KEPT).encode(errors=_KEPT)
    # One at a time: a list of millions of short lines takes many times the file's size.
    for found in _FILLED_LINE.finditer(data):
        if not (line := found[1]).strip():
            continue
        before = log.entries[-1] if log.entries else None
        try:
            entry = _entry(line, rate)
            _check_order(before, entry)
            seats.follow(entry, log.stays)
        except ValueError as error:
            number, torn = data.count(b"\n", 0, found.start(1)) + 1, found.end() == len(data)
            log.problem = f"{where}, line {number}: {'the line is cut off' if torn else error}."
            if before is None:
                raise BreakplayError(log.problem) from None
            # A torn line that kept its time shows that nothing else happened until then.
            time = _TIME.match(line) if torn and before.name != "End" else None
            log.sound_until = max(before.tick, round(float(time[1]) * rate) if time else 0)
            return log
        log.entries.append(entry)
    if not log.entries:
        raise BreakplayError(f"{where} is empty: it must start with a Host entry.")
    last = log.entries[-1]
    if last.name == "End":
        log.sound_until = last.tick
    else:
        log.problem = (
            f"{where} has no End entry: the recording was cut off, or is still going on. "
            f"Its last entry is at {last.tick / rate:.2f} s."
        )
    return log


def _entry(line: bytes, rate: float) -> LogEntry:
    if len(line) > layout.LONGEST_LINE:
        raise ValueError(f"the line is over {layout.LONGEST_LINE:,} bytes long")
    found = _LINE.fullmatch(line)
    if not found:
        raise ValueError("expected a time, an entry's name and a JSON object")
    if float(found[1]) > layout.LONGEST_MATCH:
        raise ValueError("a match lasts at most a week")
    name = found[2].decode()
    try:
        values = json.loads(found[3].decode())
    except (ValueError, RecursionError):
        raise ValueError(f"what follows {name} is not JSON in UTF-8") from None
    required = _REQUIRED.get(name, {})
    for key, kind in (_OPTIONAL.get(name, {} if required else _OWN) | required).items():
        value = values.get(key)
        if value is None and key not in required:
            values.pop(key, None)
        elif not (is_number(value) if kind is float else type(value) is kind):
            raise ValueError(f'"{key}" of {name} must be {_WORDS.get(kind, "an object")}')
        elif kind is str:  # JSON allows half a surrogate pair, which no page or file can hold.
            values[key] = value.encode(errors="backslashreplace").decode()
    if len(line) > _USUAL_LINE and name != "End":  # Nothing reads these, and they are costly.
        values = {key: item for key, item in values.items() if not isinstance(item, list | dict)}
    return LogEntry(round(float(found[1]) * rate), name, values)


def _check_order(before: LogEntry | None, entry: LogEntry) -> None:
    if (before is None) != (entry.name == "Host"):
        raise ValueError("Host must be the first entry, and come once")
    if before and before.name == "End":
        raise ValueError("there is an entry after End")
    if before and entry.tick < before.tick:
        raise ValueError("its time is before that of the entry above")


class _Roster:
    """Who is present, and which frames are theirs."""

    def __init__(self) -> None:
        self._present: dict[str, Stay] = {}
        self._last_in_log: dict[str, Stay] = {}

    def follow(self, entry: LogEntry, stays: list[Stay]) -> None:
        if entry.name == "PlayerJoin":
            stays.append(self._join(entry.tick, entry.values))
        elif entry.name == "PlayerLeave":
            if entry.values["name"] not in self._present:
                raise ValueError("a player leaves who is not in the match")
            self._present.pop(entry.values["name"]).stop = entry.tick

    def _join(self, tick: int, values: dict[str, Any]) -> Stay:
        name, log, first = values["name"], values["log"], values.get("first", 0)
        if name in self._present:
            raise ValueError("a player joins who is already in the match")
        if not layout.PLAYER_LOG.fullmatch(log):
            raise ValueError('"log" must be one of player-1.plog to player-1000.plog')
        # No frame is used twice, so a small recording cannot unfold into a huge match.
        earlier = self._last_in_log.get(log)
        if earlier and earlier.stop is None:
            raise ValueError(f"{log} belongs to another player")
        free = earlier.first + (earlier.stop or 0) - earlier.start if earlier else 0
        if first != free:
            raise ValueError(f'"first" must be {free}, the number of frames in {log} so far')
        stay = Stay(name, log, first, values.get("bot", False), values.get("team"), tick)
        self._present[name] = self._last_in_log[log] = stay
        if len(self._last_in_log) > layout.MOST_PLAYERS:
            raise ValueError(f"a match holds at most {layout.MOST_PLAYERS:,} players")
        return stay
