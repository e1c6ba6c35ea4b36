"""Play a finding again."""

from __future__ import annotations

from collections.abc import Iterable

from breakplay.findings.evidence import Evidence, Replay
from breakplay.findings.finding import Finding
from breakplay.findings.recipes import inputs_of, labels_of
from breakplay.findings.stats import Rate
from breakplay.game import Inputs
from breakplay.play.player import Job, Player
from breakplay.play.pool import Pool, ProcessPool
from breakplay.play.probe import look
from breakplay.play.recorder import record_all
from breakplay.play.seeds import Seeds
from breakplay.search import Result
from breakplay.spec import Spec

SHOWN_RUNS = 6
_RUNS, _FEW_RUNS = 100, 10


def is_hit(finding: Finding, result: Result) -> bool:
    """A fault is known by its cause alone here: a patch may have moved or changed its line."""
    if not finding.fault:
        return result.hit
    return result.fault is not None and result.fault.key[:2] == finding.fault.key[:2]


def play_again(
    pool: Pool, finding: Finding, inputs: Inputs, seeds: Iterable[int]
) -> list[tuple[Job, Result]]:
    jobs = [Job(0, seed, inputs, exact=bool(finding.fault)) for seed in seeds]
    played = pool.map(Player.play, ((job,) for job in jobs))
    return [(job, item.result) for job, item in zip(jobs, played, strict=True)]


def replay(finding: Finding, spec: Spec, runs: int | None, seed: int, workers: int) -> Replay:
    """The finding's rate on seeds that no hunt uses, and some of those runs in full."""
    seeds = Seeds(seed, "replay")
    runs = runs or (finding.fault and (finding.runs or _FEW_RUNS)) or _RUNS
    with ProcessPool(spec, workers) as pool:
        game = look(pool, 30 * spec.target.steps)
        inputs = inputs_of(finding, pool, game)
        played = play_again(pool, finding, inputs, (seeds.fresh() for _ in range(runs)))
        hits = [is_hit(finding, result) for _, result in played]
        played.insert(0, played.pop(hits.index(True) if any(hits) else 0))
        # Each further run that fails would cost as much again, and show no more.
        shown = [played[0][0], *(job for job, result in played[1:] if not result.fault)]
        recordings = record_all(pool, shown[:SHOWN_RUNS], True, played[0][1].fault)
    labels = labels_of(finding, game.controls)
    evidence, rate = Evidence(finding, labels, recordings), Rate(sum(hits), runs)
    fault = next((result.fault for _, result in played if result.fault), None)
    return Replay(evidence, rate, game.steps_per_second, fault)
