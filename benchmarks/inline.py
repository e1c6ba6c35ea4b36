"""A hunt in one process. It takes the same steps as on workers, and starts sooner."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from pathlib import Path

from breakplay.exploits.hunt.hunt import Hunt
from breakplay.exploits.hunt.options import HuntOptions
from breakplay.exploits.hunt.outcome import Outcome
from breakplay.exploits.search import Problem, Strategy
from breakplay.spec import Spec
from breakplay.workers.pool import InlinePool


def hunt_inline(
    spec: Spec, strategy: Callable[[Problem], Strategy], seed: int, budget: int
) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        plan = HuntOptions(
            spec, Path(folder), "", strategy, seed, budget, None, 1, 1, goes_as_far_as="proof"
        )
        outcome = Hunt(plan).run(InlinePool)
    if outcome.stopped == "interrupted":
        raise KeyboardInterrupt
    if outcome.error:
        raise RuntimeError(outcome.error)
    return outcome
