"""Play a finding again."""

from __future__ import annotations

from breakplay.errors import BreakplayError
from breakplay.findings.evidence import Evidence, Replay
from breakplay.findings.finding import Finding
from breakplay.findings.stats import Rate
from breakplay.game import Controls, Inputs
from breakplay.play.player import Job, Player
from breakplay.play.pool import ProcessPool
from breakplay.play.probe import Profile, profile
from breakplay.play.recorder import record
from breakplay.play.seeds import Seeds
from breakplay.spec import Spec

SHOWN_RUNS = 6


def inputs_of(finding: Finding, controls: Controls) -> Inputs:
    """The sequence that was confirmed."""
    try:
        if finding.indices is None:
            return controls.inputs(finding.actions)
        return controls.inputs([index + int(controls.low[0]) for index in finding.indices])
    except BreakplayError as error:
        raise BreakplayError(f"{finding.file}: {error}") from None


def replay(finding: Finding, spec: Spec, runs: int, seed: int, workers: int) -> Replay:
    """The finding's rate on seeds that no hunt uses, and some of those runs in full."""
    seeds = Seeds(seed, "replay")
    with ProcessPool(spec, workers) as pool:
        game: Profile = pool.map(profile, [(30 * spec.target.steps,)])[0]
        inputs = inputs_of(finding, game.controls)
        jobs = [Job(number, seeds.fresh(), inputs) for number in range(runs)]
        hits = [played.result.hit for played in pool.map(Player.play, ((job,) for job in jobs))]
        first = hits.index(True) if any(hits) else 0
        shown = [jobs[first], *jobs[:first], *jobs[first + 1 :]][:SHOWN_RUNS]
        recordings = pool.map(record, ((job, job is shown[0]) for job in shown))
    labels = game.controls.labels(game.controls.inputs(finding.actions))
    return Replay(
        Evidence(finding, labels, recordings), Rate(sum(hits), runs), game.steps_per_second
    )
