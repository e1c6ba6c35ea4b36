"""A grid search for each rival's settings, on the small tuning tasks and on seeds of its own."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from benchmarks.search.measure import Entry, measure_all
from benchmarks.search.records import RESULTS
from benchmarks.search.tasks import SMALL_TUNING

_SEEDS, _BUDGET = range(100, 103), 150_000


def _grid(**choices: tuple[Any, ...]) -> list[dict[str, Any]]:
    return [dict(zip(choices, values, strict=True)) for values in product(*choices.values())]


GRIDS = {
    "paper": [
        *_grid(k=(1, 3), population=(8, 30), crossover=(0.2, 0.5), m_targ=(6,), co_targ=(6,)),
        *_grid(k=(1, 2), population=(15, 100), targeted_ratio=(0.0,)),
        {},
    ],
    "hypothesis": [
        *_grid(examples=(100, 1000), cover=(0.0, 0.25)),
        {"examples": 300, "runs": 3},
    ],
    "deap": [
        *_grid(population=(8, 24), replayed=(0.25, 1.0), patience=(30, 200)),
        {"population": 64, "replayed": 0.1},
    ],
}


def tune(rival: str, jobs: int) -> Iterator[dict[str, Any]]:
    """Each setting's score as it is measured. At the end they are saved, best first."""
    scores = []
    for settings in GRIDS[rival]:
        entries = [
            Entry(name, rival, seed, _BUDGET, settings) for name in SMALL_TUNING for seed in _SEEDS
        ]
        records = [record for _, record in measure_all(entries, jobs)]
        solved = [record.task for record in records if record.found_at_step is not None]
        score: dict[str, Any] = {
            "settings": settings,
            "steps": round(geometric_mean(record.cost for record in records)),
            "solved": {name: solved.count(name) for name in SMALL_TUNING},
        }
        scores.append(score)
        yield score
    scores.sort(key=lambda score: score["steps"])
    _path(rival).write_text("".join(f"{json.dumps(score)}\n" for score in scores))


def tuned(strategy: str) -> dict[str, Any]:
    """The best settings, or none for a strategy that has no grid."""
    if strategy not in GRIDS:
        return {}
    return json.loads(_path(strategy).read_text().splitlines()[0])["settings"]


def _path(rival: str) -> Path:
    return RESULTS / f"tuning-{rival}.jsonl"
