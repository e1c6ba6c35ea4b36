"""One search on one task, and the file of results."""

from __future__ import annotations

import json
import time
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

from benchmarks.plans.rivals import RIVALS, run_rival
from benchmarks.plans.stock import STOCK, stock_hits
from benchmarks.plans.tasks import TASKS
from breakplay.exploits.findings import Finding, Prover
from breakplay.exploits.search import DefaultSearch
from breakplay.spec import Spec
from tests.exploits.quality.inline import hunt_inline

RESULTS = Path(__file__).parent.parent / "results" / "plans.jsonl"
_Steps = tuple[int | None, int | None]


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
    plan: dict[str, Any] | None = None
    """After shrinking."""
    stock: int | None = None
    """Its hits in the stock environment."""

    def cost(self, with_proof: bool) -> int:
        return self.budget if self.steps is None else self.steps - self.proof * (not with_proof)


def hunt(spec: Spec, seed: int, budget: int, shrunk: list[Finding] | None = None) -> _Steps:
    """The steps to a finding, and those of its proof. With `shrunk`, it goes on and adds it."""
    prove, passed = Prover.prove, []

    async def metered(*arguments: Any) -> Any:
        proof, runs = await prove(*arguments)
        passed.extend([sum(run.steps for run in runs)] * bool(proof))
        return proof, runs

    with mock.patch.object(Prover, "prove", metered):
        stage = "proof" if shrunk is None else "shrinking"
        findings = hunt_inline(spec, DefaultSearch, seed, budget, (), stage).findings
    if shrunk is not None:
        shrunk += findings
    return (findings[0].found_at_step, passed[0]) if findings else (None, None)


def measure(task: str, search: str, seed: int, budget: int) -> Record:
    spec, began, shrunk = TASKS[task].spec(blind=search != "plans"), time.monotonic(), []
    if search in RIVALS:
        found = run_rival(search, spec, seed, budget)
    else:
        found = hunt(spec, seed, budget, shrunk if search == "plans" else None)
    record = Record(task, search, seed, budget, *found, round(time.monotonic() - began, 1))
    for finding in shrunk:
        stock = stock_hits(task, finding) if task in STOCK else None
        record = record._replace(plan=finding.plan, stock=stock)
    return record


def load() -> list[Record]:
    """The latest record of each task, search and seed."""
    lines = RESULTS.read_text().splitlines() if RESULTS.exists() else []
    records = (Record(**json.loads(line)) for line in lines)
    return list({record[:3]: record for record in records}.values())


def save(record: Record) -> None:
    with RESULTS.open("a") as file:
        file.write(json.dumps(record._asdict()) + "\n")
