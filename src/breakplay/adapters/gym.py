"""A Gymnasium environment as a `Game`."""

from __future__ import annotations

from collections.abc import Mapping
from enum import EnumMeta
from typing import Any

import gymnasium
import numpy as np

from breakplay.errors import GameError
from breakplay.game import State
from breakplay.game.protocol import offers

_SAVE_PAIRS = (("save", "restore"), ("clone_state", "restore_state"), ("get_state", "set_state"))


class GymGame:
    """Reports `obs` and the keys of `info`. It offers only what the environment offers."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        self._env = env
        self._core: Any = env.unwrapped
        self._info: Mapping[str, Any] = {}
        self.action_space = env.action_space
        self.steps_per_second = env.metadata.get("render_fps")
        self.close = env.close
        if "rgb_array" in (env.render_mode, *env.metadata.get("render_modes", ())):
            self.render = self._render
        # A wrapper that changes the action space outdates the names and masks beneath it.
        if env.action_space == self._core.action_space:
            self.action_names = action_names(self._core)
            if isinstance(env.action_space, gymnasium.spaces.Discrete):
                self.legal_actions = self._legal_actions
        for save, restore in _SAVE_PAIRS:
            if offers(self._core, save, restore):
                self._saving = getattr(self._core, save), getattr(self._core, restore)
                self.save, self.restore = self._save, self._restore
                break

    def reset(self, seed: int) -> State:
        result: Any = self._env.reset(seed=seed)
        if not (isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], Mapping)):
            raise GameError(f"reset() must return (obs, info), but returned {result!r:.80}.")
        obs, self._info = result
        return {**self._info, "obs": obs}

    def step(self, action: Any) -> tuple[State, float, bool]:
        result = self._env.step(action)
        try:
            obs, reward, terminated, truncated, self._info = result
            return {**self._info, "obs": obs}, float(reward), bool(terminated or truncated)
        except (TypeError, ValueError):
            raise GameError(
                "step() must return (obs, reward, terminated, truncated, info), "
                f"but returned {result!r:.80}."
            ) from None

    def _render(self) -> Any:
        if self._env.render_mode is None:
            self._core.render_mode = "rgb_array"
        return self._env.render()

    def _legal_actions(self) -> list[int] | None:
        mask = self._info.get("action_mask")
        if mask is None and offers(self._core, "action_masks"):
            mask = self._core.action_masks()
        if mask is not None:
            return allowed(self.action_space, mask)
        return list(self._core.legal_actions()) if offers(self._core, "legal_actions") else None

    def _time_limits(self) -> list[Any]:
        env, found = self._env, []
        while isinstance(env, gymnasium.Wrapper):
            if isinstance(env, gymnasium.wrappers.TimeLimit):
                found.append(env)
            env = env.env
        return found

    def _save(self) -> Any:
        clocks = [limit._elapsed_steps for limit in self._time_limits()]
        return self._saving[0](), clocks, self._info.get("action_mask")

    def _restore(self, saved: Any) -> None:
        state, clocks, mask = saved
        self._saving[1](state)
        self._info = {"action_mask": mask}
        for limit, clock in zip(self._time_limits(), clocks, strict=True):
            limit._elapsed_steps = clock


def make_env(env_id: str, options: Mapping[str, Any]) -> gymnasium.Env[Any, Any]:
    """`gymnasium.make`, set to draw into arrays if the environment can."""
    if env_id.startswith("ALE/"):
        env_id = f"ale_py:{env_id}"
    module, _, name = env_id.rpartition(":")
    if module.endswith(".py"):
        raise GameError(f'name a module, not a file: "{module.removesuffix(".py")}:{name}".')
    try:
        env = gymnasium.make(env_id, **{"disable_env_checker": True, **options})
    except gymnasium.error.UnregisteredEnv as error:
        own = f' For your own, name the module that registers it: "my_envs:{name}".'
        raise GameError(f"{error}{'' if module else own}") from None
    if "render_mode" in options or "rgb_array" not in env.metadata.get("render_modes", ()):
        return env
    try:
        drawn = gymnasium.make(
            env_id, **{"disable_env_checker": True, **options, "render_mode": "rgb_array"}
        )
    except Exception:  # Pictures are optional: the game may lack the argument, or pygame.
        return env
    env.close()
    return drawn


def allowed(space: Any, mask: Any) -> list[int]:
    """The actions of a Discrete space that a mask lets through."""
    return list((np.flatnonzero(mask) + int(space.start)).tolist())


def action_names(env: Any) -> Any:
    if offers(env, "get_action_meanings"):
        return list(env.get_action_meanings())
    actions = getattr(env, "actions", None)
    if isinstance(actions, EnumMeta):
        return list(actions.__members__)
    return getattr(env, "action_names", None)
