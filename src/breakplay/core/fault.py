"""A crash or a hang of users' code."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from breakplay.errors import GameError

OUT_OF_MEMORY = "out of memory"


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


class GameFault(GameError):
    """A run crashed or hung. If it is `intact`, the game's next reset leaves no trace of that."""

    def __init__(self, fault: Fault, intact: bool = False, partial: Any = None) -> None:
        super().__init__()
        self.fault, self.intact = fault, intact
        self.partial = partial
        """The run as far as it came, if its process lived to tell."""

    def __reduce__(self) -> tuple[Any, ...]:
        return GameFault, (self.fault, self.intact, self.partial)

    def __str__(self) -> str:
        fault, hung = self.fault, self.fault.kind == "hang"
        return (
            f"The game {'hung' if hung else 'failed'} in a run with seed {fault.seed}: {fault}"
            f"{' If it is only slow, raise [game] timeout.' * hung}{last_words(fault.output)}"
        )


def last_words(output: str) -> str:
    lines = "".join(f"\n  {line[:200]}" for line in output.splitlines()[-5:])
    return lines and f" Its last output:{lines}"
