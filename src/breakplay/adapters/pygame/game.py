"""A pygame script as a `Game`."""

from __future__ import annotations

import contextlib
import importlib.util
import sys
from pathlib import Path
from typing import Any

import numpy as np

from breakplay.adapters.bridge import BridgeGame
from breakplay.adapters.bridge.launch import BridgeOptions, Launch, options_text
from breakplay.adapters.kinds.pygame import PygameAdapter
from breakplay.adapters.pygame.naming import named
from breakplay.adapters.pygame.options import PygameOptions
from breakplay.adapters.pygame.source import inputs_of
from breakplay.errors import EngineFault, GameError, did_you_mean
from breakplay.spec.table import Table, checked_options

_ENVIRONMENT = {
    "SDL_VIDEODRIVER": "dummy",
    "SDL_AUDIODRIVER": "dummy",
    "SDL_GAMECONTROLLER_IGNORE_DEVICES_EXCEPT": "0x0000/0x0000",
    "SDL_NO_SIGNAL_HANDLERS": "1",
    "PYGAME_HIDE_SUPPORT_PROMPT": "1",
    "OPENBLAS_NUM_THREADS": "1",
}
_MOST_FOUND, _PACING_STEPS = 100, 3


class _Tables(Table):
    pygame: Any = None
    bridge: Any = None


class PygameGame(BridgeGame):
    """Without `values`, it reports those that the script has at the start of a run."""

    def __init__(self, table: PygameAdapter, folder: Path) -> None:
        self.script, self.options = _script(folder / table.pygame), options_of(table)
        self.keys = self.options.keys
        if self.keys is None:
            self.keys = [] if self.options.actions else inputs_of(self.script).keys
        super().__init__(self._launch_for(table, folder, self.options.values))
        try:
            if not self.options.values:
                self.reset(0)
                paths = named(list(self.survey()["values"])[:_MOST_FOUND])
                self.close()
                super().__init__(self._launch_for(table, folder, paths))
            self.steps_per_second = table.steps_per_second or self._pace_of_play()
        except BaseException:
            self.close()
            raise

    def holding(self, *keys: str) -> Any:
        """The action with these of `keys` held, and the rest of the controls at rest."""
        parts: dict[str, Any] = {"actions": 0} if self.options.actions else {}
        parts |= {"buttons": np.isin(self.keys or [], keys).astype(int)} if self.keys else {}
        parts |= {"axes": [0.0, 0.0]} if self.options.mouse else {}
        return parts if len(parts) > 1 else parts.popitem()[1]

    def _pace_of_play(self) -> float | None:
        """Only the running game tells its frame rate."""
        with contextlib.suppress(EngineFault):
            self.reset(0)
            any(self.step(self.holding())[2] for _ in range(_PACING_STEPS))
            return round(1 / float(self.survey()["frame"]) / self.options.frames, 6)
        return None

    def _launch_for(self, table: PygameAdapter, folder: Path, paths: dict[str, str]) -> Launch:
        bridge = checked_options(BridgeOptions, table.options.get("bridge", {}), "bridge")
        # Windows cannot copy a process, and on macOS the system's libraries do not bear it.
        forks, options = sys.platform == "linux" and not bridge.restart, self.options
        given = {
            **options.model_dump(),
            **{"script": str(self.script), "keys": self.keys, "values": paths, "forks": forks},
            "opening": options.opening,
            "required": [name for name in options.values if name not in table.sometimes],
        }
        working = folder / options.folder if options.folder else self.script.parent
        if not working.is_dir():
            raise GameError(f"option pygame.folder: there is no folder {working}.")
        command = [sys.executable, "-B", "-P", "-m", "breakplay.clients.pygame"]
        return Launch(
            command, working, options_text(given), table.timeout, bridge.ahead, not forks,
            data_variables=("BREAKPLAY_DATA",), environment=_ENVIRONMENT,
        )  # fmt: skip


def options_of(table: PygameAdapter) -> PygameOptions:
    for name in table.options.keys() & PygameOptions.model_fields.keys():
        raise GameError(f'the option "{name}" belongs in [game.options.pygame].')
    checked_options(_Tables, table.options)
    options = checked_options(PygameOptions, table.options.get("pygame", {}), "pygame")
    if options.keys == [] and not (options.actions or options.mouse):
        raise GameError("option pygame.keys: name at least one key, or give actions or mouse.")
    return options


def _script(file: Path) -> Path:
    if not file.is_file():
        hint = did_you_mean(file.name, (other.name for other in file.parent.glob("*.py")))
        raise GameError(f"there is no file {file}.{hint}")
    if not importlib.util.find_spec("pygame"):
        raise GameError(
            "pygame is not installed beside breakplay. Install breakplay in the game's own "
            "environment, or run: pip install pygame-ce"
        )
    return file.resolve()
