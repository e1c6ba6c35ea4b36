"""From a spec's [game] table to a running `Game`."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, cast

from breakplay.errors import BreakplayError, GameError, describe_exception, did_you_mean
from breakplay.game import Game
from breakplay.game.protocol import OLD_GYM
from breakplay.spec.variables import resolved, without_secrets

if TYPE_CHECKING:
    from breakplay.spec import Spec


def open_game(spec: Spec) -> Game:
    """Start the spec's game in this process. Raises `GameError` with the game's own reason."""
    where = f"{spec.name}, [game] {spec.game.kind}"
    try:
        return _open(spec)
    except BreakplayError as error:
        cause = str(error)
    except (Exception, SystemExit) as error:
        cause = f"the game did not start: {describe_exception(error)}"
    raise GameError(f"{where}: {without_secrets(cause, spec)}")


def _open(spec: Spec) -> Game:
    table = resolved(spec.game)
    if table.atari:
        from breakplay.adapters.atari import AtariGame

        return AtariGame(table.atari, table.options)
    if table.gymnasium:
        from breakplay.adapters.gym import GymGame, make_env

        _make_importable(spec.folder)
        return GymGame(make_env(table.gymnasium, table.options))
    if table.python:
        options = dict(table.options)
        seating = options.pop("pettingzoo", None)  # For the adapter, and not for the game.
        return as_game(
            load_callable(table.python, spec.folder)(**options), seating, spec.folder, table.masks
        )
    if table.command:
        from breakplay.adapters.bridge import BridgeGame, launch_of

        return BridgeGame(launch_of(table, spec.folder))
    if table.browser:
        from breakplay.adapters.browser import BrowserGame

        return BrowserGame(table.browser, table.options, spec.folder, table.timeout)
    from breakplay.games import open_bundled

    assert table.bundled
    return open_bundled(table.bundled, table.options, spec.folder, load_callable)


def as_game(made: Any, seating: Any = None, folder: Path = Path(), masks: bool = True) -> Game:
    """A `Game` for what a user's function returned. `seating` is the option `pettingzoo`."""
    import gymnasium

    from breakplay.adapters.gym import GymGame, require_seed

    if hasattr(made, "possible_agents") and callable(getattr(made, "action_space", None)):
        from breakplay.adapters.zoo import open_seat

        return open_seat(made, seating, lambda reference: load_callable(reference, folder), masks)
    if seating is not None:
        raise GameError("the option pettingzoo needs a PettingZoo environment.")
    if isinstance(made, gymnasium.Env):
        return GymGame(made)
    lacking = [name for name in ("action_space", "reset", "step") if not hasattr(made, name)]
    if lacking:
        raise GameError(
            f"expected a Game, or a Gymnasium or PettingZoo environment, but got {made!r:.60}, "
            f"which has no {' or '.join(lacking)}."
        )
    if any(kind.__module__ == "gym.core" for kind in type(made).__mro__):
        raise GameError(
            f"this is an environment of the gym package, not of Gymnasium. {OLD_GYM} For Gym "
            "0.26 itself, the wrapper is shimmy.GymV26CompatibilityV0."
        )
    require_seed(made)
    return cast(Game, made)


def load_callable(reference: str, folder: Path) -> Any:
    """The function or class that "file.py:name" or "module:name" refers to, seen from `folder`."""
    source, _, name = reference.rpartition(":")
    if not source or not name.isidentifier():
        raise BreakplayError(f'"{reference}" should be a file and a name in it: "my_file.py:make".')
    _make_importable(folder)
    is_file = source.endswith(".py")
    module = _load_file(folder, source) if is_file else importlib.import_module(source)
    found = getattr(module, name, None)
    if not callable(found):
        hint = did_you_mean(name, (key for key, value in vars(module).items() if callable(value)))
        raise BreakplayError(f'{source} has no function or class "{name}".{hint}')
    return found


def _make_importable(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))


def _load_file(folder: Path, source: str) -> ModuleType:
    path = Path(os.path.normpath(folder.resolve() / source))
    if not path.is_file():
        hint = did_you_mean(path.name, (file.name for file in path.parent.glob("*.py")))
        raise BreakplayError(f"there is no file {source}.{hint}")
    _make_importable(path.parent)
    name = path.stem
    # The file may share its name with a module that is loaded already, such as "random".
    while name in sys.modules:
        if getattr(sys.modules[name], "__file__", None) == str(path):
            return sys.modules[name]
        name += "_"
    found = importlib.util.spec_from_file_location(name, path)
    assert found and found.loader
    module = sys.modules[name] = importlib.util.module_from_spec(found)
    try:
        found.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module
