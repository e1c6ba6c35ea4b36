"""The ghost bench's speed, and how its time and memory grow with a match's length.

`python -m benchmarks.ghosts` uses bot-played matches. `--quake FOLDER` adds a real one from
FOLDER/dm4_2on2, and `--grid` an 11 by 11 tuning on that and FOLDER/dm4_duel. All run on one core.
"""

from __future__ import annotations

import argparse
import statistics
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from breakplay import Match, load_match, run_arena, run_ghosts, tune_agent
from breakplay.ghosts.agents.adaptive import Adaptive
from breakplay.ghosts.bench.episodes import play_agent
from breakplay.ghosts.bench.scenario import prepare
from breakplay.ghosts.worlds.fights import Duel
from breakplay.ghosts.worlds.protocol import WorldOptions

_ROUNDS = 5


def cpu_seconds(*works: Callable[[], object]) -> list[float]:
    """For each, the median of a few rounds. They take turns, so a busy spell slows all alike."""
    spent: list[list[float]] = [[] for _ in works]
    for _ in range(_ROUNDS):
        for work, times in zip(works, spent, strict=True):
            start = time.process_time()
            work()
            times.append(time.process_time() - start)
    return [statistics.median(times) for times in spent]


def peak_megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def first_part(match: Match, seconds: float) -> Match:
    tracks = [
        replace(track, **{n: v[:rows] for n, v in vars(track).items() if isinstance(v, np.ndarray)})
        for track in match.tracks
        if (rows := int(np.searchsorted(track.time, seconds)))
    ]
    return replace(
        match,
        seconds=seconds,
        tracks=tuple(tracks),
        events=tuple(event for event in match.events if event.time < seconds),
        shells=tuple(shell for shell in match.shells if shell.end < seconds),
    )


def measure(label: str, folder: Path) -> None:
    match = load_match(folder)
    [scenario] = prepare([match], WorldOptions(True, Duel()))
    short, long = (
        lambda part=part: run_ghosts(part, runs=1, workers=1)
        for part in (first_part(match, match.seconds / 10), match)
    )
    spent = cpu_seconds(
        lambda: play_agent(scenario, Adaptive, 0),
        lambda: run_ghosts(folder, runs=1, workers=1),
        short,
        long,
    )
    run, whole, slower = match.seconds / spent[0], match.seconds / spent[1], spent[3] / spent[2]
    memory = peak_megabytes(short), peak_megabytes(long)
    print(
        f"| {label}, {len(match.players)} players, {match.seconds / 60:.0f} min | {run:,.0f} | "
        f"{whole:,.0f} | {slower:.1f} | {memory[1] / memory[0]:.1f} ({memory[1]:.0f} MB) |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quake", type=Path)
    parser.add_argument("--grid", action="store_true")
    options = parser.parse_args()
    if options.grid and not options.quake:
        parser.error("--grid needs --quake")
    print(
        "| match | a run, times real time | the whole call | time at 10 times the length | memory |"
    )
    print("|---|---|---|---|---|")
    with TemporaryDirectory() as folder:
        played = run_arena(folder, headless=True, time=600, kills=9999)
        measure("tanks, bot-played", played.matches[0].folder)
    if options.quake:
        measure("Quake", options.quake / "dm4_2on2")
    if options.grid:
        wall, cpu = time.perf_counter(), time.process_time()
        tuning = tune_agent([options.quake / "dm4_duel", options.quake / "dm4_2on2"], workers=1)
        print(
            f"\nA grid of {len(tuning.trials)} and its held-out test took "
            f"{time.perf_counter() - wall:.0f} s, and {time.process_time() - cpu:.0f} s of CPU."
        )


if __name__ == "__main__":
    main()
