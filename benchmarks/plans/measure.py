"""One search on one task, and the file of results."""

from __future__ import annotations

import json
import time
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

from benchmarks.plans.rivals import RIVALS, run_rival
from benchmarks.plans.tasks import TASKS
from breakplay.exploits.findings import Prover
from breakplay.exploits.search import DefaultSearch
from breakplay.spec import Spec
from tests.exploits.quality.inline import hunt_inline

RESULTS = Path(__file__).parent.parent / "results" / "plans.jsonl"


class Record(NamedTuple):
    task: str
    search: str
    seed: int
    budget: int
    steps: int | None
    """To a confirmed finding. None if there was none."""
    proof: int | None
    """The steps of its final proof."""
    seconds: float = 0.0

    def cost(self, with_proof: bool) -> int:
        return self.budget if self.steps is None else self.steps - self.proof * (not with_proof)


def hunt(spec: Spec, seed: int, budget: int) -> tuple[int | None, int | None]:
    prove, passed = Prover.prove, []

    async def metered(*arguments: Any) -> Any:
        proof, runs = await prove(*arguments)
        passed.extend([sum(run.steps for run in runs)] * bool(proof))
        return proof, runs

    with mock.patch.object(Prover, "prove", metered):
        findings = hunt_inline(spec, DefaultSearch, seed, budget).findings
    return (findings[0].found_at_step, passed[0]) if findings else (None, None)


def measure(task: str, search: str, seed: int, budget: int) -> Record:
    spec, began = TASKS[task].spec(blind=search != "plans"), time.monotonic()
    found = run_rival(search, spec, seed, budget) if search in RIVALS else hunt(spec, seed, budget)
    return Record(task, search, seed, budget, *found, round(time.monotonic() - began, 1))


def load() -> list[Record]:
    """The latest record of each task, search and seed."""
    lines = RESULTS.read_text().splitlines() if RESULTS.exists() else []
    records = (Record(**json.loads(line)) for line in lines)
    return list({record[:3]: record for record in records}.values())


def save(record: Record) -> None:
    with RESULTS.open("a") as file:
        file.write(json.dumps(record._asdict()) + "\n")
