"""The hunt command."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from breakplay.api.arguments import check_limits, check_range, listed, pools
from breakplay.core.controls import plain
from breakplay.core.loading import load_callable
from breakplay.errors import BreakplayError, describe_exception, did_you_mean
from breakplay.exploits.findings import Finding
from breakplay.exploits.findings.accepted import accepted_for
from breakplay.exploits.findings.files import finding_files, load_finding, loadable
from breakplay.exploits.hunt.folder import Flags, claim
from breakplay.exploits.hunt.hunt import Hunt
from breakplay.exploits.hunt.options import HuntOptions
from breakplay.exploits.hunt.outcome import Outcome, Progress
from breakplay.exploits.search import STRATEGIES, Problem, Strategy
from breakplay.spec import Spec, load_spec
from breakplay.workers.pool import all_cores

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
    beside it. `budget` caps the game steps, and `time` the seconds. With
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
    spec.require_target()
    workers = all_cores() if workers is None else workers
    check_limits(seed or 0, 1 if budget is None else budget, time, workers)
    check_range("findings", 1 if findings is None else findings, 1, 1000)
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
        known=[str(Path(path).resolve()) for path in listed(known)] or None,
        budget=budget,
        time=time,
        findings=findings,
    )
    open_pool = pools(cluster)
    with claim(spec, out, resume) as home:
        flags = home.resumed(given)
        name = flags.strategy or "default"
        if home.earlier:
            skipped = list(loadable(home.folder / file for file in home.earlier.skipped))
        else:
            skipped = [*accepted_for(spec), *map(load_finding, finding_files(listed(known)))]
        options = HuntOptions(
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
            counts="any" if flags.findings else "target first",
            journal=home.answers,
            notes=home.notes,
            check_game=home.check_game,
            is_unchecked=home.is_unchecked,
        )
        home.remember(flags, [finding.file for finding in skipped])
        outcome = Hunt(options, on_progress).run(open_pool)
        write_report(outcome)
    return outcome


def _storable(start: Any) -> Any:
    if isinstance(start, list):
        return json.loads(json.dumps(plain(start), default=repr))
    return str(Path(start.file if isinstance(start, Finding) else start).resolve())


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
