"""Shares the game's steps between exploring and racing."""

from __future__ import annotations

import math
import random
from collections import deque
from functools import partial
from itertools import count as counter
from typing import NamedTuple

import numpy as np

from breakplay.game import Inputs
from breakplay.search.default.archive import Archive, Visit
from breakplay.search.default.courses import repeated, span, tighten
from breakplay.search.default.draws import Draws
from breakplay.search.default.mending import Mender
from breakplay.search.default.parts import ALL_PARTS, Parts
from breakplay.search.default.racing import Entrant, Races
from breakplay.search.default.run import Run
from breakplay.search.protocol import Problem, Result, Trial
from breakplay.spec.runtime import FAR

_SHARED_WORLDS = 4  # Where exploring stays if the game can restore.
_RACING_SHARE, _RACING_SHARE_AFTER_A_HIT = 0.15, 0.85
_FEWEST_IN_FLIGHT, _RUNS_FOR_ONE_MORE, _RUNS_TO_AN_EDIT = 8, 80, 4
_FIRST_YOUTH = 1500  # Runs.
_PATIENCE = 150  # After this many edits in vain, racing has lost a good part of its share.


class Request(NamedTuple):
    inputs: Inputs
    world: int
    entrant: Entrant | None = None
    parent: Run | None = None
    """An earlier run that may share its first steps."""
    origin: Visit | None = None
    archive: Archive | None = None
    """Where the run belongs, if not in the main archive."""


class DefaultSearch:
    observes = True

    def __init__(self, problem: Problem, parts: Parts = ALL_PARTS) -> None:
        self._problem, self._parts, length = problem, parts, problem.steps
        rng, dice = np.random.default_rng(problem.seed), random.Random(problem.seed)
        self._dice = dice
        self._draws = Draws(problem.controls, length, rng, dice)
        self._mender = Mender(self._draws, parts, problem.playable)
        self._new_archive = partial(Archive, length, rng, parts.frontier)
        self._archive = self._new_archive()
        self._young: Archive | None = None
        self._young_since, self._youth = 0, _FIRST_YOUTH
        self._races = Races(length, problem.rate, dice)
        self._first = deque(self._draws.fill(start) for start in problem.starts)
        self._first += self._draws.openings() if parts.openings else []
        self._ids, self._new_worlds = counter(), counter(1000)
        self._asked: dict[int, Request] = {}
        self._told = 0
        self._restores, self._has_hit = problem.restores, False
        self._credit = 0.0
        """Steps that racing may spend before exploring has its turn."""

    def ask(self, count: int) -> list[Trial]:
        trials = []
        for _ in range(min(count, self._most_in_flight() - len(self._asked))):
            number, request = next(self._ids), self._race() or self._explore()
            if not request.entrant:
                request = request._replace(inputs=self._problem.playable(request.inputs))
            self._asked[number] = request
            trials.append(Trial(number, request.inputs, request.world))
        return trials

    def tell(self, result: Result) -> Inputs | None:
        request, races = self._asked.pop(result.id), self._races
        self._told += 1
        self._has_hit |= result.hit
        distance = result.near if self._problem.has_near else result.gap
        known = result.ending == "known"  # Coming near a known exploit is no progress.
        distance = np.where(np.abs(distance) < (0 if known else FAR), distance, np.inf)
        lost = not result.hit and result.ending != "limit"
        run = Run(request.inputs, request.world, distance, result.hit, lost, known=known)
        if result.values is not None:
            archive = request.archive or self._archive
            archive.add(run, result.values, request.parent, request.origin)
        if (known and not self._young) or (self._young and self._young_age > self._youth):
            self._start_over()
        races.note(run)
        self._charge(result.steps - result.skipped + 1, raced=request.entrant is not None)
        if entrant := request.entrant:
            if entrant.edit is not None:
                self._mender.bandit.played(entrant.edit, entrant.count + 1, entrant.hits + run.hit)
            return races.tell(entrant, run)
        if run.hit or result.id < len(self._problem.starts):
            races.found(self._draws.fill(request.inputs), run)
        return None

    def judged(self, inputs: Inputs, confirmed: bool, results: list[Result]) -> None:
        failed_in = [result.id for result in results if not result.hit]
        hits = len(results) - len(failed_in)
        self._races.judged(confirmed or not results, hits, len(results), failed_in)

    def _most_in_flight(self) -> int:
        """Each gain builds on the last, so while gains come often, late news wastes many steps."""
        ages = [_RUNS_TO_AN_EDIT * line.stale for line in self._races.lines]
        ages += [self._young_age] if self._young else []
        return _FEWEST_IN_FLIGHT + min(ages, default=10**6) // _RUNS_FOR_ONE_MORE

    def _start_over(self) -> None:
        """An archive keeps leading to what it found first, so a young one explores beside it.

        That is replaced from time to time, and lives longer each time.
        """
        self._young, self._young_since = self._new_archive(), self._told
        self._youth += self._youth // 5
        self._races.lines = [line for line in self._races.lines if line.stale < _PATIENCE / 3]

    @property
    def _young_age(self) -> int:
        return self._told - self._young_since

    def _charge(self, steps: int, raced: bool) -> None:
        share = _RACING_SHARE_AFTER_A_HIT if self._has_hit else _RACING_SHARE
        if self._races.lines:
            best = min(self._races.lines, key=lambda line: line.loss)
            share /= math.sqrt(1 + best.stale / _PATIENCE)
        length = self._problem.steps
        self._credit = min(max(self._credit + steps * (share - raced), -20 * length), 6 * length)

    def _race(self) -> Request | None:
        races = self._races
        if len(self._asked) + self._told < len(self._problem.starts):
            return None  # The user's own sequences come first.
        if (
            not races.due
            and self._credit >= 0
            and self._parts.racing
            and (parent := races.parent())
        ):
            races.enter(parent, *self._mender.child(parent))
        if not races.due:
            return None
        entrant, world = races.due.popleft()
        runs = (run for other in entrant.line.entrants for run in other.runs)
        kin = next((run for run in runs if run.world == world), None) if self._restores else None
        return Request(entrant.inputs, world, entrant, kin)

    def _explore(self) -> Request:
        dice, length = self._dice, self._problem.steps
        world = dice.randrange(_SHARED_WORLDS) if self._restores else next(self._new_worlds)
        if self._first:
            return Request(self._first.popleft(), world)
        archive, age = self._archive, self._told
        if self._young and dice.random() < 0.7:
            archive, age = self._young, self._young_age
        afresh = not self._parts.archive or dice.random() < 0.1 + 3 / (age + 1)
        if afresh or (visit := archive.choose()) is None:
            nothing = np.empty((0, self._problem.controls.width))
            return Request(self._draws.extend(nothing, length), world, archive=archive)
        if dice.random() < 0.8:
            world = visit.run.world
        inputs, by_known_way = self._go_on(visit)
        return Request(inputs, world, None, visit.run, visit if by_known_way else None, archive)

    def _go_on(self, visit: Visit) -> tuple[Inputs, bool]:
        """Inputs that go on from a cell, and whether they reach it by the known way."""
        dice, parts, length = self._dice, self._parts, self._problem.steps
        run, at = visit.run, visit.steps
        if parts.tighten and dice.random() < 0.5:
            run = tighten(run, at, visit.view, dice) or run
            at = min(at, run.steps)
        if parts.repeat and dice.random() < 0.3:
            return repeated(run, at, length, dice), run is visit.run
        if dice.random() < 0.3:  # The cell may be a dead end that an earlier turn avoids.
            at -= span(dice, min(at, length / 8))
        # A prefix that must be paid for is worth a longer try.
        reach = max(4, int(0.3 * length if self._restores else max(at, 0.5 * length)))
        inputs = self._draws.extend(run.inputs[:at], min(reach, length - at))
        return inputs, run is visit.run and at == visit.steps
