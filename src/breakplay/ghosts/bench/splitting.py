"""Which play a search may see, and which is kept to judge what it finds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from breakplay.errors import BreakplayError
from breakplay.ghosts.bench.results import Span
from breakplay.ghosts.bench.stage import Stage, remembering

_SHARE = 1 / 3
_FEWEST_MATCHES = 3


@dataclass(frozen=True)
class Split:
    by: str
    tuning: list[Span]
    held_out: list[Span]


def split(earlier: Sequence[Stage], stages: Sequence[Stage], by: str | None) -> Split:
    """The last third is held out: of the matches if there are enough, or else of each one's time.

    Nothing held out reaches the search, even as an earlier match. Copies are left out.
    """
    originals = [stage.original for stage in stages]
    stages = [stage for n, stage in enumerate(stages) if originals.index(stage.original) == n]
    by = by or ("matches" if len(stages) >= _FEWEST_MATCHES else "time")
    earlier = [one for one in earlier if all(one.original != s.original for s in stages)]
    if by == "matches":
        if len(stages) < 2:
            raise BreakplayError("To hold out a match, name at least two different ones.")
        known = [remembering(stage, [*earlier, *stages[:n]]) for n, stage in enumerate(stages)]
        spans = [Span(stage, range(stage.cast.ticks)) for stage in known]
        kept = max(1, round(len(stages) * _SHARE))
        return Split(by, spans[:-kept], spans[-kept:])
    result, before = Split(by, [], []), list(earlier)
    for stage in stages:
        ticks = stage.cast.ticks
        cut, known_stage = round(ticks * (1 - _SHARE)), remembering(stage, before)
        result.tuning.append(Span(known_stage, range(cut)))
        result.held_out.append(Span(known_stage, range(cut, ticks)))
        before.append(stage.until(cut / stage.cast.rate))
    return result
