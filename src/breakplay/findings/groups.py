"""Which hits belong to an exploit that is known already."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from breakplay.findings.courses import ASPECTS, Course, Yardstick
from breakplay.findings.finding import Finding
from breakplay.game import Inputs
from breakplay.play.player import group_value
from breakplay.search import Result

Kind = tuple[Any, ...]
"""The `kinds` values at a hit."""

Covers = Callable[[Inputs], bool]

_RECENT_HITS = 300
_EASY_SHARE = 0.05  # If more runs than this end there, the way to it is nothing special.
_PATHS_FROM, _FLAGS_FROM = 0.4, 0.75  # Shares of the hunt.


class Contrast(NamedTuple):
    """A value in which a finding differs from others."""

    name: str
    when: str
    value: Any
    others: list[Any]


class Groups:
    """Tells nothing apart. This serves a hunt for one finding, with none known."""

    needs_values = False
    needs_whole_runs = False

    def known(self, hit: Result) -> bool:
        return False

    def add(self, hits: Sequence[Result], by_inputs: Covers | None = None) -> None:
        """These hits of one sequence are known from now on.

        With `by_inputs`, so is any path to their ending whose inputs pass that test.
        """

    def absorb(self, hits: Sequence[Result], simpler: Sequence[Result]) -> None:
        """`hits` came from a padded copy of the known exploit that `simpler` are hits of."""

    def like(self, hits: Sequence[Result]) -> Callable[[Result], bool]:
        """A test for hits of the same exploit as these."""
        return lambda result: result.hit

    def contrasts(self) -> list[list[Contrast]]:
        """For each group that was not added for good, what sets it apart."""
        return []

    def relax(self, spent: float) -> None:
        """Count smaller differences, now that this share of the hunt is spent."""

    def sift(self, result: Result) -> Result:
        return result._replace(ending="known") if result.hit and self.known(result) else result


class ByKinds(Groups):
    def __init__(self, only: Kind | None = None) -> None:
        self._only = only
        self._known: set[Kind] = set()

    def known(self, hit: Result) -> bool:
        return hit.group in self._known or self._only not in (None, hit.group)

    def add(self, hits: Sequence[Result], by_inputs: Covers | None = None) -> None:
        self.add_kind(usual_kind(hits))

    def add_kind(self, kind: Kind) -> None:
        self._known.add(kind)

    def like(self, hits: Sequence[Result]) -> Callable[[Result], bool]:
        kind = usual_kind(hits)
        return lambda result: result.hit and result.group == kind


class ByCourse(Groups):
    """Other endings are sought first, then other paths, then any difference at all.

    In that order, because a path can be varied without end, and a flag is often beside the point.
    """

    needs_values = True

    def __init__(self, yardstick: Yardstick) -> None:
        self._yardstick, self._flags_count = yardstick, False
        self._courses: list[Course] = []
        self._for_good: dict[Course, Covers] = {}
        self._recent: deque[Result] = deque(maxlen=_RECENT_HITS)

    def sift(self, result: Result) -> Result:
        if not self.needs_whole_runs and result.id >= 0:  # Not the runs of a confirmation.
            owner = self._owner(result) if result.hit else None
            for course in self._courses:
                course.runs += 1
                course.arrivals += course is owner
        return super().sift(result)

    def known(self, hit: Result) -> bool:
        if self._owner(hit):
            return True
        assert hit.values is not None
        self._recent.append(hit._replace(values=hit.values[-1:].copy()))
        return False

    def add(self, hits: Sequence[Result], by_inputs: Covers | None = None) -> None:
        course = Course(self._yardstick, hits)
        if by_inputs:
            self._for_good[course] = by_inputs
        else:
            self._courses.append(course)
        # Earlier hits may link its ending to others, one after another.
        loose = list(self._recent)
        while len(loose) > len(loose := [hit for hit in loose if not course.ends_alike(hit)]):
            pass
        self._recent = deque(loose, maxlen=_RECENT_HITS)

    def absorb(self, hits: Sequence[Result], simpler: Sequence[Result]) -> None:
        if owner := next(filter(None, map(self._owner, simpler)), None):
            owner.include(Course(self._yardstick, hits))

    def like(self, hits: Sequence[Result]) -> Callable[[Result], bool]:
        course = Course(self._yardstick, hits)
        return lambda result: result.hit and course.ends_alike(result)

    def contrasts(self) -> list[list[Contrast]]:
        every = [*self._courses, *self._for_good]
        return [
            [
                Contrast(name, ASPECTS[aspect], value, list(dict.fromkeys(values)))
                for name, aspect, value, values in course.apart_from(
                    [other for other in every if other is not course]
                )
            ]
            for course in self._courses
        ]

    def relax(self, spent: float) -> None:
        self.needs_whole_runs, self._flags_count = spent >= _PATHS_FROM, spent >= _FLAGS_FROM

    def _owner(self, hit: Result) -> Course | None:
        for course in (*self._for_good, *self._courses):
            covers = self._for_good.get(course)
            if covers and hit.played is not None and not covers(hit.played):
                continue
            by_path = self.needs_whole_runs and not hit.skipped and course not in self._for_good
            by_path &= course.arrivals <= _EASY_SHARE * course.runs
            if course.ends_alike(hit) and (
                not by_path or course.goes_alike(hit, self._flags_count)
            ):
                return course
        return None


def kind_of(finding: Finding, kinds: Sequence[str]) -> Kind | None:
    """Its group, if that has a value for each of these `kinds`."""
    if not kinds or any(name not in finding.group for name in kinds):
        return None
    return tuple(group_value(finding.group[name]) for name in kinds)


def usual_kind(hits: Sequence[Result]) -> Kind:
    return Counter(hit.group for hit in hits).most_common(1)[0][0]
