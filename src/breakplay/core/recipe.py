"""The contract of a recipe: what the player does in a run. Its kinds are in `breakplay.recipes`."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from breakplay.core.controls import Controls
from breakplay.core.game import State
from breakplay.core.masks import Legal

WORST_SLIP = 3
"""Jitter is cut off at this many standard deviations."""


@dataclass(frozen=True)
class InputLimits:
    """What a person's hands can do, in steps. The default is a machine."""

    hold: int = 1
    burst: int = 1
    window: float = 0.0
    """At most `burst` inputs begin in any `window` steps."""
    jitter: float = 0.0
    """The standard deviation of the error in the time of each change."""
    reaction: int = 0
    """How long ago the values are that the player acts on."""

    @property
    def reach(self) -> int:
        """The most steps by which jitter moves a change."""
        return math.ceil(WORST_SLIP * self.jitter)

    @property
    def allow_anything(self) -> bool:
        return self.hold == 1 and self.window <= self.burst

    def next_change(self, made: list[int]) -> float:
        """The first step at which the input may change, given the steps of the changes so far."""
        crowded = made[-self.burst] + self.window - 1e-9 if len(made) >= self.burst else 0
        return max(made[-1] + self.hold, crowded)


class Screen(Protocol):
    """The game as a controller has it."""

    controls: Controls
    may_mask: bool
    watch: Mapping[str, str]
    """The spec's own names for values."""

    def legal(self) -> Legal | None:
        """What may be played now, or None for anything."""


class Controller(Protocol):
    """A recipe in the middle of one run."""

    memory: Any
    """What a saved state must hold for the run to go on."""

    @property
    def see(self) -> Callable[[State, float], None] | None:
        """Is given the values and the reward before each step. None for one that plays blind."""

    def actions(self) -> Iterable[Any]:
        """The rest of the run, one action a step. A list, if they are all known in advance."""

    def played(self, steps: int) -> Recipe | None:
        """A sequence of the first `steps` actions as played; or None, if they are the recipe's."""


class Recipe(Protocol):
    """Immutable, and cheap to pickle."""

    @property
    def steps(self) -> int:
        """The length of its longest run."""

    @property
    def watches(self) -> bool:
        """Whether it reacts to the game. If so, it is no simpler for being cut short."""

    @property
    def key(self) -> bytes:
        """Equal for recipes that play alike."""

    def start(self, screen: Screen, skipped: int = 0, memory: Any = None) -> Controller:
        """`skipped` steps were played before a saved state, which holds `memory`."""

    def prefix(self, steps: int) -> bytes | None:
        """Equal for recipes whose first `steps` are alike; or None, if it `watches`."""

    def lasting(self, steps: int) -> Recipe:
        """Cut short, or going on as it ends."""

    def fitted(self, limits: InputLimits) -> Recipe:
        """With each change of input put off until it can be made."""

    def shaken(self, limits: InputLimits, seed: int) -> Recipe:
        """With the timing errors of one run."""

    def complexity(self, controls: Controls) -> float:
        """How hard it is to follow. Shrinking lowers this."""

    def passes(self, controls: Controls, bold: bool = False, masked: bool = False) -> list[Pass]:
        """The ways to make it simpler. `bold` adds those for a recipe that needs no slack."""


Pass = Callable[[Any], Iterator[Recipe]]
"""Gives simpler forms of a recipe of its own kind."""
