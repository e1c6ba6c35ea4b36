"""Real commands on the code paths of macOS and Windows, as far as Linux can take them."""

import json
import os
import sys

import pytest

from tests.ghosts.builders import ladder, write_csv
from tests.support import run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it imitates the others on Linux")

# Each is a sitecustomize module, which every process of a command runs as it starts.
_NOT_LINUX = """
from breakplay.adapters.bridge import streams
from breakplay.workers import supervisor
supervisor._LINUX = False
del os.sched_getaffinity
"""
PLATFORMS = {
    "linux": "",
    "macos": f"""
import os, multiprocessing.reduction
multiprocessing.reduction.ACKNOWLEDGE = True
{_NOT_LINUX}""",
    "windows": f"""
import os, signal, socket, random, threading, asyncio, logging, concurrent.futures.thread
del os.setsid, os.killpg, signal.SIGUSR2, signal.pthread_sigmask, socket.send_fds, socket.recv_fds
{_NOT_LINUX}
supervisor._WINDOWS, streams.SELECTS_PIPES = True, False
""",
}
GAME = """\
import ctypes, subprocess, sys, time
from gymnasium.spaces import Discrete

class Game:
    action_space = Discrete(2)

    def __init__(self, bug):
        self.bug = bug
        self.helper = subprocess.Popen(["sleep", "300"])

    def reset(self, seed):
        self.x = 0
        return {"x": 0}

    def step(self, action):
        self.x += int(action)
        if self.x == 1 and self.bug == "segfault":
            ctypes.string_at(0)
        if self.x == 1 and self.bug == "hang":
            time.sleep(300)
        return {"x": self.x}, 0.0, False
"""
SPEC = """\
[game]
python = "game.py:Game"
options = {{ bug = "{}" }}
timeout = 1
[target]
unwanted = "x > 2"
steps = 4
"""
FAULTS = """\
import json, sys
import numpy as np
from breakplay import load_spec
from breakplay.exploits.play.evaluator import Evaluator
from breakplay.exploits.play.host import GameHost
from breakplay.exploits.play.trial import trial_of
from breakplay.recipes import Sequence
from breakplay.workers.processes import ProcessPool

if __name__ == "__main__":
    trials = [trial_of(Sequence(np.full((2, 1), x)), 0) for x in (1.0, 0.0)]
    with ProcessPool(GameHost(load_spec(sys.argv[1])), 1) as pool:
        evaluator = Evaluator(pool)
        results = evaluator.run(evaluator.lane("search").play(trials))
    print(json.dumps([result.fault and result.fault._asdict() for result in results]))
"""
BOT = """\
import subprocess, time
from breakplay.ghosts.agents.adaptive import Plain

class Stuck(Plain):
    def act(self, view):
        subprocess.Popen(["sleep", "300"])
        time.sleep(300)
"""


@pytest.fixture(params=PLATFORMS)
def platform(request, tmp_path, monkeypatch):
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text(PLATFORMS[request.param])
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    (tmp_path / "game.py").write_text(GAME)
    return request.param


def test_a_hunt_confirms_its_target_and_leaves_no_process(platform, tmp_path):
    (tmp_path / "spec.toml").write_text(SPEC.format("none").replace("timeout = 1", ""))
    done = run("hunt", "spec.toml", "--json", "--workers", 1, cwd=tmp_path)
    assert (done.status, "Error" in done.err) == (0, False), done.err
    (finding,) = json.loads(done.out)["findings"]
    assert finding["hits"] == finding["runs"]
    assert done.leaves_no_process()


@pytest.mark.parametrize("platform", ["macos", "windows"], indirect=True)
@pytest.mark.parametrize(
    ("bug", "cause", "code"),
    [("segfault", "SIGSEGV", "ctypes.string_at(0)"), ("hang", "timeout", "time.sleep(300)")],
)
def test_a_fault_costs_one_run(platform, tmp_path, monkeypatch, bug, cause, code):
    (tmp_path / "spec.toml").write_text(SPEC.format(bug))
    (tmp_path / "faults.py").write_text(FAULTS)
    monkeypatch.setattr("tests.support.COMMAND", [sys.executable, "faults.py"])
    done = run("spec.toml", cwd=tmp_path)
    assert (done.status, done.err) == (0, "")
    fault, sound = json.loads(done.out)
    can_be_placed = (platform, bug) != ("windows", "hang")  # No signal asks for the stack there.
    assert (fault["cause"], fault["code"], fault["step"]) == (cause, code * can_be_placed, 1)
    assert sound is None
    assert done.leaves_no_process()


def test_a_ghost_run_catches_an_agent_that_hangs(platform, tmp_path):
    write_csv(ladder(60), tmp_path / "match")
    (tmp_path / "bot.py").write_text(BOT)
    flags = ["--agent", "bot.py:Stuck", "--timeout", 1, "--workers", 1]
    done = run("ghost", "match", *flags, cwd=tmp_path)
    assert (done.status, "it hung for over 1 s" in done.err) == (2, True), done.err
    assert done.leaves_no_process()
