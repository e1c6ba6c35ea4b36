"""Atari 2600 games, played exactly as ALE's v5 environments play them."""

from __future__ import annotations

import pickle
import random
import re
import zlib
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from breakplay.core import State
from breakplay.errors import GameError, did_you_mean, missing_extra, suggest

_DEFAULTS: dict[str, Any] = {
    "frameskip": 4,
    "repeat_action_probability": 0.25,
    "full_action_space": False,
    "mode": None,
    "difficulty": None,
}
# Loading these ROMs aborts the process: they have no one-player mode.
_TWO_PLAYERS = ("combat", "joust", "maze_craze", "warlords")
_FRAMES = 108_000  # The time limit of the v5 environments.
_KEPT_STARTS = 256
# The C++ standard prints a Mersenne Twister as 624 words. GCC's library adds the place in them.
_PRINTED_GENERATOR = re.compile(rb"\0((?:\d+ ){623}\d+)(?: (\d+))?\Z")

_Generator = tuple[int, ...]
"""The state of a Mersenne Twister, as `random` has it: 624 words, and the place in them."""


class AtariGame:
    """Reports `ram` and `lives`. A run equals stock ALE's after `reset(seed=n)`, seed for seed.

    Stock ALE loads the ROM at each seeded reset, which takes over 100 ms. That is done here only
    where starting the game draws random numbers. Other games have one start, which is restored.

    ALE's saved states omit the held action, so sticky actions are drawn here, from a generator
    that gives the numbers that ALE's would.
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
        # ALE compares a draw of 32 bits with a probability in single precision.
        self._sticky = float(np.float32(settings["repeat_action_probability"])) * 2**32

        ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)
        load = partial(_load, ale_py.ALEInterface, rom, str(roms.get_rom_path(rom)), settings)
        ale = self._ale = load(seed=0, sticky=0.0)
        self._only_start = ale.cloneState() if _generator_of(ale) == _seeded(0) else None

        @lru_cache(_KEPT_STARTS)
        def loaded_start(seed: int) -> tuple[Any, _Generator]:
            stock = load(seed=seed, sticky=settings["repeat_action_probability"])
            return stock.cloneState(), _generator_of(stock)

        self._loaded_start = loaded_start
        full = settings["full_action_space"]
        self._actions = ale.getLegalActionSet() if full else ale.getMinimalActionSet()
        self._idle = ale_py.Action.NOOP
        self.action_space = Discrete(len(self._actions))
        self.action_names = [action.name for action in self._actions]
        self.steps_per_second = 60 / len(self._frames)
        self._random = random.Random()
        self.reset(0)

    def reset(self, seed: int) -> State:
        start, generator = self._start(seed)
        # A saved state omits parts of the video chip, such as whether a frame is half drawn.
        # A bare reset renews those, but keeps other things from the last run. So it takes both.
        self._ale.reset_game()
        self._ale.restoreState(start)
        self._held = self._idle
        self._seed, self._played = seed, bytearray()
        self._random.setstate((3, generator, None))
        self._drawn = False
        return self._state()

    def step(self, action: int) -> tuple[State, float, bool]:
        pressed, ale, reward = self._actions[action], self._ale, 0
        for _ in self._frames:
            # Each frame takes two draws, of which the second is for the other joystick.
            if self._random.getrandbits(64) & 0xFFFFFFFF >= self._sticky:
                self._held = pressed
            reward += ale.act(self._held)
        self._played.append(action)
        self._drawn = True
        return self._state(), reward, ale.game_over()

    def render(self) -> Any:
        """Nothing before the first step: a restore does not bring back the picture."""
        return self._ale.getScreenRGB() if self._drawn else None

    def save(self) -> Any:
        # Mostly zeros: 8 KB shrinks to under one, so many more saves fit in memory.
        saved = self._ale.cloneState(), self._held, self._seed, self._played
        return zlib.compress(pickle.dumps(saved), 1)

    def restore(self, saved: Any) -> None:
        state, held, seed, played = pickle.loads(zlib.decompress(saved))
        if played and self._restored(state, held):
            self._held, self._seed, self._played = held, seed, played
            self._random.setstate((3, self._start(seed)[1], None))
            self._random.getrandbits(64 * len(played) * len(self._frames))
        else:
            self.reset(seed)
            for action in played:
                self.step(action)
        self._drawn = False

    def _restored(self, state: Any, held: Any) -> bool:
        """Whether the state could be restored, which it cannot be in the middle of a frame."""
        if _in_mid_frame(state):
            return False
        # One whole frame from there sets the parts of the video chip that the state omits.
        self._ale.restoreState(state)
        self._ale.act(held)
        if _in_mid_frame(self._ale.cloneState()):
            return False
        self._ale.restoreState(state)
        return True

    def _start(self, seed: int) -> tuple[Any, _Generator]:
        if self._only_start is None:
            return self._loaded_start(seed)
        return self._only_start, _seeded(seed)

    def _state(self) -> State:
        return {"ram": self._ale.getRAM(), "lives": self._ale.lives()}


def _load(
    interface: Callable[[], Any],
    rom: str,
    file: str,
    settings: Mapping[str, Any],
    *,
    seed: int,
    sticky: float,
) -> Any:
    """An emulator as a stock environment has it after `reset(seed=seed)`."""
    ale = interface()
    ale.setFloat("repeat_action_probability", sticky)
    ale.setInt("max_num_frames_per_episode", _FRAMES)
    ale.setInt("random_seed", int(_ale_seed(seed).astype(np.int32)))
    ale.loadROM(file)
    for key, offered, choose in (
        ("mode", ale.getAvailableModes(), ale.setMode),
        ("difficulty", ale.getAvailableDifficulties(), ale.setDifficulty),
    ):
        if settings[key] in offered:
            choose(settings[key])
        elif settings[key] is not None:
            raise GameError(f"{rom} has no {key} {settings[key]!r}. It has: {offered}.")
    ale.reset_game()
    return ale


def _ale_seed(seed: int) -> np.uint32:
    return np.uint32(np.random.SeedSequence(seed).generate_state(2)[1])


@lru_cache(_KEPT_STARTS)
def _seeded(seed: int) -> _Generator:
    """ALE's generator before its first draw. NumPy's old class is seeded as C++'s is."""
    state: Any = np.random.RandomState(_ale_seed(seed)).get_state()
    return (*state[1].tolist(), state[2])


def _generator_of(ale: Any) -> _Generator:
    # The generator is printed last but for two numbers of 4 bytes.
    found = _PRINTED_GENERATOR.search(ale.cloneState(include_rng=True).serialize()[:-8])
    if found is None:
        raise GameError("this version of ale-py saves its state in a form that is not known.")
    return (*map(int, found[1].split()), int(found[2] or 624))


def _in_mid_frame(state: Any) -> bool:
    """Whether the game was still drawing, or thinking, when ALE's time for a frame ran out."""
    # After the processor's name come 13 registers and flags, then a bit that a frame's end sets.
    processor: bytes = state.serialize().partition(b"M6502Low")[2]
    return not (processor and processor[13 * 4] & 1)


def _settings(options: Mapping[str, Any]) -> dict[str, Any]:
    for key in options.keys() - _DEFAULTS.keys():
        raise GameError(f'Atari games have no option "{key}".{suggest(key, _DEFAULTS)}')
    settings = _DEFAULTS | dict(options)
    skip, sticky = settings["frameskip"], settings["repeat_action_probability"]
    if not isinstance(skip, int) or skip < 1:
        raise GameError(f"the option frameskip must be a whole number from 1, not {skip!r}.")
    if not isinstance(sticky, int | float) or not 0 <= sticky <= 1:
        raise GameError(f"the option repeat_action_probability must be 0 to 1, not {sticky!r}.")
    if not isinstance(full := settings["full_action_space"], bool):
        raise GameError(f"the option full_action_space must be true or false, not {full!r}.")
    return settings
