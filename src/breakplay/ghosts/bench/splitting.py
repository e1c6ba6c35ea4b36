"""Which play a search may see, and which is kept to judge what it finds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from breakplay.errors import BreakplayError
from breakplay.ghosts.bench.scenario import Scenario, Span, in_order, remembering

_SHARE = 1 / 3
_FEWEST_MATCHES = 3


@dataclass(frozen=True)
class Split:
    by: str
    tuning: list[Span]
    held_out: list[Span]


def split(earlier: Sequence[Scenario], scenarios: Sequence[Scenario], by: str | None) -> Split:
    """The last third is held out: of the matches if there are enough, or else of each one's time.

    Nothing held out reaches the search, even as an earlier match. Copies are left out.
    """
    firsts: dict[int, Scenario] = {}
    scenarios = [one for one in scenarios if firsts.setdefault(one.original, one) is one]
    by = by or ("matches" if len(scenarios) >= _FEWEST_MATCHES else "time")
    earlier = [one for one in earlier if one.original not in firsts]
    if by == "matches":
        if len(scenarios) < 2:
            raise BreakplayError("To hold out a match, name at least two different ones.")
        spans = in_order(scenarios, earlier)
        kept = max(1, round(len(scenarios) * _SHARE))
        return Split(by, spans[:-kept], spans[-kept:])
    result, before = Split(by, [], []), list(earlier)
    for scenario in scenarios:
        ticks = scenario.tracks.ticks
        cut, informed = round(ticks * (1 - _SHARE)), remembering(scenario, before)
        result.tuning.append(Span(informed, range(cut)))
        result.held_out.append(Span(informed, range(cut, ticks)))
        before.append(scenario.until(cut / scenario.tracks.rate))
    return result
