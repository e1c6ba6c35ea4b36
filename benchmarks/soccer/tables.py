"""The study's result files and tables."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[2]
RESULTS = Path(__file__).parent / "results"

Row = dict[str, Any]


def keep(name: str, rows: Iterable[Row]) -> list[Row]:
    """Write rows to results/NAME.jsonl as they come."""
    RESULTS.mkdir(exist_ok=True)
    kept = []
    with (RESULTS / f"{name}.jsonl").open("w", encoding="utf-8") as file:
        for row in rows:
            print(json.dumps(row), file=file, flush=True)
            kept.append(row)
    return kept


def kept(name: str) -> list[Row]:
    lines = (RESULTS / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def show(*rows: Sequence[Any]) -> None:
    """Print a Markdown table. The first row is its head."""
    for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]):
        print("| " + " | ".join(map(str, row)) + " |")
