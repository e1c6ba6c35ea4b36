"""Pictures of a Godot game. A headless Godot draws nothing, so a second one replays the run."""

from __future__ import annotations

import contextlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from breakplay.adapters.bridge import messages
from breakplay.adapters.bridge.engine import Engine
from breakplay.adapters.bridge.game import BridgeGame
from breakplay.adapters.bridge.launch import Launch
from breakplay.core import State
from breakplay.errors import EngineFault, GameError

_SECONDS = 120.0  # Drawing in software, the first picture waits for every shader.
_XVFB = ("Xvfb", "-displayfd", "1", "-screen", "0", "3840x2160x24", "-nolisten", "tcp")


def can_draw() -> bool:
    has_display = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
    return sys.platform != "linux" or has_display or bool(shutil.which("Xvfb"))


@contextlib.contextmanager
def _display() -> Iterator[dict[str, str]]:
    """The environment for a window. Xvfb is preferred, since nobody is disturbed by it."""
    if sys.platform != "linux" or not shutil.which("Xvfb"):
        yield {}
        return
    with subprocess.Popen(_XVFB, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout
            if not (number := server.stdout.readline().decode().strip()):
                raise GameError("Xvfb did not start.")
            yield {"DISPLAY": f":{number}", "WAYLAND_DISPLAY": "", "BREAKPLAY_OWN_DISPLAY": "1"}
        finally:
            server.terminate()


class FilmedGame(BridgeGame):
    """The camera starts with the first picture. It shows a run only while the values agree."""

    def __init__(self, launch: Launch, windowed: list[str]) -> None:
        super().__init__(launch)
        self._windowed = replace(launch, command=windowed, timeout=max(launch.timeout, _SECONDS))
        self._camera: Engine | None = None
        self._open = contextlib.ExitStack()
        self._seed: int | None = None
        self._unfilmed: list[Any] = []
        """What the camera has yet to play: after a reset to `_seed`, unless that is None."""
        self._state: State = {}
        self.render = self._picture

    def reset(self, seed: int) -> State:
        self._seed, self._unfilmed, self._state = seed, [], super().reset(seed)
        return self._state

    def step(self, action: Any) -> tuple[dict[str, Any], float, bool]:
        self._unfilmed.append(action)
        outcome = super().step(action)
        self._state = outcome[0]
        return outcome

    def close(self) -> None:
        self._open.close()
        super().close()

    def _picture(self) -> NDArray[np.uint8] | None:
        try:
            camera, state = self._ready(), self._state
            if self._seed is not None:
                camera.ask("reset", seed=self._seed)
                self._seed, state = None, camera.reply(messages.outcome)[0]
            while self._unfilmed:
                camera.ask("step", actions=[self._unfilmed.pop(0)])
                state = camera.reply(messages.outcome)[0]
            if differing := [name for name in self._state if state.get(name) != self._state[name]]:
                raise GameError(f"with a window, the game plays otherwise: {differing[0]} differs.")
            camera.ask("frame")
            return camera.reply(messages.picture)
        except EngineFault as fault:  # It is no fault of the run's.
            raise GameError(f"with a window, {fault}") from None

    def _ready(self) -> Engine:
        is_spent = self.launch.restart and self._seed is not None
        if not self._camera or not self._camera.usable or is_spent:
            self._open.close()
            environment = self._open.enter_context(_display())
            self._camera = Engine(
                replace(self._windowed, environment=environment, on_wait=self.beat)
            )
            self._open.callback(self._camera.close)
        return self._camera
