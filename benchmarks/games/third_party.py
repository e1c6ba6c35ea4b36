"""Games that others wrote, with the values that a map needs."""

from __future__ import annotations

import pickle
import tempfile
from pathlib import Path
from typing import Any

import gymnasium
from gymnasium.spaces import Discrete, MultiDiscrete


class Freedoom:
    """A map of Freedoom 2 without monsters. A step is four tics.

    It has no save and restore: ViZDoom's let time pass, so play after them differs from replay.
    """

    action_space = MultiDiscrete([3, 3, 2])
    action_names = ("walk", "turn", "use")
    steps_per_second = 35 / 4

    def __init__(self, level: str = "map01") -> None:
        import vizdoom

        self._folder = tempfile.TemporaryDirectory()
        doom = self._doom = vizdoom.DoomGame()
        doom.set_doom_game_path(str(Path(vizdoom.__file__).with_name("freedoom2.wad")))
        doom.set_doom_config_path(str(Path(self._folder.name, "doom.ini")))
        doom.set_doom_map(level)
        doom.set_window_visible(False)
        doom.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
        doom.add_game_args("-nomonsters")
        buttons = ("MOVE_FORWARD", "MOVE_BACKWARD", "TURN_LEFT", "TURN_RIGHT", "USE")
        doom.set_available_buttons([getattr(vizdoom.Button, name) for name in buttons])
        names = {"x": "POSITION_X", "y": "POSITION_Y", "z": "POSITION_Z", "angle": "ANGLE"}
        self._values = {key: getattr(vizdoom.GameVariable, name) for key, name in names.items()}
        doom.init()

    def reset(self, seed: int) -> dict[str, Any]:
        self._doom.set_seed(seed)
        self._doom.new_episode()
        return self._state()

    def step(self, action: Any) -> tuple[dict[str, Any], float, bool]:
        walk, turn, use = action
        self._doom.make_action([walk == 1, walk == 2, turn == 1, turn == 2, use == 1], 4)
        return self._state(), 0.0, self._doom.is_episode_finished()

    def close(self) -> None:
        self._doom.close()
        self._folder.cleanup()

    def _state(self) -> dict[str, Any]:
        doom = self._doom
        has_left = doom.is_episode_finished() and not doom.is_player_dead()
        values = {key: doom.get_game_variable(variable) for key, variable in self._values.items()}
        return values | {"has_left": has_left}


class MiniGrid:
    """The level of one seed, with no time limit."""

    def __init__(self, name: str) -> None:
        self._env: Any = gymnasium.make(f"minigrid:{name}", max_steps=10**9).unwrapped
        self.action_space = Discrete(int(self._env.action_space.n))
        self.action_names = [action.name for action in self._env.actions]

    def reset(self, seed: int) -> dict[str, Any]:
        self._env.reset(seed=seed)
        return self._state()

    def step(self, action: int) -> tuple[dict[str, Any], float, bool]:
        _, reward, terminated, _, _ = self._env.step(action)
        return self._state(), reward, terminated

    def save(self) -> bytes:
        env = self._env
        return pickle.dumps(
            (env.grid, env.agent_pos, env.agent_dir, env.carrying, getattr(env, "obj", None))
        )

    def restore(self, saved: bytes) -> None:
        env = self._env
        env.grid, env.agent_pos, env.agent_dir, env.carrying, env.obj = pickle.loads(saved)

    def _state(self) -> dict[str, Any]:
        env, held = self._env, self._env.carrying
        locked = sum(getattr(thing, "is_locked", False) for thing in env.grid.grid)
        x, y = map(int, env.agent_pos)
        return {
            "x": x,
            "y": y,
            "holds": f"{held.color} {held.type}" if held else "",
            "locked": locked,
        }


def lunar_lander() -> gymnasium.Env:
    """With no render mode: one makes it simulate its exhaust too, at several times the cost."""
    return gymnasium.make("LunarLander-v3")
