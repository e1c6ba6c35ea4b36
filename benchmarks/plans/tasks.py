"""The tasks, with their budgets."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from breakplay.spec import Spec, load_spec


class Task(NamedTuple):
    name: str
    budget: int
    held_out: bool = False
    """No search may be tuned on it."""

    def spec(self, blind: bool = False) -> Spec:
        spec = load_spec(Path(__file__).parent / "tasks" / f"{self.name}.toml")
        return replace(spec, player=None) if blind else spec


_SMALL, _LARGE = 200_000, 500_000
TASKS = {
    task.name: task
    for task in (
        Task("parry", _SMALL),
        Task("trade", _SMALL),
        Task("crossing", _SMALL),
        Task("fetch", _SMALL),
        Task("turret", _SMALL),
        Task("rhythm", _SMALL),
        Task("cartpole", _SMALL),
        Task("lunar_lander", _LARGE),
        Task("flappy_bird", _LARGE),
        Task("pong", _LARGE),
        Task("breakout", _LARGE),
        Task("boxing", _LARGE),
        Task("elements", _SMALL, held_out=True),
        Task("keeper", _SMALL, held_out=True),
        Task("acrobot", _SMALL, held_out=True),
        Task("mountain_car", _SMALL, held_out=True),
        Task("analogue_car", _SMALL, held_out=True),
        Task("pendulum", _SMALL, held_out=True),
    )
}
