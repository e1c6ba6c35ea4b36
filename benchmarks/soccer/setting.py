"""What the parts of the study share: specs, plain replay and result files."""

from __future__ import annotations

import json
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from breakplay.bundled.soccer import Soccer
from breakplay.spec import Spec, spec_from_tables

ROOT = Path(__file__).parents[2]
RESULTS = Path(__file__).parent / "results"

Row = dict[str, Any]


def example(name: str, tactic: str | None = None, **search: Any) -> Spec:
    """A spec from examples/, with another tactic or other [search] keys."""
    path = ROOT / "examples" / f"{name}.toml"
    tables = tomllib.loads(path.read_text(encoding="utf-8"))
    if tactic:
        tables["game"]["options"]["tactic"] = tactic
    tables["search"] = tables.get("search", {}) | search
    return spec_from_tables(tables, path.name, path.parent)


def play(game: Soccer, seed: int, actions: Iterable[Any]) -> Iterator[tuple[Any, float]]:
    """Each state and reward, until the play ends or the ball is lost."""
    game.reset(seed)
    for action in actions:
        state, reward, done = game.step(action)
        yield state, reward
        if done or not state["possession"]:
            return


def scores(game: Soccer, seed: int, actions: Iterable[Any]) -> bool:
    return any(reward > 0 for _, reward in play(game, seed, actions))


def goals(game: Soccer, actions: Sequence[Any], runs: int) -> int:
    return sum(scores(game, seed, actions) for seed in range(runs))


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
