"""A Gymnasium environment as a `Game`."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from typing import Any

import gymnasium
from gymnasium import spaces

from breakplay.adapters.gym_masks import GymMasks
from breakplay.adapters.layers import WrapperState, action_names, layers_of, steps_per_second
from breakplay.core import State
from breakplay.core.game import OLD_GYM, as_reward, offers
from breakplay.errors import GameError

_SAVE_PAIRS = (("save", "restore"), ("clone_state", "restore_state"), ("get_state", "set_state"))


class GymGame:
    """Reports `obs` and the keys of `info`. It offers only what the environment offers."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        layers = layers_of(env)
        for layer in layers:
            require_seed(layer, keyword=True)
        self._env, self._core = env, layers[-1]
        self._why = False, False
        self.action_space = space = env.action_space
        self.steps_per_second = steps_per_second(layers)
        self.close = env.close
        if "rgb_array" in (env.render_mode, *env.metadata.get("render_modes", ())):
            self.render = self._render
        # A wrapper that changes the action space outdates the names beneath it.
        self.action_names = action_names((x for x in layers if x.action_space == space), space)
        self._masks = GymMasks(layers)
        if isinstance(space, spaces.Discrete):
            self.legal_actions = self._masks.legal_actions
        elif not all(isinstance(layer.action_space, spaces.Box) for layer in layers):
            self.legal_values = self._masks.legal_values
        for save, restore in _SAVE_PAIRS:
            if offers(self._core, save, restore):
                self._saving = getattr(self._core, save), getattr(self._core, restore)
                self._wrappers = WrapperState(layers)
                self.save, self.restore = self._save, self._restore
                break

    def reset(self, seed: int) -> State:
        result: Any = self._env.reset(seed=seed)
        if not (isinstance(result, tuple) and len(result) == 2 and isinstance(result[1], Mapping)):
            raise GameError(
                f"reset() must return (obs, info), but returned {result!r:.80}. {OLD_GYM}"
            )
        obs, info = self._masks.latest = result
        return {**info, "obs": obs}

    def step(self, action: Any) -> tuple[State, float, bool]:
        try:
            result = self._env.step(action)
        except ValueError as error:
            if _unpacked_four(error):
                raise GameError(f"step() returns four values, not five. {OLD_GYM}") from None
            raise
        try:
            obs, reward, terminated, truncated, info = result
            self._masks.latest = obs, info
            if done := bool(terminated or truncated):
                self._why = bool(terminated), bool(truncated)
            paid = reward if reward.__class__ is float else as_reward(reward)
            return {**info, "obs": obs}, paid, done
        except (TypeError, ValueError):
            old = f" {OLD_GYM}" * (isinstance(result, tuple) and len(result) == 4)
            raise GameError(
                "step() must return (obs, reward, terminated, truncated, info), "
                f"but returned {result!r:.80}.{old}"
            ) from None

    def why_done(self) -> tuple[bool, bool]:
        return self._why

    def _render(self) -> Any:
        if self._env.render_mode is None:
            self._core.render_mode = "rgb_array"
        return self._env.render()

    def _save(self) -> Any:
        # Wrappers draw from the environment's generator too, so its own save may leave that out.
        bits = getattr(self._core._np_random, "bit_generator", None)
        return self._saving[0](), bits and bits.state, self._wrappers.save(), self._masks.save()

    def _restore(self, saved: Any) -> None:
        state, bits, wrappers, masks = saved
        self._saving[1](state)
        if bits:
            self._core.np_random.bit_generator.state = bits
        self._wrappers.restore(wrappers)
        self._masks.restore(masks)


def require_seed(game: Any, keyword: bool = False) -> None:
    """Raises `GameError` if its `reset` takes no seed, by that keyword or else by position."""
    try:
        signature = inspect.signature(game.reset)
    except (TypeError, ValueError):  # Compiled code may have no signature.
        return
    try:
        signature.bind_partial(seed=0) if keyword else signature.bind_partial(0)
    except TypeError:
        if "seed" in signature.parameters:
            return
        gym = keyword or hasattr(game, "observation_space")
        advice = OLD_GYM if gym else "Write reset(self, seed), and take all noise from that."
        raise GameError(f"reset() takes no seed. {advice}") from None


def _unpacked_four(error: ValueError) -> bool:
    """Whether a wrapper took apart the four values of an old `step`."""
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    wrapper = trace and isinstance(trace.tb_frame.f_locals.get("self"), gymnasium.Wrapper)
    return bool(wrapper) and "(expected 5, got 4)" in str(error)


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
