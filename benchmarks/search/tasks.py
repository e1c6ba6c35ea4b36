"""The tasks, with their budgets and seeds."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from breakplay.spec import Spec, load_spec

_FOLDER = Path(__file__).parent.parent / "tasks"


@dataclass(frozen=True)
class Task:
    name: str
    budget: int
    seeds: int
    slow: bool
    held_out: bool
    """No rival is tuned on it, and `--quick` leaves it out."""

    def spec(self) -> Spec:
        return load_spec(_FOLDER / f"{self.name}.toml")


def _small(name: str, held_out: bool = False) -> Task:
    return Task(name, budget=300_000, seeds=10, slow=False, held_out=held_out)


def _slow(name: str, held_out: bool = False) -> Task:
    return Task(name, budget=100_000, seeds=5, slow=True, held_out=held_out)


TASKS = {
    task.name: task
    for task in (
        _small("route"),
        _small("combo"),
        _small("market"),
        _small("clip"),
        _small("vault"),
        _small("frozen_lake"),
        _slow("ice_hockey_1"),
        _slow("ice_hockey_2"),
        _slow("pong_1"),
        _slow("pong_2"),
        _small("tower", held_out=True),
        _small("lift", held_out=True),
        _small("rally", held_out=True),
        _slow("minigrid", held_out=True),
        _slow("boxing_5", held_out=True),
        _slow("boxing_10", held_out=True),
    )
}
