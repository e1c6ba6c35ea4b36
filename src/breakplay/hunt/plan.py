"""The checked arguments of a hunt."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from breakplay.findings.finding import Finding
from breakplay.findings.groups import Kind
from breakplay.search import Problem, Strategy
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
    """Whether to go on after a confirmation: to shrink, study and record the finding."""
