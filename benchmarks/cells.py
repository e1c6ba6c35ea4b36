"""An exploration's time and memory for each step, as its map grows from 10,000 to 100,000 cells."""

from __future__ import annotations

import argparse
import time
from itertools import pairwise
from pathlib import Path
from typing import Any

import psutil
from gymnasium.spaces import Discrete

import breakplay
from breakplay.spec import spec_from_tables

_MARKS = (10_000, 20_000, 40_000, 60_000, 80_000, 100_000)


class Field:
    """400 by 400 tiles, with a rock on one in eight."""

    action_space = Discrete(4)

    def reset(self, seed: int) -> dict[str, int]:
        self.at = 200, 200
        return {"x": 200, "y": 200}

    def step(self, action: int) -> tuple[dict[str, int], float, bool]:
        x, y = self.at[0] + (1, -1, 0, 0)[action], self.at[1] + (0, 0, 1, -1)[action]
        if 0 <= x < 400 and 0 <= y < 400 and hash((x, y)) % 8:
            self.at = x, y
        return {"x": self.at[0], "y": self.at[1]}, 0.0, False

    def save(self) -> tuple[int, int]:
        return self.at

    def restore(self, at: tuple[int, int]) -> None:
        self.at = at


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a new folder, for the map")
    parser.add_argument("--budget", type=int, default=900_000)
    arguments = parser.parse_args()
    game = {"python": "cells.py:Field", "seed": 0}
    spec = spec_from_tables(
        {"game": game, "map": {"position": ["x", "y"], "cell": 1}}, "field", Path(__file__).parent
    )
    moments: list[tuple[int, int, float, int]] = []

    def note(now: Any) -> None:
        if len(moments) < len(_MARKS) and (now.cells or 0) >= _MARKS[len(moments)]:
            moments.append(
                (now.cells, now.steps, time.process_time(), psutil.Process().memory_info().rss)
            )

    breakplay.run_exploration(
        spec, out=arguments.out, budget=arguments.budget, workers=1, on_progress=note
    )
    print(
        "| cells | CPU for a step, µs | new memory for a step, bytes | for a cell |",
        "|---|--:|--:|--:|",
        sep="\n",
    )
    for before, after in pairwise(moments):
        cells, steps, seconds, memory = (b - a for a, b in zip(before, after, strict=True))
        figures = 1e6 * seconds / steps, memory / steps, memory / cells
        print(f"| {before[0]:,} to {after[0]:,} |", *(f"{figure:,.0f} |" for figure in figures))


if __name__ == "__main__":
    main()
