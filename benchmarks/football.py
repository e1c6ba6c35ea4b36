"""Hunt a goal in Google Research Football, and play the best recipe in the stock environment."""

from __future__ import annotations

import argparse
import json
import random
import tempfile
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from gfootball.env import create_environment

from breakplay import run_hunt
from breakplay.core import Controls
from breakplay.recipes.holds import held_inputs
from breakplay.spec import spec_from_tables
from examples.football.football import Football, values

_SPECS = Path(__file__).parents[1] / "examples" / "football"
_RESULTS = Path(__file__).parent / "results" / "football.jsonl"
_RUNS, _RANDOM_RUNS = 100, 300

Player = Callable[[dict[str, Any], float], int | None]


def stock_goals(tables: dict[str, Any], new_player: Callable[[], Player], runs: int) -> int:
    """Each run has a new environment, which seeds its engine from `random`."""
    random.seed(0)
    goals = 0
    for _ in range(runs):
        env = create_environment(tables["game"]["options"]["scenario"], representation="raw")
        player, seen = new_player(), values(env.reset()[0])
        for _ in range(tables["target"]["steps"]):
            if (action := player(seen, 0.0)) is None:
                break
            observations, reward, done, _ = env.step([action])
            seen, goals = values(observations[0]), goals + int(reward > 0)
            if done or reward or seen["owner"] == "them":
                break
        env.close()
    return goals


def random_play(tables: dict[str, Any]) -> dict[str, Any]:
    controls, rng = Controls(Football.action_space), np.random.default_rng(0)

    def new_player() -> Player:
        actions = iter(controls.actions(held_inputs(controls, rng, tables["target"]["steps"])))
        return lambda *_: next(actions)

    return {"stock": [stock_goals(tables, new_player, _RANDOM_RUNS), _RANDOM_RUNS]}


def hunt(tables: dict[str, Any], **flags: Any) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as out:
        outcome = run_hunt(spec_from_tables(tables, "football.toml", _SPECS), out=out, **flags)
    row = {"steps": outcome.steps, "hits": outcome.last.hits, "runs": outcome.last.runs}
    row["confirmed_at"] = outcome.findings[0].found_at_step if outcome.findings else None
    recipes = [item.finding for item in outcome.evidence or outcome.witnesses[-1:]]
    if recipes:
        row["recipe"] = recipes[0].plan or recipes[0].actions
        row["stock"] = [stock_goals(tables, recipes[0].player, _RUNS), _RUNS]
    return row


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.football", description=__doc__)
    parser.add_argument("spec", choices=[path.stem for path in _SPECS.glob("*.toml")])
    parser.add_argument("play", choices=["blind", "sees", "random"])
    parser.add_argument("--rate", type=float, help="in place of the spec's")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--time", type=float, help="seconds, in place of 100,000 steps")
    parser.add_argument("--workers", type=int, default=1)
    options = parser.parse_args()
    tables = tomllib.loads((_SPECS / f"{options.spec}.toml").read_text("utf-8"))
    tables["target"] |= {"rate": options.rate} if options.rate else {}
    tables["player"] = {"sees": "all"} if options.play == "sees" else {}
    tables["search"] = {"shrink_runs": 0}
    limit = {"time": options.time} if options.time else {"budget": 100_000}
    if options.play == "random":
        row = random_play(tables)
    else:
        row = hunt(tables, seed=options.seed, workers=options.workers, **limit)
    line = json.dumps(vars(options) | {"rate": tables["target"].get("rate", 0.8)} | row)
    with _RESULTS.open("a", encoding="utf-8") as file:
        print(line, file=file)
    print(line)


if __name__ == "__main__":
    main()
