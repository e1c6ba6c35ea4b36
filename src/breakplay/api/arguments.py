"""Checks of the arguments that several commands take."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from breakplay.errors import BreakplayError
from breakplay.workers.pool import MAX_WORKERS, OpenPool
from breakplay.workers.processes import ProcessPool


def listed(paths: str | Path | Sequence[str | Path]) -> Sequence[str | Path]:
    return [paths] if isinstance(paths, str | Path) else paths


def pools(cluster: str | None) -> OpenPool:
    if cluster is None:
        return ProcessPool
    from breakplay.workers.cluster.pool import ClusterPool
    from breakplay.workers.cluster.scheduler import check_address

    check_address(cluster)
    return partial(ClusterPool, cluster)


def check_limits(seed: int, budget: int, time: float | None, workers: int) -> None:
    check_range("seed", seed, 0, 2**63 - 1)
    check_range("budget", budget, 1, 2**62)
    check_range("workers", workers, 1, MAX_WORKERS)
    if time is not None and not time > 0:
        raise BreakplayError(f"time must be above 0 seconds, not {time!r}.")


def check_range(name: str, value: object, least: int, most: int) -> None:
    if not isinstance(value, int) or not least <= value <= most:
        span = f"from {least} to {most:,}" if most < 2**32 else f"of {least} or more"
        raise BreakplayError(f"{name} must be a whole number {span}, not {value!r}.")
