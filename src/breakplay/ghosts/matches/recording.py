"""A recording's files to a `Match`."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from breakplay.errors import BreakplayError
from breakplay.ghosts.matches import layout
from breakplay.ghosts.matches.gamelog import GameLog, LogEntry, Stay, parse_game_log
from breakplay.ghosts.matches.header import capped_size, parse_header, read_capped
from breakplay.ghosts.matches.model import Event, Match, Shell, Track
from breakplay.ghosts.matches.placing import place_events

_FRAME = np.dtype([("pose", "<f4", 4), ("keys", "u1")])
_KINDS = {"PlayerJoin": "join", "PlayerLeave": "leave"}


def read_recording(folder: Path, name: str) -> Match:
    header_file, log_file = folder / layout.HEADER, folder / layout.GAME_LOG
    header = parse_header(read_capped(header_file, layout.LARGEST_HEADER), str(header_file))
    rate = header.rate
    log = parse_game_log(read_capped(log_file, layout.LARGEST_GAME_LOG), rate, str(log_file))
    frames, flaws = _player_logs(folder, log)
    last = log.entries[-1].tick
    if log.sound_until is None and _frames_end(log, frames) - last > header.heartbeat * rate:
        log.sound_until = last
        log.problem = f"{log_file} is cut off: it has no End entry, and frames go on long after it."
    ticks, damage = _sound_ticks(folder, log, frames, flaws)
    warnings = [log.problem] if log.problem else []
    wrong = [] if damage else list(_wrong_sums(folder, log, frames))
    warnings += damage or wrong
    if damage or (log.problem and log.sound_until is not None):
        if not ticks:
            raise BreakplayError(f"{(damage or warnings)[0]} Nothing before that can be replayed.")
        warnings.append(f"The match is read up to {ticks / rate:.2f} s.")
    entries = [entry for entry in log.entries if entry.tick <= ticks]
    lives = _lives(entries)
    tracks = tuple(
        _track(stay, frames[stay.log], stop, lives.get(stay.player), rate)
        for stay in log.stays
        if (stop := min(ticks, ticks if stay.stop is None else stay.stop)) > stay.start
    )
    return Match(
        name=name,
        seconds=ticks / rate,
        tracks=tracks,
        events=place_events(list(_events(entries, rate)), tracks),
        shells=_shells(entries, rate),
        walls=header.walls,
        game=header.game,
        settings=header.settings,
        seed=log.entries[0].values["seed"],
        rate=rate,
        complete=not warnings,
        warnings=tuple(warnings),
        corrupt=bool(wrong),
    )


def _player_logs(folder: Path, log: GameLog) -> tuple[dict[str, NDArray[Any]], dict[str, str]]:
    """Each file's frames up to the first bad one, and what is wrong there."""
    frames, flaws = {}, {}
    names = dict.fromkeys(stay.log for stay in log.stays)
    files = [folder / name for name in names if (folder / name).exists()]
    if sum(capped_size(file, layout.LARGEST_LOG) for file in files) > layout.LARGEST_LOGS:
        raise BreakplayError(
            f"The player logs in {folder} are over the limit of {layout.LARGEST_LOGS >> 30} GiB."
        )
    for name in names:
        if (folder / name).exists():
            data = read_capped(folder / name, layout.LARGEST_LOG)
        else:
            data, flaws[name] = b"", "is missing"
        rows = np.frombuffer(data, _FRAME, len(data) // _FRAME.itemsize)
        with np.errstate(invalid="ignore"):
            bad = ~np.isfinite(rows["pose"]).all(axis=1) | (rows["keys"] > layout.KEY_BITS)
        if bad.any():
            rows = rows[: bad.argmax()]
            flaws[name] = f"is damaged at frame {len(rows):,} (byte {rows.nbytes:,})"
        frames[name] = rows
    return frames, flaws


def _reach(stay: Stay, frames: dict[str, NDArray[Any]]) -> int:
    """The first tick for which its file has no frame."""
    return stay.start + max(0, len(frames[stay.log]) - stay.first)


def _frames_end(log: GameLog, frames: dict[str, NDArray[Any]]) -> int:
    return max((_reach(stay, frames) for stay in log.stays if stay.stop is None), default=0)


def _sound_ticks(
    folder: Path, log: GameLog, frames: dict[str, NDArray[Any]], flaws: dict[str, str]
) -> tuple[int, list[str]]:
    """How many ticks have every player's frame, and what is wrong with files that fall short."""
    ticks = log.sound_until
    slack = 0
    if ticks is None:
        ticks = max(log.entries[-1].tick, _frames_end(log, frames))
        # A writer that is killed leaves its files at slightly different ticks. That is no damage.
        slack = max(1, round(log.rate))
    sound, damage = ticks, {}
    for stay in log.stays:
        end = _reach(stay, frames)
        due = ticks if stay.stop is None else min(ticks, stay.stop)
        if end < due:
            sound = min(sound, end)
            if due - end > slack or flaws.get(stay.log, "").startswith("is damaged"):
                flaw = flaws.get(stay.log, f"is cut off after {len(frames[stay.log]):,} frames")
                damage[stay.log] = (end, f"{folder / stay.log} {flaw}.")
    return sound, [message for _, message in sorted(damage.values())]


def _wrong_sums(folder: Path, log: GameLog, frames: dict[str, NDArray[Any]]) -> Iterator[str]:
    last = log.entries[-1]
    sums = last.values.get("crc32", {}) if last.name == "End" else {}
    for name, rows in frames.items():
        if name in sums and zlib.crc32(rows.tobytes()) != sums[name]:
            yield f"{folder / name} does not fit its checksum: some of its frames are wrong."


def _lives(entries: list[LogEntry]) -> dict[str, NDArray[np.int64]]:
    """For each player, a row for each spawn and death: its tick, and 1 or 0."""
    changes: dict[str, list[tuple[int, int]]] = {}
    for tick, name, values in entries:
        if name == "Score":
            changes.setdefault(values["victim"], []).append((tick, 0))
        elif name == "Spawn":
            changes.setdefault(values["name"], []).append((tick, 1))
    return {player: np.array(rows) for player, rows in changes.items()}


def _track(
    stay: Stay, frames: NDArray[Any], stop: int, life: NDArray[np.int64] | None, rate: float
) -> Track:
    ticks = np.arange(stay.start, stop)
    rows = frames[stay.first : stay.first + len(ticks)]
    position = np.zeros((len(ticks), 3), np.float32)
    position[:, :2] = rows["pose"][:, :2]
    alive, cut = np.ones(len(ticks), np.bool_), np.zeros(len(ticks), np.bool_)
    cut[0] = True
    if life is not None:
        low, high = np.searchsorted(life[:, 0], [stay.start, stop])
        if low < high:
            when, spawned = life[low:high, 0], life[low:high, 1] == 1
            # Whoever spawns first was waiting to, and whoever dies first was alive.
            states = np.concatenate([~spawned[:1], spawned])
            alive = states[np.searchsorted(when, ticks, side="right")]
            cut[when[spawned] - stay.start] = True
    return Track(
        player=stay.player,
        time=ticks / rate,
        position=position,
        facing=rows["pose"][:, 3].astype(np.float32),
        alive=alive,
        cut=cut,
        heading=rows["pose"][:, 2].astype(np.float32),
        keys=rows["keys"].copy(),
        team=stay.team,
        bot=stay.bot,
    )


def _events(entries: list[LogEntry], rate: float) -> Iterator[Event]:
    teams: dict[str, str | None] = {}
    for tick, name, values in entries:
        if name == "PlayerJoin":
            teams[values["name"]] = values.get("team")
        if name == "Score":
            killer, victim = values["killer"], values["victim"]
            friends = teams.get(killer) is not None and teams[killer] == teams.get(victim)
            kind = "suicide" if killer == victim else "teamkill" if friends else "kill"
            yield Event(tick / rate, kind, killer, victim)
        elif name not in ("Host", "End", "Impact", "Heartbeat"):
            text = values.get("text")
            kind = _KINDS.get(name, name.lower())
            yield Event(
                tick / rate, kind, values.get("name"), text=text if type(text) is str else ""
            )


def _shells(entries: list[LogEntry], rate: float) -> tuple[Shell, ...]:
    """A shell with no impact has no known path, and is only a shot event."""
    flying: dict[int, tuple[int, LogEntry]] = {}
    landed = {}
    for order, entry in enumerate(entries):
        if entry.name == "Shot":
            flying[entry.values["shell"]] = (order, entry)
        elif entry.name == "Impact" and entry.values["shell"] in flying:
            fired, shot = flying.pop(entry.values["shell"])
            origin, impact = (
                (float(e.values["x"]), float(e.values["y"]), 0.0) for e in (shot, entry)
            )
            landed[fired] = Shell(
                shot.values["name"], shot.tick / rate, entry.tick / rate, origin, impact
            )
    return tuple(landed[order] for order in sorted(landed))
