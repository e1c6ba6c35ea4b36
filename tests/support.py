"""Specs, hunts and the command line, for tests."""

import json
import os
import signal
import subprocess
import sys
import time
from inspect import getfile
from pathlib import Path

import numpy as np
import psutil
from hypothesis import HealthCheck, settings

from breakplay.exploits.hunt.hunt import Hunt
from breakplay.exploits.hunt.options import HuntOptions
from breakplay.exploits.play.evaluator import Evaluator
from breakplay.exploits.play.trial import trial_of
from breakplay.exploits.search import STRATEGIES
from breakplay.recipes import Sequence
from breakplay.spec import spec_from_tables
from breakplay.workers.pool import InlinePool
from tests import games

ROOT = Path(__file__).resolve().parents[1]
COMMAND = [sys.executable, "-m", "breakplay"]
PATIENCE = 240
"""Seconds after which a test counts as stuck."""

quick = settings(
    max_examples=200,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)


def tables_for(
    game="Lock", options=None, *, watch=None, search=None, player=None, timeout=60, **target
):
    source = f"{games.FILE}:{game}" if isinstance(game, str) else f"{getfile(game)}:{game.__name__}"
    return {
        "game": {"python": source, "options": options or {}, "timeout": timeout},
        "watch": watch or {},
        "target": {"unwanted": "score >= 1", "steps": 8, **target},
        "player": player or {},
        "search": search or {},
    }


def spec_for(*arguments, **keys):
    """A spec for a game class, or the name of one in tests/games.py. Other keys go to [target]."""
    return spec_from_tables(tables_for(*arguments, **keys), "test.toml", ROOT)


def spec_file(folder, *arguments, **keys):
    return write_spec(folder / "test.toml", tables_for(*arguments, **keys))


def write_spec(path, tables):
    def toml(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key} = {toml(item)}" for key, item in value.items()) + "}"
        return json.dumps(value)

    path.write_text("".join(f"{name} = {toml(table)}\n" for name, table in tables.items()))
    return path


def hunt_here(spec, folder, strategy="random", *, seed=0, budget=20_000, findings=1, start=()):
    """A hunt in this process, which spares a test the start of a worker. It writes no report."""
    make = STRATEGIES[strategy] if isinstance(strategy, str) else strategy
    plan = HuntOptions(spec, folder, "test", make, seed, budget, None, findings, 1, start)
    return Hunt(plan).run(InlinePool)


def pressing(*actions, seed=0, **observe):
    """A trial for a game with a Discrete action space."""
    return trial_of(Sequence(np.array(actions, dtype=float)[:, None]), seed, **observe)


def play_on(pool, *trials):
    """Their results, as a hunt gets them: a crash or a hang is a result too."""
    evaluator = Evaluator(pool)
    return evaluator.run(evaluator.lane("search").play(trials))


class Command:
    """The command line in a process of its own."""

    def __init__(self, *arguments, cwd):
        self._cwd = Path(cwd).resolve()
        self.process = subprocess.Popen(
            [*COMMAND, *map(str, arguments)],
            cwd=cwd,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def finish(self):
        try:
            self.out, self.err = self.process.communicate(timeout=PATIENCE)
        finally:
            self.process.kill()
        self.status = self.process.returncode
        return self

    def press_ctrl_c(self):
        os.killpg(self.process.pid, signal.SIGINT)

    def leaves_no_process(self):
        """Its descendants are known by their working folder, which is the test's own."""

        def left():
            return [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(self._cwd)]

        return eventually(lambda: not left(), seconds=30)


def run(*arguments, cwd):
    return Command(*arguments, cwd=cwd).finish()


def eventually(holds, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True
