"""The figures that depend on the machine. Run them while it is otherwise idle."""

from __future__ import annotations

import os
import tempfile
import time
from collections.abc import Iterator
from statistics import median

import numpy as np

import breakplay
from benchmarks.soccer.tables import Row, keep, show
from breakplay.bundled.soccer import Soccer
from breakplay.bundled.soccer.tactics import TACTICS
from breakplay.core import Controls
from breakplay.exploits.search import STRATEGIES
from breakplay.recipes.holds import held_inputs
from tests.exploits.quality.inline import hunt_inline
from tests.exploits.quality.soccer import example

STEPS, ROUNDS = 100_000, 3
_HUNTS = (("random", "soccer"), ("paper", "soccer_paper"), ("default", "soccer"))


def bare_speed(steps: int = STEPS) -> float:
    """Steps in a second of CPU time, with resets and the state dict, on random held inputs."""
    game = Soccer()
    controls, rng = Controls(game.action_space), np.random.default_rng(0)
    sequences = [controls.actions(held_inputs(controls, rng, 90)) for _ in range(200)]
    played, seed, began = 0, 0, time.process_time()
    while played < steps:
        seed += 1
        game.reset(seed)
        for action in sequences[seed % len(sequences)]:
            played += 1
            state, _, done = game.step(action)
            if done or not state["possession"]:
                break
    return played / (time.process_time() - began)


def speed() -> None:
    """A bare loop and each strategy's hunt in turn, in one process, by CPU time."""
    speeds: dict[str, list[float]] = {"bare loop": []}
    for seed in range(ROUNDS):
        speeds["bare loop"].append(bare_speed())
        for strategy, name in _HUNTS:
            began = time.process_time()
            outcome = hunt_inline(example(name), STRATEGIES[strategy], seed, STEPS)
            speeds.setdefault(strategy, []).append(outcome.steps / (time.process_time() - began))
    _compare("speed", {name: median(values) for name, values in speeds.items()})


def workers() -> None:
    """Each strategy's hunt on two workers for 10 s, by the wall clock, less its start-up."""
    speeds = {"bare loop": bare_speed(3 * STEPS)}
    for strategy, name in _HUNTS:
        outcome = _hunt(name, None, strategy=strategy, time=10, findings=1000)
        searching = [moment for moment in outcome.history if moment.phase == "searching"]
        first, last = searching[0], searching[-1]
        speeds[strategy] = (last.steps - first.steps) / (last.seconds - first.seconds)
    _compare("workers", speeds)


def minute(*tactics: str) -> None:
    """The default on two workers against these tactics, or all: seeds 0 to 2, a minute each."""
    rows = []
    for tactic in tactics or TACTICS:
        rows += keep(f"minute-{tactic}", _timed(tactic))
    show(list(rows[0]), *(list(row.values()) for row in rows))


def _timed(tactic: str) -> Iterator[Row]:
    for seed in range(3):
        began, load = time.perf_counter(), os.getloadavg()[0]
        outcome = _hunt("soccer", tactic, seed=seed, time=60)
        yield {
            "tactic": tactic,
            "seed": seed,
            "confirmed": bool(outcome.findings),
            "seconds": round(time.perf_counter() - began, 1),
            "steps": outcome.steps,
            "load before": round(load, 1),
        }


def _hunt(name: str, tactic: str | None, **flags: object) -> breakplay.Outcome:
    Soccer()  # Compiled here, so that no worker has to.
    with tempfile.TemporaryDirectory() as folder:
        return breakplay.run_hunt(example(name, tactic), out=folder, workers=2, **flags)


def _compare(name: str, speeds: dict[str, float]) -> None:
    keep(name, [{key: round(value) for key, value in speeds.items()}])
    bare = speeds["bare loop"]
    rows = ([key, f"{value:,.0f}", f"{value / bare:.0%}"] for key, value in speeds.items())
    show(["", "steps a second", "of the bare loop"], *rows)
