"""The arguments that a hunt and an exploration both take."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from breakplay.api.arguments import check_limits, check_range, listed
from breakplay.core.controls import plain
from breakplay.errors import BreakplayError
from breakplay.exploits.findings import Finding
from breakplay.exploits.findings.accepted import accepted_for
from breakplay.exploits.findings.files import finding_files, load_finding, loadable
from breakplay.exploits.hunt.folder import Flags, HuntFolder
from breakplay.exploits.hunt.options import NO_BUDGET, HuntOptions, width_for
from breakplay.exploits.search import DefaultSearch
from breakplay.spec import Spec
from breakplay.workers.pool import all_cores

DEFAULT_BUDGET = 1_000_000


class Arguments:
    """Raises `BreakplayError` for one that is out of range, before anything is written."""

    def __init__(
        self,
        given: dict[str, Any],
        workers: int | None,
        start: Sequence[Any],
        known: Sequence[str | Path],
    ) -> None:
        """`given` has the rest of `Flags`."""
        self._workers, self._known = all_cores() if workers is None else workers, listed(known)
        budget, findings = (
            1 if given[name] is None else given[name] for name in ("budget", "findings")
        )
        check_limits(given["seed"] or 0, budget, given["time"], self._workers)
        check_range("findings", findings, 1, 1000)
        starts = [start] if isinstance(start, str | Path | Finding) else start
        if not all(isinstance(item, Path | Finding | Iterable) for item in starts):
            raise BreakplayError("start takes a list of sequences, such as [[0, 0, 3]].")
        self._starts = [
            item if isinstance(item, str | Path | Finding) else list(item) for item in starts
        ]
        self._flags = Flags(
            **given,
            start=[_storable(item) for item in self._starts] or None,
            known=[str(Path(path).resolve()) for path in self._known] or None,
        )

    def settle(self, spec: Spec, home: HuntFolder) -> HuntOptions:
        """With what a resume leaves out as it was. The strategy has its name alone."""
        flags = home.resumed(self._flags)
        if home.earlier:
            skipped = list(loadable(home.folder / file for file in home.earlier.skipped))
        else:
            skipped = [*accepted_for(spec), *map(load_finding, finding_files(self._known))]
            flags = flags.model_copy(update={"width": width_for(self._workers)})
        home.remember(flags, [finding.file for finding in skipped])
        return HuntOptions(
            spec,
            home.folder,
            flags.strategy or "default",
            DefaultSearch,
            flags.seed or 0,
            flags.budget or (DEFAULT_BUDGET if flags.time is None else NO_BUDGET),
            flags.time,
            flags.findings or 1,
            self._workers,
            self._starts or flags.start or (),
            skipped,
            counts="any" if flags.findings else "target first",
            journal=home.answers,
            notes=home.notes,
            check_game=home.check_game,
            is_unchecked=home.is_unchecked,
            width=flags.width,
        )


def _storable(start: Any) -> Any:
    if isinstance(start, list):
        return json.loads(json.dumps(plain(start), default=repr))
    return str(Path(start.file if isinstance(start, Finding) else start).resolve())
