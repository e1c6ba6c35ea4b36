"""Soccer as a `Game`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from breakplay.bundled.soccer.control import ACTIONS
from breakplay.bundled.soccer.engine import KICKOFF, advance_bytes
from breakplay.bundled.soccer.state import CONCEDED, OUT, PLAY, PLAYING, SCORED, STEPS_PER_SECOND
from breakplay.bundled.soccer.tactics import TACTICS
from breakplay.core import State
from breakplay.errors import GameError, did_you_mean

FIXES = ("keeper_stays_up", "defenders_chase", "rising_interceptions")
_DEFAULTS: dict[str, Any] = {"tactic": TACTICS[0], "analogue": False} | dict.fromkeys(FIXES, False)
_REWARDS = {PLAYING: 0.0, SCORED: 1.0, CONCEDED: -1.0, OUT: 0.0}
_CODES = frozenset(range(len(ACTIONS)))


class Soccer:
    """One play, from the kickoff until a goal or the ball goes out. See docs/soccer.md."""

    steps_per_second = STEPS_PER_SECOND

    def __init__(self, **options: Any) -> None:
        settings = _settings(options)
        self._analogue = settings["analogue"]
        self.action_space: spaces.Space[Any] = spaces.Discrete(len(ACTIONS))
        self.action_names: list[Any] = list(ACTIONS)
        if self._analogue:
            kick = spaces.Box(np.array([-1.0, 0.0]), np.array([1.0, 1.0]), dtype=np.float64)
            self.action_space = spaces.Tuple((self.action_space, kick))
            self.action_names = [self.action_names, ["aim", "power"]]
        self._memory = np.zeros(PLAY.itemsize, dtype=np.uint8)
        self.play: Any = self._memory.view(PLAY)[0]
        """The live record, with the fields of `state.Play`."""
        self.play["rules"] = (TACTICS.index(settings["tactic"]), *(settings[fix] for fix in FIXES))
        self._blank = self._memory.copy()
        self._key = self._memory.view(PLAY)["key"]
        self.reset(0)  # Compiles now, while the time limit for starting applies.

    def reset(self, seed: int) -> State:
        self._memory[:] = self._blank
        self._key[0] = seed % 2**63
        return self._advance(KICKOFF, 0.0, 0.5)[0]

    def step(self, action: Any) -> tuple[State, float, bool]:
        aim, power = 0.0, 0.5
        if self._analogue:
            action, (aim, power) = action
            if not (-1 <= aim <= 1 and 0 <= power <= 1):
                raise GameError(f"aim is -1 to 1 and power 0 to 1, not {aim} and {power}.")
            aim, power = float(aim), float(power)
        if action not in _CODES:  # Compiled code checks no index.
            raise GameError(f"soccer's actions are 0 to {len(ACTIONS) - 1}, not {action!r}.")
        return self._advance(int(action), aim, power)

    def render(self) -> Any:
        from breakplay.bundled.soccer.picture import draw

        return draw(self.play)

    def save(self) -> bytes:
        return self._memory.tobytes()

    def restore(self, saved: bytes) -> None:
        self._memory.data[:] = saved

    def _advance(self, action: int, aim: float, power: float) -> tuple[State, float, bool]:
        (
            ending, ball_x, ball_y, holder_x, holder_y, possession, on_ball, player, passes, space,
            keeper_down, defender_easing, out,
        ) = advance_bytes(self._memory, action, aim, power)  # fmt: skip
        state = {
            "ball_x": ball_x,
            "ball_y": ball_y,
            "holder_x": holder_x,
            "holder_y": holder_y,
            "possession": possession,
            "on_ball": on_ball,
            "player": player,
            "passes": passes,
            "space": space,
            "keeper_down": keeper_down,
            "defender_easing": defender_easing,
            "out": out,
        }
        return state, _REWARDS[ending], ending != PLAYING


def _settings(options: Mapping[str, Any]) -> dict[str, Any]:
    for key, value in options.items():
        if key not in _DEFAULTS:
            hint = did_you_mean(key, _DEFAULTS) or f" There are: {', '.join(_DEFAULTS)}."
            raise GameError(f'soccer has no option "{key}".{hint}')
        if key == "tactic" and value not in TACTICS:
            hint = did_you_mean(str(value), TACTICS) or f" There are: {', '.join(TACTICS)}."
            raise GameError(f'soccer has no tactic "{value}".{hint}')
        if key != "tactic" and not isinstance(value, bool):
            raise GameError(f"the option {key} must be true or false, not {value!r}.")
    return _DEFAULTS | dict(options)
