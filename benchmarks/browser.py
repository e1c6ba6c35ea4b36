"""Whole sequences per call to a browser game, beside a call per frame. Needs Chromium.

    python -m benchmarks.browser [SPEC]

Both sides play the same inputs on the same page and clock, read the same values after every
frame, and pay for their resets. CPU time is that of Python, Playwright and Chromium together.
"""

from __future__ import annotations

import argparse
import contextlib
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from breakplay import load_spec
from breakplay.adapters.browser import BrowserGame
from breakplay.core import Controls
from breakplay.recipes.holds import held_inputs

_EXAMPLE = Path(__file__).parents[1] / "examples" / "browser" / "vault.toml"
_FRAMES, _FRAMES_A_STEP = 600, 4
_SETTINGS = {"load and paint": ("restart", "paint"), "as in the spec": ()}
"""The options that each row leaves out."""


def clocks() -> np.ndarray:
    cpu = 0.0
    for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            cpu += sum(process.cpu_times()[:4])
    return np.array([time.perf_counter(), cpu])


def play(game: BrowserGame, seed: int, actions: Sequence[Any], whole: bool) -> list[Any]:
    outcomes = [(game.reset(seed), 0.0, False)]
    if whole:
        game.expect(list(actions))
    for action in actions:
        if not whole:
            game.expect([action])  # Or it would paint where the other side need not.
        outcomes.append(game.step(action))
        if outcomes[-1][2]:
            break
    return outcomes


def compare(game: BrowserGame, runs: int) -> str:
    controls, rng = Controls(game.action_space), np.random.default_rng(0)
    spent, frames = {True: np.zeros(2), False: np.zeros(2)}, 0
    for seed in range(3):  # Chromium is busy with itself at first.
        play(game, seed, controls.actions(held_inputs(controls, rng, _FRAMES)), whole=True)
    for seed in range(runs):
        steps = held_inputs(controls, rng, _FRAMES // _FRAMES_A_STEP)
        actions, outcomes = controls.actions(steps.repeat(_FRAMES_A_STEP, axis=0)), []
        for whole in spent:
            before = clocks()
            outcomes.append(play(game, seed, actions, whole))
            spent[whole] += clocks() - before
        if outcomes[0] != outcomes[1]:
            raise SystemExit(f"The two sides played different games on seed {seed}.")
        frames += len(outcomes[0]) - 1
    fast, slow = frames / spent[True], frames / spent[False]
    cells = (f"{a:,.0f} | {b:,.0f} | {a / b:.1f}" for a, b in zip(fast, slow, strict=True))
    return " | ".join(cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec", nargs="?", type=Path, default=_EXAMPLE)
    parser.add_argument("--runs", type=int, default=8)
    arguments = parser.parse_args()
    spec = load_spec(arguments.spec)
    print("| frames a second | whole | per frame | ratio | CPU: whole | per frame | ratio |")
    for name, without in _SETTINGS.items():
        options = {key: value for key, value in spec.game.options.items() if key not in without}
        game = BrowserGame(spec.game.browser, options | {"frames": 1}, spec.folder, timeout=60)
        with contextlib.closing(game):
            print(f"| {name} | {compare(game, arguments.runs)} |", flush=True)


if __name__ == "__main__":
    main()
