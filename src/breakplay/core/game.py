"""What breakplay needs from a game."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

if TYPE_CHECKING:
    from gymnasium import Space

State = Mapping[str, Any]
"""The values that a game reports, by name: numbers, text, or lists and dicts of them."""

OLD_GYM = (
    "That is the old Gym API, from before version 0.26. Install shimmy, and return "
    "shimmy.GymV21CompatibilityV0(env=your_env) from a function that [game] python names."
)


class Step(NamedTuple):
    """What one action led to. A plain tuple in this order serves as well."""

    state: State
    reward: float = 0.0
    done: bool = False


class Game(Protocol):
    """A game that can be played from a seed, one action at a time.

    These members are optional, and used where they exist:

    - `action_names`: a name for each action, in the shape of the action space.
    - `steps_per_second`: how many steps make a second of play.
    - `render()`: the screen now, as a height x width x 3 array of bytes.
    - `legal_actions()`: the actions enabled now, in a fixed order (Discrete spaces only).
    - `legal_values()`: for other spaces, a list with an item for each number of an action: the
      values that it may take now, or None for any.
    - `why_done()`: after a step that was `done`, `(terminated, truncated)`: whether the game is
      over, and whether a time limit cut it short. Without it, `done` means that it is over.
    - `save()` and `restore(saved)`: the whole state, random generator included, as a value that
      can be pickled. Play after `restore` must equal play after `save`.
    - `expect(actions)`: the next calls of `step` will have these actions, in order, so an engine
      may be sent many at once and `step` answered from its replies. The run may end before the
      last of them: `reset` and `restore` drop what is left. No `save` or `render` comes before
      the last. A crash or hang met while playing ahead is raised only by the `step` that it
      belongs to. It is not called in every run, and never if the game has legal actions or values.
    - `close()`: release what the game holds.
    """

    @property
    def action_space(self) -> Space[Any]:
        """Discrete, MultiDiscrete, MultiBinary, Box, or a Tuple or Dict of those."""

    def reset(self, seed: int) -> State:
        """Start a new run. All its noise comes from `seed`, and nothing from earlier runs."""

    def step(self, action: Any) -> tuple[State, float, bool]:
        """Play one action. Never called between a step that was `done` and a reset or restore."""


def as_reward(value: Any) -> float:
    """A number, or an array or list that holds one. Raises TypeError or ValueError."""
    try:
        return float(value.item() if isinstance(value, np.ndarray) else value)
    except TypeError:
        return float(np.asarray(value).item())


def offers(game: object, *methods: str) -> bool:
    """Whether the game has all of these optional methods."""
    return all(callable(getattr(game, name, None)) for name in methods)
