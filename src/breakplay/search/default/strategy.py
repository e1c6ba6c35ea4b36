"""Shares the game's steps between exploring and racing."""

from __future__ import annotations

import math
import random
from collections import deque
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
_PATIENCE = 150  # After this many edits in vain, racing has lost a good part of its share.


class _Request(NamedTuple):
    inputs: Inputs
    world: int
    entrant: Entrant | None = None
    parent: Run | None = None
    """An earlier run that may share its first steps."""
    origin: Visit | None = None


class DefaultSearch:
    observes = True

    def __init__(self, problem: Problem, parts: Parts = ALL_PARTS) -> None:
        self._problem, self._parts, length = problem, parts, problem.steps
        rng, dice = np.random.default_rng(problem.seed), random.Random(problem.seed)
        self._dice = dice
        self._draws = Draws(problem.controls, length, rng, dice)
        self._mender = Mender(self._draws, parts)
        self._archive = Archive(length, rng, parts.frontier)
        self._races = Races(length, problem.rate, dice)
        self._first = deque(self._draws.fill(start) for start in problem.starts)
        self._first += self._draws.openings() if parts.openings else []
        self._ids, self._new_worlds = counter(), counter(1000)
        self._asked: dict[int, _Request] = {}
        self._told = 0
        self._restores, self._has_hit = problem.restores, False
        self._credit = 0.0
        """Steps that racing may spend before exploring has its turn."""

    def ask(self, count: int) -> list[Trial]:
        trials = []
        for _ in range(count):
            number, request = next(self._ids), self._race() or self._explore()
            self._asked[number] = request
            trials.append(Trial(number, request.inputs, request.world))
        return trials

    def tell(self, result: Result) -> Inputs | None:
        request, races = self._asked.pop(result.id), self._races
        self._told += 1
        self._has_hit |= result.hit
        distance = result.near if self._problem.has_near else result.gap
        distance = np.where(np.abs(distance) < FAR, distance, np.inf)
        lost = result.ending in ("abandoned", "done")
        run = Run(request.inputs, request.world, distance, result.hit, lost)
        if result.values is not None:
            self._archive.add(run, result.values, request.parent, request.origin)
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

    def _charge(self, steps: int, raced: bool) -> None:
        share = _RACING_SHARE_AFTER_A_HIT if self._has_hit else _RACING_SHARE
        if self._races.lines:
            best = min(self._races.lines, key=lambda line: line.loss)
            share /= math.sqrt(1 + best.stale / _PATIENCE)
        length = self._problem.steps
        self._credit = min(max(self._credit + steps * (share - raced), -20 * length), 6 * length)

    def _race(self) -> _Request | None:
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
        return _Request(entrant.inputs, world, entrant, kin)

    def _explore(self) -> _Request:
        dice, length = self._dice, self._problem.steps
        world = dice.randrange(_SHARED_WORLDS) if self._restores else next(self._new_worlds)
        if self._first:
            return _Request(self._first.popleft(), world)
        afresh = not self._parts.archive or dice.random() < 0.1 + 3 / (self._told + 1)
        if afresh or (visit := self._archive.choose()) is None:
            nothing = np.empty((0, self._problem.controls.width))
            return _Request(self._draws.extend(nothing, length), world)
        if dice.random() < 0.8:
            world = visit.run.world
        inputs, by_known_way = self._go_on(visit)
        return _Request(inputs, world, None, visit.run, visit if by_known_way else None)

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
