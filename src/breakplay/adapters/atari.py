"""Atari 2600 games, played exactly as ALE's v5 environments play them."""

from __future__ import annotations

import pickle
import random
import zlib
from collections.abc import Mapping
from typing import Any

from gymnasium.spaces import Discrete

from breakplay.errors import GameError, did_you_mean, missing_extra
from breakplay.game import State

_DEFAULTS: dict[str, Any] = {
    "frameskip": 4,
    "repeat_action_probability": 0.25,
    "full_action_space": False,
    "mode": None,
    "difficulty": None,
}
# Loading these ROMs aborts the process: they have no one-player mode.
_TWO_PLAYERS = ("combat", "joust", "maze_craze", "warlords")


class AtariGame:
    """Reports `ram` and `lives`.

    A bare ALE reset keeps state from the last run, and a seeded one reloads the ROM, which takes
    over 100 ms. So a reset restores a state cloned just after loading. ALE's clone omits the held
    action, and its generator would make all runs alike, so sticky actions are drawn here.
    """

    def __init__(self, rom: str, options: Mapping[str, Any]) -> None:
        try:
            import ale_py
            from ale_py import roms
        except ImportError:
            raise missing_extra("An Atari game", "atari") from None
        known = [name for name in roms.get_all_rom_ids() if name not in _TWO_PLAYERS]
        if rom not in known:
            hint = did_you_mean(rom.removeprefix("ALE/").removesuffix("-v5"), known)
            hint = hint or ' Use a ROM id of ale-py, such as "pong".'
            raise GameError(f'there is no one-player Atari game "{rom}".{hint}')
        settings = _settings(options)
        self._frames = range(settings["frameskip"])
        self._sticky = settings["repeat_action_probability"]

        ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)
        ale = self._ale = ale_py.ALEInterface()
        ale.setFloat("repeat_action_probability", 0.0)
        ale.setInt("random_seed", 1)
        ale.loadROM(str(roms.get_rom_path(rom)))
        for key, offered, choose in (
            ("mode", ale.getAvailableModes(), ale.setMode),
            ("difficulty", ale.getAvailableDifficulties(), ale.setDifficulty),
        ):
            if settings[key] in offered:
                choose(settings[key])
            elif settings[key] is not None:
                raise GameError(f"{rom} has no {key} {settings[key]!r}. It has: {offered}.")
        ale.reset_game()
        self._start = ale.cloneState()
        full = settings["full_action_space"]
        self._actions = ale.getLegalActionSet() if full else ale.getMinimalActionSet()
        self._idle = ale_py.Action.NOOP
        self.action_space = Discrete(len(self._actions))
        self.action_names = [action.name for action in self._actions]
        self.steps_per_second = 60 / len(self._frames)
        self.reset(0)

    def reset(self, seed: int) -> State:
        self._ale.restoreState(self._start)
        self._held = self._idle
        self._seed, self._draws = seed, 0
        self._random = random.Random(seed)
        self._drawn = False
        return self._state()

    def step(self, action: int) -> tuple[State, float, bool]:
        pressed, ale, reward = self._actions[action], self._ale, 0
        for _ in self._frames:
            if self._random.random() >= self._sticky:
                self._held = pressed
            reward += ale.act(self._held)
        self._draws += len(self._frames)
        self._drawn = True
        return self._state(), reward, ale.game_over()

    def render(self) -> Any:
        """Nothing before the first step: a restore leaves the last run's picture on the screen."""
        return self._ale.getScreenRGB() if self._drawn else None

    def save(self) -> Any:
        # Mostly zeros: 8 KB shrinks to under one, so many more saves fit in memory.
        machine = zlib.compress(pickle.dumps(self._ale.cloneState()), 1)
        return machine, self._held, self._seed, self._draws

    def restore(self, saved: Any) -> None:
        machine, self._held, self._seed, self._draws = saved
        self._ale.restoreState(pickle.loads(zlib.decompress(machine)))
        self._random = random.Random(self._seed)
        self._random.getrandbits(64 * self._draws)  # Each random() takes 64 bits.
        self._drawn = False

    def _state(self) -> State:
        return {"ram": self._ale.getRAM(), "lives": self._ale.lives()}


def _settings(options: Mapping[str, Any]) -> dict[str, Any]:
    for key in options.keys() - _DEFAULTS.keys():
        hint = did_you_mean(key, _DEFAULTS) or f" There are: {', '.join(_DEFAULTS)}."
        raise GameError(f'Atari games have no option "{key}".{hint}')
    settings = _DEFAULTS | dict(options)
    skip, sticky = settings["frameskip"], settings["repeat_action_probability"]
    if not isinstance(skip, int) or skip < 1:
        raise GameError(f"the option frameskip must be a whole number from 1, not {skip!r}.")
    if not isinstance(sticky, int | float) or not 0 <= sticky <= 1:
        raise GameError(f"the option repeat_action_probability must be 0 to 1, not {sticky!r}.")
    if not isinstance(full := settings["full_action_space"], bool):
        raise GameError(f"the option full_action_space must be true or false, not {full!r}.")
    return settings
