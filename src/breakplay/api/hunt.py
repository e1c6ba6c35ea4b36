"""Each command as one call."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from breakplay.core.controls import plain
from breakplay.core.files import check_output
from breakplay.core.loading import load_callable
from breakplay.errors import BreakplayError, describe_exception, did_you_mean
from breakplay.exploits.findings.accepted import FOLDER as ACCEPTED
from breakplay.exploits.findings.accepted import accepted_for, is_about
from breakplay.exploits.findings.evidence import Replay
from breakplay.exploits.findings.files import finding_files, is_finding, load_finding, loadable
from breakplay.exploits.findings.finding import Finding
from breakplay.exploits.findings.project import spec_of, stored_spec
from breakplay.exploits.findings.replay import replay
from breakplay.exploits.hunt.folder import Flags, claim
from breakplay.exploits.hunt.loop import Hunt
from breakplay.exploits.hunt.outcome import Outcome, Progress
from breakplay.exploits.hunt.plan import Plan
from breakplay.exploits.hunt.recheck import Recheck, Settings, recheck_one
from breakplay.exploits.search import STRATEGIES, Problem, Strategy
from breakplay.spec import Spec, load_spec
from breakplay.workers.pool import MAX_WORKERS, Pool, ProcessPool, all_cores

DEFAULT_BUDGET = 1_000_000


def run_hunt(
    spec: str | Path | Spec,
    *,
    out: str | Path | None = None,
    seed: int | None = None,
    budget: int | None = None,
    time: float | None = None,
    findings: int | None = None,
    workers: int | None = None,
    strategy: str | Callable[[Problem], Strategy] | None = None,
    start: Sequence[Any] = (),
    known: Sequence[str | Path] = (),
    resume: bool = False,
    cluster: str | None = None,
    on_progress: Callable[[Progress], Any] | None = None,
) -> Outcome:
    """Search until there are `findings` findings or the budget is spent, and write them to `out`.

    Without `findings`, it ends at the first way to the target, and reports crashes and hangs
    beside it. `budget` caps the game steps of search and confirmation, and `time` the seconds. With
    neither, the budget is a million steps. `start` holds lists of actions, findings, or their
    files. `known` holds findings, or folders of them, that are not to be found again.

    `resume` goes on with the hunt in `out`, and what is left out is then as it was. `cluster` is
    the address of a Dask scheduler, whose workers play in place of local ones.

    Raises `BreakplayError` if the hunt cannot start, or cannot write. After any other error, what
    was found is kept, the report is written, and `Outcome.error` says what happened.

    Workers are spawned, so a script must call this under `if __name__ == "__main__":`.
    """
    from breakplay.report import write_report

    spec = spec if isinstance(spec, Spec) else load_spec(spec)
    workers = all_cores() if workers is None else workers
    _check_limits(seed or 0, 1 if budget is None else budget, time, workers)
    _check_range("findings", 1 if findings is None else findings, 1, 1000)
    starts = [start] if isinstance(start, str | Path | Finding) else start
    if not all(isinstance(item, Path | Finding | Iterable) for item in starts):
        raise BreakplayError("start takes a list of sequences, such as [[0, 0, 3]].")
    starts = [item if isinstance(item, str | Path | Finding) else list(item) for item in starts]
    if not (strategy is None or isinstance(strategy, str) or callable(strategy)):
        raise BreakplayError(f"strategy takes a name or a class, not {strategy!r:.60}.")
    given = Flags(
        seed=seed,
        strategy=getattr(strategy, "__name__", "custom") if callable(strategy) else strategy,
        start=[_storable(item) for item in starts] or None,
        known=[str(Path(path).resolve()) for path in _listed(known)] or None,
        budget=budget,
        time=time,
        findings=findings,
    )
    open_pool = _pools(cluster)
    with claim(spec, out, resume) as home:
        flags = home.resumed(given)
        name = flags.strategy or "default"
        if home.earlier:
            skipped = list(loadable(home.folder / file for file in home.earlier.skipped))
        else:
            skipped = [*accepted_for(spec), *map(load_finding, finding_files(_listed(known)))]
        plan = Plan(
            spec,
            home.folder,
            name,
            strategy if callable(strategy) else _strategy(name, spec),
            flags.seed or 0,
            flags.budget or (DEFAULT_BUDGET if flags.time is None else 2**62),
            flags.time,
            flags.findings or 1,
            workers,
            starts or flags.start or (),
            skipped,
            quarry="any" if flags.findings else "target first",
            journal=home.answers,
            notes=home.notes,
            check_game=home.check_game,
            is_unchecked=home.is_unchecked,
        )
        home.remember(flags, [finding.file for finding in skipped])
        outcome = Hunt(plan, on_progress).run(open_pool)
        write_report(outcome)
    return outcome


def replay_finding(
    finding: str | Path,
    *,
    spec: str | Path | Spec | None = None,
    runs: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    page: str | Path | None = None,
    gif: str | Path | None = None,
) -> Replay:
    """Play a finding `runs` times on fresh seeds, on its own game or on that of `spec`.

    That is 100 times by default or, for a crash or a hang, as often as when it was found.
    `page` and `gif` name an HTML page and an animation to write.
    """
    from breakplay.report import write_gif, write_replay

    found = load_finding(finding)
    workers = all_cores() if workers is None else workers
    _check_range("runs", 1 if runs is None else runs, 1, 10_000)
    _check_range("workers", workers, 1, MAX_WORKERS)
    for target, kind in ((page, "page"), (gif, "gif")):
        if target:
            check_output(Path(target), kind)
    if not isinstance(spec, Spec):
        spec = spec_of(found) if spec is None else load_spec(spec)
    played = replay(found, spec, runs, seed, workers)
    if page:
        write_replay(played, Path(page))
    if gif:
        if not played.evidence.recordings:
            raise BreakplayError("The game fails before its first picture, so there is no GIF.")
        write_gif(played.evidence.recordings[0], Path(gif), played.steps_per_second)
    return played


def recheck_findings(
    findings: str | Path | Sequence[str | Path],
    *,
    spec: str | Path | Spec | None = None,
    seed: int = 0,
    budget: int | None = None,
    time: float | None = None,
    workers: int | None = None,
    out: str | Path | None = None,
    junit: str | Path | None = None,
    cluster: str | None = None,
    on_verdict: Callable[[Recheck], Any] | None = None,
) -> list[Recheck]:
    """A verdict for each finding, or folder of them, on today's game or on that of `spec`.

    `budget` bounds all the steps spent on a finding, and `time` its searches. A new recipe is
    written under `out`. Raises `BreakplayError` if a game cannot start.
    """
    from breakplay.report.junit import write_junit

    if junit:
        check_output(Path(junit), "junit")
    rechecks: list[Recheck] = []
    try:
        workers = all_cores() if workers is None else workers
        _check_limits(seed, 1 if budget is None else budget, time, workers)
        found = [load_finding(file) for file in finding_files(_listed(findings))]
        if not found:
            raise BreakplayError("Name a finding, or a folder of them.")
        given = spec if spec is None or isinstance(spec, Spec) else load_spec(spec)
        specs = [given or spec_of(finding) for finding in found]
        settings = Settings(seed, budget, time, workers, _pools(cluster))
        for finding, played in zip(found, specs, strict=True):
            new = [item.moved_to.finding for item in rechecks if item.moved_to and item.others]
            others = _other_exploits(finding, played, [*found, *new])
            numbered = (Path(out or "hunts", f"{finding.file.stem}-moved-{n}") for n in count(1))
            folder = next(folder for folder in numbered if not folder.exists())
            rechecks.append(recheck_one(finding, played, others, folder, settings))
            if on_verdict:
                on_verdict(rechecks[-1])
    except BaseException as error:
        if junit:  # An earlier run's green file must not stand for this one.
            write_junit(rechecks, Path(junit), error)
        raise
    if junit:
        write_junit(rechecks, Path(junit))
    return rechecks


def _other_exploits(finding: Finding, spec: Spec, named: list[Finding]) -> list[Finding]:
    """The findings in the same game that have a verdict of their own, or are accepted."""
    folders = (finding.file.parent, spec.folder / ACCEPTED)
    files = [file for folder in folders for file in sorted(folder.glob("*.json"))]
    beside = [
        f
        for f in loadable(filter(is_finding, files))
        if f.file.parent == folders[0] or f.accepted is not None
    ]
    others: dict[str, Finding] = {}
    for other in (*named, *beside):
        is_same = other.actions == finding.actions or (other.group and other.group == finding.group)
        if not is_same and (is_about(other, stored_spec(finding)) or is_about(other, spec)):
            others.setdefault(json.dumps(other.actions), other)
    return list(others.values())


def _listed(paths: str | Path | Sequence[str | Path]) -> Sequence[str | Path]:
    return [paths] if isinstance(paths, str | Path) else paths


def _storable(start: Any) -> Any:
    if isinstance(start, list):
        return json.loads(json.dumps(plain(start), default=repr))
    return str(Path(start.file if isinstance(start, Finding) else start).resolve())


def _pools(cluster: str | None) -> Callable[..., Pool]:
    if cluster is None:
        return ProcessPool
    from breakplay.workers.cluster.link import check_address
    from breakplay.workers.cluster.pool import ClusterPool

    check_address(cluster)
    return partial(ClusterPool, cluster)


def _check_limits(seed: int, budget: int, time: float | None, workers: int) -> None:
    _check_range("seed", seed, 0, 2**63 - 1)
    _check_range("budget", budget, 1, 2**62)
    _check_range("workers", workers, 1, MAX_WORKERS)
    if time is not None and not time > 0:
        raise BreakplayError(f"time must be above 0 seconds, not {time!r}.")


def _check_range(name: str, value: object, least: int, most: int) -> None:
    if not isinstance(value, int) or not least <= value <= most:
        span = f"from {least} to {most:,}" if most < 2**32 else f"of {least} or more"
        raise BreakplayError(f"{name} must be a whole number {span}, not {value!r}.")


def _strategy(name: str, spec: Spec) -> Any:
    if name in STRATEGIES:
        return STRATEGIES[name]
    if ":" not in name:
        raise BreakplayError(
            f'There is no strategy "{name}".{did_you_mean(name, STRATEGIES)} '
            f'Use {", ".join(STRATEGIES)}, or your own as "file.py:name".'
        )
    try:
        return load_callable(
            name, Path.cwd() if Path(name.rpartition(":")[0]).exists() else spec.folder
        )
    except BreakplayError:
        raise
    except Exception as error:
        raise BreakplayError(f"The strategy did not load: {describe_exception(error)}") from None
