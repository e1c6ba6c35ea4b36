"""Game steps to the coverage that plain Go-Explore has at the budget, on third-party levels.

Plain Go-Explore picks a cell by 1 / visits, returns to it, and plays 40 steps of held inputs. It
has the same cells, the same saved states and the same game as `explore`. Random play has runs of
400 steps from a reset.
"""

from __future__ import annotations

import argparse
import json
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np

from breakplay.exploits.explore.choosing import choose_grid
from breakplay.exploits.explore.exploring import Explorer
from breakplay.exploits.explore.grid import Key
from breakplay.exploits.explore.trail import TrailReader
from breakplay.exploits.hunt.options import HuntOptions
from breakplay.exploits.play import Evaluator, GameHost, look, trial_of
from breakplay.exploits.play.trial import Start
from breakplay.exploits.search import DefaultSearch
from breakplay.recipes import Sequence
from breakplay.spec import Spec, load_spec
from breakplay.workers.pool import InlinePool

HERE = Path(__file__).parent
RESULTS = HERE / "results/coverage.jsonl"
"""Each run's cells at each hundredth of its budget."""
LEVELS = {
    "montezuma": (HERE.parent / "examples/montezuma.toml", 100_000),
    "pitfall": (HERE / "levels/pitfall.toml", 100_000),
    "adventure": (HERE / "levels/adventure.toml", 100_000),
    "hero": (HERE / "levels/hero.toml", 100_000),
    "freedoom": (HERE / "levels/freedoom.toml", 100_000),
    "multi_room": (HERE / "levels/multi_room.toml", 10_000),
    "key_corridor": (HERE / "levels/key_corridor.toml", 30_000),
}
"""Each with its budget."""
_BURST, _MEAN_HOLD, _RANDOM_RUN = 40, 5, 400

Curve = list[tuple[int, Key]]
"""Each cell, with the steps that had been spent when it was found."""


def explore(spec: Spec, budget: int, seed: int) -> Curve:
    with tempfile.TemporaryDirectory() as folder:
        options = HuntOptions(
            spec,
            Path(folder),
            "default",
            DefaultSearch,
            seed,
            budget,
            findings=1000,
            goes_as_far_as="shrinking",
        )
        level = Explorer(options).run(InlinePool).map
    assert level
    cells = zip(level.cells.found_at, level.cells.stage, *level.cells.place, strict=True)
    return [(at, Key(tuple(place), tuple(level.stages[stage]), 0)) for at, stage, *place in cells]


def go_explore(spec: Spec, budget: int, seed: int) -> Curve:
    return _baseline(spec, budget, seed, returns=True)


def random_play(spec: Spec, budget: int, seed: int) -> Curve:
    return _baseline(spec, budget, seed, returns=False)


def _baseline(spec: Spec, budget: int, seed: int, returns: bool) -> Curve:
    with InlinePool(GameHost(spec), 1) as pool:
        evaluator = Evaluator(pool)
        return evaluator.run(_play(spec, evaluator, budget, np.random.default_rng(seed), returns))


async def _play(
    spec: Spec, evaluator: Evaluator, budget: int, rng: np.random.Generator, returns: bool
) -> Curve:
    lane = evaluator.lane("search")
    game = await look(lane)
    read = TrailReader(spec, await choose_grid(spec, game, lane, 0))
    nothing = np.zeros((0, game.controls.width))
    numbers: dict[Key | None, int] = {None: 0}
    ways, visits, curve = [(nothing, None)], [1.0], []  # The inputs from the reset, and the save.
    while evaluator.steps < budget:
        weights = 1 / np.array(visits)
        picked = int(rng.choice(len(ways), p=weights / weights.sum())) if returns else 0
        way, save = ways[picked]
        visits[picked] += 1
        holds = np.cumsum(rng.random(_BURST if returns else _RANDOM_RUN) < 1 / _MEAN_HOLD)
        rows = np.concatenate((way, game.controls.sample(rng, holds[-1] + 1)[holds]))
        start = save and Start(save._replace(step=0), b"", b"")
        recipe, every = Sequence(rows[len(way) if save else 0 :]), int(game.saves and returns)
        trial = trial_of(
            recipe, spec.game.seed, layout=read.grid.layout, start=start, save_every=every
        )
        (result,) = await lane.play([trial])
        trail = read(result, 0 if save else len(way))
        for key, index, _ in trail.stays():
            is_alive = index < trail.steps - trail.is_over
            reached = (
                rows[: len(way) + index + 1],
                result.saves[index] if every and is_alive else None,
            )
            if key not in numbers:
                curve.append((evaluator.steps, key))
                numbers[key] = len(ways)
                ways.append(reached)
                visits.append(1.0 if is_alive else np.inf)
            elif is_alive and visits[number := numbers[key]] == np.inf:
                ways[number], visits[number] = reached, 1.0
            elif is_alive:
                visits[number] += 1
                if len(reached[0]) < len(ways[number][0]):
                    ways[number] = reached
    return curve


SEARCHES = {"explore": explore, "go-explore": go_explore, "random": random_play}


def run(level: str, search: str, seed: int, budget: int | None = None) -> Curve:
    file, usual = LEVELS[level]
    return SEARCHES[search](load_spec(file).for_exploring(), budget or usual, seed)


def measure(level: str, search: str, seed: int) -> dict[str, Any]:
    curve, budget = run(level, search, seed), LEVELS[level][1]
    cells = [sum(at <= budget * n / 100 for at, _ in curve) for n in range(1, 100)]
    return {"level": level, "search": search, "seed": seed, "cells": [*cells, len(curve)]}


def table(rows: list[dict[str, Any]]) -> Iterator[str]:
    """Against the steps in which Go-Explore came to its coverage, which may be under the budget."""
    yield "| level | budget | random play | plain Go-Explore | explore | share of the steps |"
    yield "|---|--:|--:|--:|--:|--:|"
    shares = []
    for level, (_, budget) in LEVELS.items():
        own = {
            n: [r["cells"] for r in rows if (r["level"], r["search"]) == (level, n)]
            for n in SEARCHES
        }
        if all(own.values()):
            curves = {name: np.median(runs, axis=0) for name, runs in own.items()}
            ours, theirs = (
                1 + np.searchsorted(curves[name], curves["go-explore"][-1])
                for name in ("explore", "go-explore")
            )
            shares.append(ours / theirs)
            share = "over " * int(ours > 100) + f"{shares[-1]:.2f}"
            counts = " | ".join(f"{curves[name][-1]:,.0f}" for name in reversed(SEARCHES))
            yield f"| {level} | {budget:,} | {counts} | {share} |"
    if shares:
        yield f"Geometric mean: {geometric_mean(shares):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--levels", nargs="*", default=list(LEVELS), help="none: only the table")
    parser.add_argument("--searches", nargs="+", default=list(SEARCHES))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    jobs = list(product(arguments.levels, arguments.searches, range(arguments.seeds)))
    with ProcessPoolExecutor(arguments.workers) as pool:
        for row in pool.map(measure, *zip(*jobs, strict=True)) if jobs else ():
            rows = {(r["level"], r["search"], r["seed"]): r for r in (*_stored(), row)}
            RESULTS.write_text(
                "".join(f"{json.dumps(rows[key], separators=(',', ':'))}\n" for key in sorted(rows))
            )
    print(*table(_stored()), sep="\n")


def _stored() -> list[dict[str, Any]]:
    return [*map(json.loads, RESULTS.read_text().splitlines())] if RESULTS.exists() else []


if __name__ == "__main__":
    main()
