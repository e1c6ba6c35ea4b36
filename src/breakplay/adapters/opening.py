"""From a spec's [game] table to a running `Game`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from breakplay.core.loading import load_callable
from breakplay.errors import BreakplayError, GameError, describe_exception
from breakplay.spec.variables import resolved, without_secrets

if TYPE_CHECKING:
    from breakplay.core import Game
    from breakplay.spec import Spec


def open_game(spec: Spec) -> Game:
    """Start the spec's game in this process. Raises `GameError` with the game's own reason."""
    where = f"{spec.name}, [game] {spec.game.kind}"
    try:
        return resolved(spec.game).open(spec.folder)
    except BreakplayError as error:
        cause = str(error)
    except (Exception, SystemExit) as error:
        cause = f"the game did not start: {describe_exception(error)}"
    raise GameError(f"{where}: {without_secrets(cause, spec)}")


def as_game(made: Any, seating: Any = None, folder: Path = Path(), masks: bool = True) -> Game:
    """A `Game` for what a user's function returned. `seating` is the option `pettingzoo`."""
    import gymnasium

    from breakplay.adapters.gym import GymGame, require_seed
    from breakplay.core.game import OLD_GYM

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
    return cast("Game", made)
