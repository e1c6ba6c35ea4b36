"""One match after another: their seeds, bots and recordings."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from breakplay.bundled.tanks.battle import Battle
from breakplay.bundled.tanks.bots import Bot, find_habit
from breakplay.bundled.tanks.rules import RATE
from breakplay.bundled.tanks.settings import BattleSettings
from breakplay.core.maths import Dice
from breakplay.errors import BreakplayError
from breakplay.ghosts.matches.recorder import Recorder
from breakplay.server.arena.messages import LONGEST_NAME, as_seen, one_line
from breakplay.server.arena.recording import new_folder, record


@dataclass(frozen=True)
class PlayedMatch:
    folder: Path
    seed: int
    seconds: float
    winner: str | None
    """None for a draw, or a match that was stopped."""
    kills: Mapping[str, int]
    deaths: Mapping[str, int]
    bot_played: bool
    """Whether no person took part."""


class Session:
    """Leaving its block closes the match in progress: as incomplete, if an error is the cause."""

    def __init__(
        self,
        setup: BattleSettings,
        habits: Sequence[str],
        seed: int,
        out: Path,
        limit: int | None,
        on_match: Callable[[PlayedMatch], None],
    ) -> None:
        self.setup = setup
        self.battle: Battle | None = None
        """The match in progress."""
        self.played: list[PlayedMatch] = []
        self.bots: dict[str, str] = {}
        """The habit of each, by name."""
        for habit in habits:
            self.bots[unused_name(habit.capitalize(), self.bots)] = habit
        self._out, self._limit, self._on_match = out, limit, on_match
        self._seed = seed
        self._dice = Dice(~seed)
        self._recorder: Recorder | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            self.end()
        elif self._recorder is not None:
            with contextlib.suppress(BreakplayError):  # The first error is the one to report.
                self._recorder.close(complete=False)

    @property
    def finished(self) -> bool:
        return len(self.played) == self._limit

    def begin(self) -> Battle:
        """Start a match, with nobody in it yet."""
        # All of a match comes from its own seed, so --seed plays any one of a series again.
        self._dice = Dice(~self._seed)
        battle = Battle(self.setup, self._seed)
        self._seed = self._dice.below(2**32)
        self._recorder = record(battle, new_folder(self._out))
        self.battle = battle
        return battle

    def seat_bot(self, battle: Battle, name: str) -> None:
        battle.join(name, Bot(find_habit(self.bots[name]), self.setup.level, self._dice.bits()))

    def end(self) -> None:
        """Close the match in progress, if there is one."""
        battle, recorder = self.battle, self._recorder
        if battle is None or recorder is None:
            return
        self.battle = self._recorder = None
        recorder.close()
        tanks = battle.everyone.values()
        played = PlayedMatch(
            recorder.folder,
            battle.seed,
            battle.tick / RATE,
            battle.winner,
            {tank.name: tank.kills for tank in tanks},
            {tank.name: tank.deaths for tank in tanks},
            all(tank.name in self.bots for tank in tanks),
        )
        self.played.append(played)
        self._on_match(played)


def unused_name(wanted: str, taken: Iterable[str]) -> str:
    """It fits the limit, so that a page which sends it back is given the same."""
    name, number, others = wanted, 1, set(map(as_seen, taken))
    while as_seen(name) in others:
        number += 1
        name = f"{one_line(wanted, LONGEST_NAME - len(f' {number}'))} {number}"
    return name
