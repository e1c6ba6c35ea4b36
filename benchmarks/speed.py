"""What a hunt adds to the game's own cost, on Ice Hockey. It needs an idle machine."""

from __future__ import annotations

import argparse
import random
import statistics
import tempfile
import time
from pathlib import Path

import psutil

from breakplay import load_spec, run_hunt
from breakplay.exploits.hunt.outcome import Outcome, Progress
from breakplay.spec import Spec, spec_from_tables

_TASKS = Path(__file__).parent / "tasks"


def hopeless(task: str) -> Spec:
    """A task with a target that cannot be reached, so that the whole budget goes to the search."""
    spec = load_spec(_TASKS / f"{task}.toml")
    tables = spec.tables()
    tables["target"]["unwanted"] = f"({spec.target.unwanted}) and score >= 1000"
    return spec_from_tables(tables, spec.name, spec.folder)


def bare_speed(steps: int) -> float:
    """Steps a second of ALE alone: four frames a step, held inputs, a restore every 100 steps."""
    import ale_py

    ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)
    ale = ale_py.ALEInterface()
    ale.loadROM(str(ale_py.roms.get_rom_path("ice_hockey")))
    start, actions, rng = ale.cloneState(), ale.getMinimalActionSet(), random.Random(0)
    began = time.perf_counter()
    for step in range(steps):
        if step % 100 == 0:
            ale.restoreState(start)
        if step % 10 == 0:
            action = rng.choice(actions)
        for _ in range(4):
            ale.act(action)
    return steps / (time.perf_counter() - began)


def watched_hunt(
    spec: Spec, budget: int, workers: int, strategy: str = "default"
) -> tuple[Outcome, float, float]:
    """The outcome, its steps a second after start-up, and its processes' peak MiB."""
    me, peak, measured = psutil.Process(), 0, 0.0
    moments: list[Progress] = []

    def watch(progress: Progress) -> None:
        nonlocal peak, measured
        if progress.phase == "searching" and progress.runs >= 10:
            moments.append(progress)
            if progress.seconds > measured + 0.5:
                measured = progress.seconds
                family = (me, *me.children(recursive=True))
                peak = max(peak, sum(process.memory_info().rss for process in family))

    with tempfile.TemporaryDirectory() as out:
        outcome = run_hunt(
            spec, out=out, budget=budget, workers=workers, strategy=strategy, on_progress=watch
        )
    first, last = moments[0], moments[-1]
    return outcome, (last.steps - first.steps) / (last.seconds - first.seconds), peak / 2**20


def throughput(steps: int, rounds: int, strategies: list[str]) -> None:
    spec = hopeless("ice_hockey_1")
    for strategy in strategies:
        rows = []
        for _ in range(rounds):
            bare = bare_speed(steps)
            one = watched_hunt(spec, steps, 1, strategy)[1]
            two = watched_hunt(spec, 2 * steps, 2, strategy)[1]
            rows.append((bare, one / bare, two / one))
        bare, one, two = map(statistics.median, zip(*rows, strict=True))
        print(
            f"{strategy}: bare ALE {bare:,.0f} steps/s; one worker {one:.2f} of that; "
            f"two workers {two:.2f} times one",
            flush=True,
        )


def growth(task: str, steps: int) -> None:
    for budget in (steps, 10 * steps):
        outcome, speed, peak = watched_hunt(hopeless(task), budget, 2)
        print(
            f"{task}, {budget:,} steps: {speed:,.0f} steps/s; peak memory {peak:.0f} MiB; search "
            f"{outcome.search_seconds / outcome.steps * 1e6:.1f} us a step, "
            f"{outcome.search_seconds / outcome.last.seconds:.1%} of the hunt's time",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("what", choices=("throughput", "growth"))
    parser.add_argument("--steps", type=int, help="of a hunt; growth also runs ten times as many")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--strategies", nargs="+", default=["random", "default"])
    parser.add_argument("--task", default="ice_hockey_1", help="for growth")
    options = parser.parse_args()
    if options.what == "throughput":
        throughput(options.steps or 10_000, options.rounds, options.strategies)
    else:
        growth(options.task, options.steps or 30_000)


if __name__ == "__main__":
    main()
