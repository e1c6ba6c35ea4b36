"""Recordings for tests, and ways to compare them."""

import dataclasses
import re

import numpy as np

from breakplay.ghosts.matches.recorder import Recorder
from tests.support import ROOT


def record_duel(folder, *, seed=7, names=("Ann", "Bob")):
    """Four seconds at 8 ticks a second, with every kind of entry. x is the tick."""
    ann, bob = names
    walls = [(0, 0, 40, 1)]
    options = {"game": "duel", "settings": {"map": "yard"}, "walls": walls}
    with Recorder(folder, host="test", seed=seed, rate=8, **options) as recorder:
        script = {
            0: [("join", ann), ("join", bob), ("spawn", ann), ("spawn", bob)],
            4: [("shot", ann, 1, 4, 2.5)],
            8: [("impact", 1, 8, 9.5), ("score", ann, bob)],
            12: [("spawn", bob), ("chat", bob, "zażółć")],
            16: [("leave", bob)],
            24: [("join", bob), ("spawn", bob)],
            31: [("won", ann)],
        }
        for tick in range(32):
            for call, *arguments in script.get(tick, ()):
                getattr(recorder, call)(*arguments)
            recorder.frame(ann, tick, 2, 10, 20, tick)
            if not 16 <= tick < 24:
                recorder.frame(bob, tick, 10, 180, 270)
            recorder.tick()
    return folder


def plain(value):
    """A match as nested lists, which can be compared. Its name is left out."""
    if dataclasses.is_dataclass(value):
        return {key: plain(item) for key, item in vars(value).items() if key != "name"}
    if isinstance(value, tuple):
        return [plain(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray) else value


def files(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    found = re.findall(r"^```(\w*)\n(.*?)^```$", text, re.DOTALL | re.MULTILINE)
    return [block for label, block in found if label == language]


def from_docs(page, function):
    [code] = [block for block in blocks(page, "python") if f"def {function}(" in block]
    names = {}
    exec(code, names)
    return names[function]
