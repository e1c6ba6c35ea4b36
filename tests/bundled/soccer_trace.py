"""Does a seed play alike in a new process?"""

from __future__ import annotations

import hashlib
import os
import subprocess
import sys

from breakplay.bundled.soccer import Soccer
from breakplay.bundled.soccer.tactics import TACTICS
from tests.support import ROOT


def trace_hash(runs: int = 100) -> str:
    """A hash of every byte of the state after every step. The inputs need no generator."""
    digest = hashlib.sha256()
    for tactic in TACTICS:
        game = Soccer(tactic=tactic)
        for seed in range(runs):
            game.reset(seed)
            for step in range(120):
                done = game.step((seed + (step // (1 + seed % 7)) ** 2) % 12)[2]
                digest.update(game.save())
                if done:
                    break
    return digest.hexdigest()[:16]


def in_a_new_process(**environment: str) -> str:
    code = "from tests.bundled.soccer_trace import trace_hash; print(trace_hash())"
    command = [sys.executable, "-c", code]
    return subprocess.check_output(
        command, cwd=ROOT, env=os.environ | environment, text=True
    ).strip()
