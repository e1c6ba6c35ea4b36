"""Search a game's inputs for what must not happen, and prove how often it works.

The names here and in `breakplay.testing` are the public interface. They load on first use, so
that worker processes and `--help` start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from breakplay.api import replay_finding, run_hunt
    from breakplay.errors import BreakplayError
    from breakplay.findings.files import load_finding
    from breakplay.game import Game, Step
    from breakplay.search import Problem, Result, Strategy, Trial
    from breakplay.spec import load_spec

__all__ = [
    "BreakplayError",
    "Game",
    "Problem",
    "Result",
    "Step",
    "Strategy",
    "Trial",
    "load_finding",
    "load_spec",
    "replay_finding",
    "run_hunt",
]

_HOMES = {
    "api": ("replay_finding", "run_hunt"),
    "errors": ("BreakplayError",),
    "findings.files": ("load_finding",),
    "game": ("Game", "Step"),
    "search": ("Problem", "Result", "Strategy", "Trial"),
    "spec": ("load_spec",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"breakplay.{module}"), name)
    raise AttributeError(f"module 'breakplay' has no attribute {name!r}")
