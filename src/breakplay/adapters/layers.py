"""What the wrappers around an environment change: its names, its pace, and the state to save."""

from __future__ import annotations

import dis
import io
import math
import pickle
from collections.abc import Collection, Iterable
from enum import Enum, EnumMeta
from types import FunctionType, MethodType
from typing import Any

import gymnasium
from gymnasium import wrappers

from breakplay.core.game import offers
from breakplay.core.names import names_by_action

_SKIPS = ("frame_skip", "frameskip", "_frame_skip", "_frameskip", "action_repeat", "_action_repeat")
_LOOP_COUNTS = ("skip", "_skip", "repeat", "_repeat", "num_repeats", "num_frames")
"""These count frames only in a wrapper that steps in a loop."""
_FIXED = (gymnasium.Space, gymnasium.envs.registration.EnvSpec, FunctionType, MethodType)
_STATELESS = (wrappers.OrderEnforcing, wrappers.PassiveEnvChecker)


def layers_of(env: Any) -> list[Any]:
    """From the outermost wrapper to the environment itself."""
    layers, core = [env], env.unwrapped
    while layers[-1] is not core:
        own = vars(layers[-1])
        layers.append(next((own[key] for key in ("env", "aec_env") if key in own), core))
    return layers


def own(layer: Any, name: str) -> Any:
    """An attribute of this very layer, or None. Some wrappers pass others on from beneath."""
    return getattr(layer, name, None) if name in vars(layer) or hasattr(type(layer), name) else None


def action_names(layers: Iterable[Any], space: Any) -> Any:
    """The action names of the first of these layers that has any."""
    for layer in layers:
        if callable(meanings := own(layer, "get_action_meanings")):
            return list(meanings())
        if isinstance(actions := own(layer, "actions"), EnumMeta):
            if not isinstance(space, gymnasium.spaces.Discrete):
                return actions
            numbers = range(int(space.start), int(space.start + space.n))
            named = names_by_action(actions, numbers)
            return [named.get(number, str(number)) for number in numbers]
        if (names := own(layer, "action_names")) is not None:
            return names
    return None


def steps_per_second(layers: list[Any]) -> float | None:
    """How many steps of the outermost layer make a second, or None if that cannot be told."""
    frames = 1.0
    for layer in layers:
        if stated := _positive(own(layer, "steps_per_second")):
            return stated / frames
        if layer is not layers[-1]:
            loops = _steps_in_a_loop(layer)
            skip = _skip(layer, _SKIPS + _LOOP_COUNTS * loops, None if loops else 1.0)
            if skip is None:
                return None
            frames *= skip
    fps = (getattr(layer, "metadata", {}).get("render_fps") for layer in layers)
    rate = _core_rate(layers[-1], next(filter(None, map(_positive, fps)), None))
    return rate and rate / frames


def _core_rate(core: Any, fps: float | None) -> float | None:
    skip, dt = _skip(core, _SKIPS, 1.0), _positive(getattr(core, "dt", None))
    if skip is None:
        return None
    if hasattr(core, "ale"):
        return 60 / skip
    if dt is None:
        return fps and fps / skip
    if skip == 1:
        return 1 / dt
    # `dt` is a whole step in MuJoCo, and one frame in other games.
    frame = _positive(getattr(getattr(getattr(core, "model", None), "opt", None), "timestep", None))
    if frame and math.isclose(frame * skip, dt):
        return 1 / dt
    return fps if fps and math.isclose(fps * dt * skip, 1, rel_tol=0.02) else None


def _skip(layer: Any, names: Iterable[str], otherwise: float | None) -> float | None:
    """The frames in one step of a layer, or None if that varies, as with a range of frames."""
    for name in names:
        if (value := own(layer, name)) is not None:
            return 1.0 if isinstance(value, int) and value == 0 else _positive(value)
    return otherwise


def _steps_in_a_loop(wrapper: Any) -> bool:
    """Whether its `step` can call another `step` more than once, going by its code."""
    code = getattr(type(wrapper).step, "__code__", None)
    # PettingZoo's conversions loop over agents, and not over frames.
    if code is None or type(wrapper).__module__.startswith("pettingzoo."):
        return False
    lines = list(dis.get_instructions(code))
    calls = [line.offset for line in lines if line.argval == "step"]
    loops = [(line.argval, line.offset) for line in lines if "BACKWARD" in line.opname]
    return any(start <= call <= end for call in calls for start, end in loops)


def _positive(value: Any) -> float | None:
    try:
        return float(value) if not isinstance(value, str) and 0 < value < math.inf else None
    except (TypeError, ValueError):
        return None


class WrapperState:
    """Saves what the wrappers hold, such as a time limit's count, a frame stack or a held action.

    An environment's own save knows nothing of them.
    """

    def __init__(self, layers: list[Any]) -> None:
        self._layers = layers
        stateful = [layer for layer in layers[:-1] if type(layer) not in _STATELESS]
        self._limits = [layer for layer in stateful if type(layer) is wrappers.TimeLimit]
        self._others = [layer for layer in stateful if type(layer) is not wrappers.TimeLimit]

    def save(self) -> tuple[list[Any], bytes]:
        counts, out = [limit._elapsed_steps for limit in self._limits], io.BytesIO()
        if self._others:
            _Saver(out, self._layers).dump([_changing(layer) for layer in self._others])
        return counts, out.getvalue()

    def restore(self, saved: tuple[list[Any], bytes]) -> None:
        counts, data = saved
        for limit, count in zip(self._limits, counts, strict=True):
            limit._elapsed_steps = count
        if self._others:
            states = _Loader(io.BytesIO(data), self._layers).load()
            for layer, state in zip(self._others, states, strict=True):
                for name in _changing(layer).keys() - state.keys():
                    delattr(layer, name)
                vars(layer).update(state)


def _changing(wrapper: Any) -> dict[str, Any]:
    return {
        name: value
        for name, value in vars(wrapper).items()
        if name not in ("env", "_saved_kwargs", "_cached_spec")
        and not isinstance(value, (*_FIXED, io.IOBase))
    }


def _is_data(value: Any) -> bool:
    return isinstance(value, Enum | Collection)


class _Saver(pickle.Pickler):
    """A layer, or an object of the environment's, is saved as a reference to it."""

    def __init__(self, file: io.BytesIO, layers: list[Any]) -> None:
        super().__init__(file)
        # Values that may equally be an earlier step's, such as an observation, are copied.
        self._places: dict[int, int | str] = {
            id(value): name
            for name, value in vars(layers[-1]).items()
            if offers(value, "random") or (hasattr(value, "__dict__") and not _is_data(value))
        }
        self._places.update({id(layer): number for number, layer in enumerate(layers)})

    def persistent_id(self, obj: Any) -> int | str | None:
        return self._places.get(id(obj))


class _Loader(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, layers: list[Any]) -> None:
        super().__init__(file)
        self._layers = layers

    def persistent_load(self, pid: int | str) -> Any:
        return self._layers[pid] if isinstance(pid, int) else getattr(self._layers[-1], pid)
