"""The ask and tell protocol. A strategy proposes sequences; it never touches a game."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from breakplay.game import Controls, Inputs

if TYPE_CHECKING:
    from breakplay.spec.model import SearchTable

Ending = Literal["hit", "known", "abandoned", "done", "limit", "crash", "hang"]
"""Why a run ended: `unwanted` held; it held, but by an exploit that has its finding; `abandon`
held; the game ended; the sequence did; or the game crashed or hung."""


class Fault(NamedTuple):
    """How a game crashed or hung."""

    kind: Literal["crash", "hang"]
    cause: str
    """An exception's type, a signal's name, "exit status 3", "out of memory" or "timeout"."""
    file: str = ""
    line: int = 0
    function: str = ""
    code: str = ""
    """The text of that line."""
    message: str = ""
    traceback: str = ""
    output: str = ""
    """The last of what the game printed in that run."""
    step: int = 0
    """From 1; or 0 for the reset."""
    seed: int = 0

    @property
    def where(self) -> str:
        return f"{self.file}, line {self.line}" if self.line else self.file

    @property
    def key(self) -> tuple[str, str, str, int]:
        """Faults with the same key are one finding."""
        return self.kind, self.cause, self.file, self.line

    def is_like(self, other: Fault) -> bool:
        """Whether it is the same fault, in a game whose lines may have moved."""
        if self.key == other.key and self.function == other.function:
            return True
        here, there = (self.function, self.code), (other.function, other.code)
        return self.key[:3] == other.key[:3] and bool(self.code) and here == there

    def is_near(self, other: Fault) -> bool:
        """Whether it may be the same fault, after a patch of the very line."""
        return self.key[:3] == other.key[:3] and self.function == other.function

    def __str__(self) -> str:
        said = f": {self.message}" if self.message else ""
        return f"{self.cause}{said}{f' ({self.where})' if self.where else ''}."


@dataclass(frozen=True)
class Problem:
    """All that a strategy may know before it starts."""

    controls: Controls
    steps: int
    """The longest sequence."""
    rate: float
    seed: int
    """The source of all of the strategy's own randomness."""
    settings: SearchTable
    has_near: bool = False
    starts: list[Inputs] = field(default_factory=list)
    """Sequences that the user wants the search to start from."""
    restores: bool = False
    """Whether a prefix shared with an earlier trial in the same world is skipped by a saved state.

    This holds only for a strategy that `observes`: for no other are the game's saves checked or
    used. If they fail the check, the strategy is made again, without `restores`, before any `ask`.
    """
    playable: Callable[[Inputs], Inputs] = lambda inputs: inputs
    """A sequence as the spec's [player] can play it. The hunt applies this to every trial."""


class Trial(NamedTuple):
    """A request for one run."""

    id: int
    inputs: Inputs
    world: int | None = None
    """Trials with the same world, a number from 0, get the same seed. None gets a new one."""


class Result(NamedTuple):
    """How one run went."""

    id: int
    ending: Ending
    near: NDArray[np.float64]
    """The spec's `near` after each step; NaN where there is none."""
    gap: NDArray[np.float64]
    """How far `unwanted` was from holding after each step."""
    values: NDArray[np.float32] | None = None
    """The numeric state after each step that was not skipped, if the strategy `observes`."""
    skipped: int = 0
    """Steps at the start that a saved state stood in for."""
    group: tuple[Any, ...] = ()
    """The `kinds` values at a hit."""
    final: Mapping[str, str | int] = {}
    """The state's text and whole numbers at a hit, wherever there are `values`."""
    fault: Fault | None = None
    """If the game crashed or hung. Then there are no `values`, and `near` and `gap` are NaN."""
    foreseen: bool = False
    """Whether the run was stopped just before a known `fault`, with all of its numbers."""
    played: Inputs | None = None
    """The rows really played, if they differ from those asked for, as in a game with masks."""
    rare: tuple[str, ...] = ()
    """Values that were reported only later in the run, if the spec has `sometimes`."""

    @property
    def hit(self) -> bool:
        return self.ending == "hit"

    @property
    def steps(self) -> int:
        return len(self.gap)


class Strategy(Protocol):
    """Made from a `Problem`. Results come in the order of asking, some after later asks.

    Optional members:

    - `observes = True` fills `Result.values` and lets the hunt skip prefixes by saved states.
    - `judged(inputs, confirmed, results)` is told how a candidate's confirmation went. The id of
      each of those results is negative, and serves as a world in which to play that run again.
    """

    def ask(self, count: int) -> list[Trial]:
        """At most `count` trials. None while no result is due ends the hunt."""

    def tell(self, result: Result) -> Inputs | None:
        """Take a result. Return a sequence to have it confirmed."""
