"""The tasks, with their budgets and seeds."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from breakplay.spec import Spec, load_spec

_FOLDER = Path(__file__).parent.parent / "tasks"


class Split(Enum):
    TUNING = "Tuning tasks"
    HELD_OUT = "Held-out tasks"
    """No rival is tuned on these."""
    UNSEEN = "Unseen tasks"
    """Nothing is tuned on these, the default included."""


@dataclass(frozen=True)
class Task:
    name: str
    split: Split
    slow: bool
    third_party: bool

    @property
    def budget(self) -> int:
        return 100_000 if self.slow else 300_000

    @property
    def seeds(self) -> int:
        return 5 if self.slow else 10

    def spec(self) -> Spec:
        return load_spec(_FOLDER / f"{self.name}.toml")


def _ours(split: Split, *names: str) -> list[Task]:
    return [Task(name, split, slow=False, third_party=False) for name in names]


def _slow(split: Split, *names: str) -> list[Task]:
    return [Task(name, split, slow=True, third_party=True) for name in names]


TASKS = {
    task.name: task
    for task in (
        *_ours(Split.TUNING, "route", "combo", "market", "clip", "vault"),
        Task("frozen_lake", Split.TUNING, slow=False, third_party=True),
        *_slow(Split.TUNING, "ice_hockey_1", "ice_hockey_2", "pong_1", "pong_2"),
        *_ours(Split.HELD_OUT, "tower", "lift", "rally"),
        *_slow(Split.HELD_OUT, "minigrid", "boxing_5", "boxing_10"),
        *_slow(Split.UNSEEN, "space_invaders", "qbert", "seaquest"),
        *_slow(Split.UNSEEN, "dist_shift", "door_key", "wall_gap"),
    )
}
SMALL_TUNING = [
    task.name for task in TASKS.values() if task.split is Split.TUNING and not task.slow
]
