"""Tanks as a `Game`: one seat is played by the actions, and the others by drivers."""

from __future__ import annotations

import math
import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces

from breakplay.bundled.tanks import rules
from breakplay.bundled.tanks.battle import Battle
from breakplay.bundled.tanks.grid import MAPS, Map, Spot, load_map, parse_map
from breakplay.bundled.tanks.opponents import opponents
from breakplay.bundled.tanks.settings import KILLS, MAX_SECONDS, BattleSettings
from breakplay.bundled.tanks.tank import Command, Tank, apart
from breakplay.core import State
from breakplay.core.maths import Dice, bearing
from breakplay.errors import GameError, did_you_mean
from breakplay.ghosts.agents.choice import Load
from breakplay.ghosts.matches.model import KEYS

PLAYER = "player"
_ACTIONS = {
    "+".join(filter(None, (drive, turn, fire))) or "NOOP": pedal | wheel | trigger
    for fire, trigger in (("", 0), ("FIRE", rules.SHOT))
    for drive, pedal in (("", 0), ("FORWARD", rules.UP), ("BACK", rules.DOWN))
    for turn, wheel in (("", 0), ("LEFT", rules.LEFT), ("RIGHT", rules.RIGHT))
}
KEYS_OF = dict(enumerate(_ACTIONS.values()))
DEFAULTS: dict[str, Any] = {
    "map": MAPS[0],
    "opponents": ["hunter"],
    "start": [],
    "aim": "auto",
    "ticks": 8,
    "kills": KILLS,
    "seconds": MAX_SECONDS,
}


class Tanks:
    """See docs/arena.md. From Python, an entry of `opponents` may also be a `MakeDriver`."""

    def __init__(
        self,
        options: Mapping[str, Any] | None = None,
        folder: Path = Path(),
        load: Load | None = None,
    ) -> None:
        for key in options or {}:
            if key not in DEFAULTS:
                hint = did_you_mean(key, DEFAULTS) or f" There are: {', '.join(DEFAULTS)}."
                raise GameError(f'tanks has no option "{key}".{hint}')
        self._options = chosen = DEFAULTS | dict(options or {})
        self._setup = BattleSettings(
            _level(chosen["map"], folder), chosen["kills"], chosen["seconds"]
        )
        self._opponents = opponents(chosen["opponents"], self._setup.level, folder, load)
        self._starts = _starts(chosen["start"], self._setup.level, 1 + len(self._opponents))
        self._ticks = chosen["ticks"]
        if type(self._ticks) is not int or not 1 <= self._ticks <= rules.RATE:
            raise GameError(f"ticks is a whole number from 1 to 64, not {self._ticks!r}.")
        if chosen["aim"] not in ("auto", "manual"):
            raise GameError(f'aim is "auto" or "manual", not {chosen["aim"]!r}.')
        self._manual = chosen["aim"] == "manual"
        self.steps_per_second = rules.RATE / self._ticks
        self.action_space: spaces.Space[Any] = spaces.Discrete(len(_ACTIONS))
        self.action_names: list[Any] = list(_ACTIONS)
        if self._manual:
            aim = spaces.Box(0.0, 360.0, (1,), dtype=np.float32)
            self.action_space = spaces.Tuple((spaces.MultiBinary(len(KEYS)), aim))
            self.action_names = [list(KEYS), ["aim"]]
        self.reset(0)

    def reset(self, seed: int) -> State:
        dice = Dice(seed)
        self.battle = Battle(self._setup, dice.bits())
        self.battle.join(PLAYER, None, self._starts[0])
        for seat, make in enumerate(self._opponents, 1):
            driver = make(self._setup.level, dice.bits())
            self.battle.join(f"opponent {seat}", driver, self._starts[seat])
        self.battle.step()  # Everyone spawns.
        return self._state()

    def step(self, action: Any) -> tuple[State, float, bool]:
        battle, me = self.battle, self.battle.tanks[PLAYER]
        before = me.kills - me.deaths
        battle.command(PLAYER, _manual(action) if self._manual else self._assisted(action, me))
        for _ in range(self._ticks):
            battle.step()
            if battle.over:
                break
        return self._state(), float(me.kills - me.deaths - before), battle.over

    def render(self) -> Any:
        from breakplay.bundled.tanks.picture import draw

        return draw(self.battle)

    def recorded_actions(self, folder: Path, steps: int) -> list[list[Any]] | None:
        """A list of at most `steps` actions for each life in the matches at or under `folder`.

        None if the folder holds no matches. Raises `BreakplayError` for another game's matches.
        """
        from breakplay.bundled.tanks.inputs import recorded_actions

        return recorded_actions(folder, self._options, steps)

    def save(self) -> bytes:
        return pickle.dumps(self.battle)

    def restore(self, saved: bytes) -> None:
        self.battle = pickle.loads(saved)

    def _assisted(self, action: Any, me: Tank) -> Command:
        try:
            keys = KEYS_OF[action]
        except (KeyError, TypeError):
            raise GameError(
                f"tanks' actions are 0 to {len(_ACTIONS) - 1}, not {action!r}."
            ) from None
        enemy, seen = self._enemy(me)
        return Command(keys, bearing(enemy.x - me.x, enemy.y - me.y) if seen else me.rotation)

    def _enemy(self, me: Tank) -> tuple[Tank, bool]:
        """The nearest in sight, or else the nearest alive; and whether it is in sight."""
        level, others = self._setup.level, list(self.battle.tanks.values())[1:]
        seen = [
            other
            for other in others
            if other.alive and rules.in_sight(level, me.x, me.y, other.x, other.y)
        ]
        return min(seen or others, key=lambda t: (not t.alive, apart(me, t))), bool(seen)

    def _state(self) -> State:
        me = self.battle.tanks[PLAYER]
        enemy, seen = self._enemy(me)
        return {
            "x": me.x,
            "y": me.y,
            "rotation": me.rotation,
            "turret": me.turret,
            "alive": me.alive,
            "loaded": not me.reload,
            "kills": me.kills,
            "deaths": me.deaths,
            "enemy_x": enemy.x,
            "enemy_y": enemy.y,
            "enemy_distance": apart(me, enemy),
            "in_sight": seen,
            "won": self.battle.winner == PLAYER,
        }


def _manual(action: Any) -> Command:
    try:
        held, (aim,) = action
        if len(held) == len(KEYS) and math.isfinite(aim):
            return Command(sum(1 << bit for bit, down in enumerate(held) if down), float(aim))
    except (TypeError, ValueError):
        pass
    raise GameError(f"With manual aim an action is (five keys, [degrees]), not {action!r:.80}.")


def _level(source: Any, folder: Path) -> Map:
    if not isinstance(source, str | Path):
        raise GameError(f"map is a name, a file or the rows of a map, not {source!r:.60}.")
    return parse_map(str(source)) if "\n" in str(source) else load_map(source, folder)


def _starts(given: Any, level: Map, seats: int) -> list[Spot | None]:
    count = len(level.spawns)
    if (
        not isinstance(given, list | tuple)
        or len(given) > seats
        or not all(type(number) is int and 1 <= number <= count for number in given)
    ):
        raise GameError(
            f"start lists a spawn point, 1 to {count}, for up to {seats} tanks, not {given!r:.60}."
        )
    return [level.spawns[given[seat] - 1] if seat < len(given) else None for seat in range(seats)]
