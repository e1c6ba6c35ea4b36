"""The checked arguments of a hunt."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from breakplay.findings.finding import Finding
from breakplay.findings.groups import Kind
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

    def finding_file(self, number: int) -> Path:
        return self.folder / f"finding-{number}.json"
