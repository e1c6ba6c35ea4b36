"""Search a game's inputs for what must not happen, and test bots against recorded players.

The names here and in `breakplay.testing` are the public interface. They load on first use, so
that worker processes and `--help` start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from breakplay.agents import Agent, Briefing, Order, View
    from breakplay.api import recheck_findings, replay_finding, run_hunt
    from breakplay.checks.full import check_spec
    from breakplay.checks.starter import init_spec
    from breakplay.errors import BreakplayError
    from breakplay.findings.accepted import accept_finding
    from breakplay.findings.files import load_finding
    from breakplay.game import Game, Step
    from breakplay.ghost_api import run_ghosts, tune_agent
    from breakplay.matches.loading import load_match
    from breakplay.matches.model import Match
    from breakplay.matches.recorder import Recorder
    from breakplay.report.viewer import write_viewer
    from breakplay.search import Problem, Result, Strategy, Trial
    from breakplay.server.arena import run_arena
    from breakplay.server.collector import run_collector
    from breakplay.server.remote import fetch_matches, list_matches, push_matches
    from breakplay.server.viewer import run_viewer
    from breakplay.spec import load_spec

__all__ = [
    "Agent",
    "BreakplayError",
    "Briefing",
    "Game",
    "Match",
    "Order",
    "Problem",
    "Recorder",
    "Result",
    "Step",
    "Strategy",
    "Trial",
    "View",
    "accept_finding",
    "check_spec",
    "fetch_matches",
    "init_spec",
    "list_matches",
    "load_finding",
    "load_match",
    "load_spec",
    "push_matches",
    "recheck_findings",
    "replay_finding",
    "run_arena",
    "run_collector",
    "run_ghosts",
    "run_hunt",
    "run_viewer",
    "tune_agent",
    "write_viewer",
]

_HOMES = {
    "agents": ("Agent", "Briefing", "Order", "View"),
    "api": ("recheck_findings", "replay_finding", "run_hunt"),
    "checks.full": ("check_spec",),
    "checks.starter": ("init_spec",),
    "errors": ("BreakplayError",),
    "findings.accepted": ("accept_finding",),
    "findings.files": ("load_finding",),
    "game": ("Game", "Step"),
    "ghost_api": ("run_ghosts", "tune_agent"),
    "matches.loading": ("load_match",),
    "matches.model": ("Match",),
    "matches.recorder": ("Recorder",),
    "report.viewer": ("write_viewer",),
    "search": ("Problem", "Result", "Strategy", "Trial"),
    "server.arena": ("run_arena",),
    "server.collector": ("run_collector",),
    "server.remote": ("fetch_matches", "list_matches", "push_matches"),
    "server.viewer": ("run_viewer",),
    "spec": ("load_spec",),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"breakplay.{module}"), name)
    raise AttributeError(f"module 'breakplay' has no attribute {name!r}")
