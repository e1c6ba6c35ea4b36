"""A corridor with a locked door, as a Gymnasium environment. It has one bug."""

import gymnasium
import numpy as np

LENGTH, DOOR, EXIT = 30, (20, 21), 26


class LockedDoor(gymnasium.Env):
    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012

    def __init__(self, slip=0.1, render_mode=None):
        self.action_space = gymnasium.spaces.Discrete(4)
        self.action_names = ["wait", "left", "right", "dash"]
        self.observation_space = gymnasium.spaces.Discrete(LENGTH)
        self.slip, self.render_mode = slip, render_mode

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.x, self.dashes = int(self.np_random.integers(3)), 1
        return self.x, self._info()

    def step(self, action):
        move = 0
        if action in (1, 2) and self.np_random.random() >= self.slip:
            move = -1 if action == 1 else 1
        elif action == 3 and self.dashes:
            move, self.dashes = 3, self.dashes - 1
        # The bug: only the landing cell is checked, so a dash can pass through the door.
        if self.x + move not in DOOR:
            self.x = min(max(self.x + move, 0), LENGTH - 1)
        escaped = self.x >= EXIT
        return self.x, float(escaped), escaped, False, self._info()

    def render(self):
        cells = np.full((3, LENGTH, 3), 235, dtype=np.uint8)
        cells[:, DOOR] = (120, 72, 40)
        cells[:, EXIT:] = (150, 210, 150)
        cells[1, self.x] = (30, 80, 200)
        return cells.repeat(12, axis=0).repeat(12, axis=1)

    def _info(self):
        return {"x": self.x, "dashes": self.dashes}


gymnasium.register("LockedDoor-v0", entry_point=LockedDoor)
