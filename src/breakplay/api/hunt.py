"""The hunt command."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from breakplay.api.arguments import pools
from breakplay.api.searching import Arguments
from breakplay.core.loading import load_callable
from breakplay.errors import BreakplayError, describe_exception, did_you_mean
from breakplay.exploits.findings.runs import keep_runs
from breakplay.exploits.hunt.folder import claim
from breakplay.exploits.hunt.hunt import Hunt
from breakplay.exploits.hunt.outcome import Outcome, Progress
from breakplay.exploits.search import STRATEGIES, Problem, Strategy
from breakplay.spec import Spec, load_spec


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
    if not (strategy is None or isinstance(strategy, str) or callable(strategy)):
        raise BreakplayError(f"strategy takes a name or a class, not {strategy!r:.60}.")
    name = getattr(strategy, "__name__", "custom") if callable(strategy) else strategy
    given = {"seed": seed, "budget": budget, "time": time, "findings": findings, "strategy": name}
    workers = 1 if cluster else workers  # This machine's cores say nothing of a cluster's width.
    arguments, open_pool = Arguments(given, workers, start, known), pools(cluster)
    with claim(spec, out, resume) as home:
        options = arguments.settle(spec, home)
        make = strategy if callable(strategy) else _strategy(options.strategy_name, spec)
        outcome = Hunt(replace(options, strategy=make), on_progress).run(open_pool)
        keep_runs([*outcome.evidence, *outcome.witnesses])
        write_report(outcome)
    return outcome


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
