from .api.explore import run_exploration as run_exploration
from .api.ghost import run_ghosts as run_ghosts
from .api.hunt import run_hunt as run_hunt
from .api.recheck import recheck_findings as recheck_findings
from .api.replay import replay_finding as replay_finding
from .api.tune import tune_agent as tune_agent
from .core import Game as Game, Step as Step
from .core.result import Result as Result
from .errors import BreakplayError as BreakplayError
from .exploits.checks.full import check_spec as check_spec
from .exploits.checks.starter import init_spec as init_spec
from .exploits.findings.accepted import accept_finding as accept_finding
from .exploits.findings.files import load_finding as load_finding
from .exploits.play.trial import Trial as Trial
from .exploits.search import Problem as Problem, Strategy as Strategy
from .ghosts.agents import Agent as Agent, Briefing as Briefing, Order as Order, View as View
from .ghosts.matches.loading import load_match as load_match
from .ghosts.matches.model import Match as Match
from .ghosts.matches.recorder import Recorder as Recorder
from .report.viewer import write_viewer as write_viewer
from .server.arena import run_arena as run_arena
from .server.collector import run_collector as run_collector
from .server.remote import (
    fetch_matches as fetch_matches,
    list_matches as list_matches,
    push_matches as push_matches,
)
from .server.viewer import run_viewer as run_viewer
from .spec import load_spec as load_spec
