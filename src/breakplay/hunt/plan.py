"""The checked arguments of a hunt."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from breakplay.findings.finding import Finding
from breakplay.findings.groups import Kind
from breakplay.play.sources import Checksums
from breakplay.search import Problem, Strategy
from breakplay.search.protocol import Fault
from breakplay.spec import Spec


@dataclass(frozen=True)
class Plan:
    spec: Spec
    folder: Path
    strategy_name: str
    strategy: Callable[[Problem], Strategy]
    seed: int
    budget: int
    seconds: float | None
    findings: int
    workers: int
    starts: Sequence[Any] = ()
    known: Sequence[Finding] = ()
    """Exploits that are not to be found again."""
    only: Kind | None = None
    """The one group of `kinds` that counts."""
    illustrated: bool = True
    """Whether to do more than search and confirm: check the game, and shrink and show findings."""
    quarry: Literal["any", "target first", "target"] | Fault = "target first"
    """What counts toward `findings`. With "target first", faults are reported without counting."""
    journal: Path | None = None
    """The file of answers to go on from, and to write."""
    epoch: tuple[int, int] = (256 << 20, 1_000_000)
    """An epoch ends once its `Journal.weight` and its steps are both above these."""
    notes: Sequence[str] = ()
    """For the user."""
    cap: int | None = None
    """The most steps in all, with shrinking and the report."""
    check_game: Callable[[Checksums], list[Finding]] | None = None
    """Is given the game's checksums before the journal is read. Returns findings to start from."""

    is_unchecked: bool = False
    """Whether the journal is from a game that cannot be compared with today's."""

    @property
    def longest(self) -> int:
        """The longest run. A longer one would take too much of the budget to be proved."""
        affordable = max(self.budget // 25, min(100, self.budget // 4), 1)
        return min(self.spec.target.steps, affordable)

    def finding_file(self, number: int) -> Path:
        return self.folder / f"finding-{number}.json"
