"""Which sequences deserve another run, another edit, or confirmation.

A line is a first hit, or a sequence that the user gave, with the best of its edited descendants.
Several are kept, because some plans can be made reliable and others cannot.
"""

from __future__ import annotations

import math
import random
from collections import deque
from dataclasses import dataclass, field
from statistics import fmean

from breakplay.game import Inputs
from breakplay.game.holds import changes
from breakplay.search.default.run import Run

_LINES = 8
_ENTRANTS = 8
_RUNS_KEPT = 10
_WORLDS = 16  # Entrants share these first: the same luck compares fairly, and shares saves.
_MOST_RUNS = 60
_SUBMISSIONS = 3
_PRIOR_RUNS = 2.5  # How many runs the parent's record counts for.
_LUCKY_RATE = 0.1  # What to expect of a sequence that is known only to have hit once.


@dataclass(eq=False)
class Line:
    entrants: list[Entrant] = field(default_factory=list)
    """Best first."""
    record: float = math.inf
    stale: int = 0
    """Edits since it last got better, roughly."""

    @property
    def loss(self) -> float:
        return self.entrants[0].loss

    @property
    def rank(self) -> float:
        return self.loss + 0.08 * math.log1p(self.stale / 15)


@dataclass(eq=False)
class Entrant:
    inputs: Inputs
    line: Line
    prior: float = _LUCKY_RATE
    edit: int | None = None
    """The kind of edit that made it."""
    runs: list[Run] = field(default_factory=list)
    """The latest few."""
    worlds: set[int] = field(default_factory=set)
    count: int = 0
    hits: int = 0
    changes: int = 0
    loss: float = 1.0
    children: int = 0
    submissions: int = 0
    busy: bool = False

    @property
    def share(self) -> float:
        return (self.hits + _PRIOR_RUNS * self.prior) / (self.count + _PRIOR_RUNS)

    @property
    def flawless(self) -> bool:
        return all(run.hit for run in self.runs)


class Races:
    def __init__(self, length: int, rate: float, dice: random.Random) -> None:
        self._length, self._dice = length, dice
        self._bar = rate + (1 - rate) * 0.3
        self.lines: list[Line] = []
        self.due: deque[tuple[Entrant, int]] = deque()
        """Entrants to play, each with its world."""
        self._submitted: deque[Entrant] = deque()
        self._nearest, self._farthest = math.inf, -math.inf
        self._usual_changes: int | None = None

    def loss(self, run: Run) -> float:
        """Up to 0.1 for a hit, and from 0.5 to 1 for a miss. Sooner is a little better."""
        if run.hit:
            return 0.1 * run.steps / self._length
        if not self._nearest <= run.nearest < self._farthest:
            return 1.0
        behind = (run.nearest - self._nearest) / (self._farthest - self._nearest)
        return 0.5 + 0.5 * behind + 0.02 * run.nearest_at / self._length

    def note(self, run: Run) -> None:
        """Every run sets the scale on which misses are compared."""
        if math.isfinite(run.nearest) and not self._nearest <= run.nearest <= self._farthest:
            self._nearest = min(self._nearest, run.nearest)
            self._farthest = max(self._farthest, run.nearest)
            for line in self.lines:
                self._rank(line, *line.entrants)
                line.record = line.loss

    def found(self, inputs: Inputs, run: Run) -> None:
        """Start a line, in place of the least promising if there are too many."""
        if len(self.lines) == _LINES:
            self.lines.remove(max(self.lines, key=lambda line: line.rank))
        self.lines.append(Line())
        self.tell(Entrant(inputs, self.lines[-1], worlds={run.world}), run)

    def parent(self) -> Entrant | None:
        """An entrant to edit. One that has not failed yet gets another run instead."""
        if not self.lines:
            return None
        line = min(self.lines, key=lambda line: line.rank + 0.03 * self._noise())
        parent = min(line.entrants, key=lambda entrant: entrant.loss + 0.02 * self._noise())
        if parent.flawless and not parent.busy and parent.submissions < _SUBMISSIONS:
            self._again(parent)
            return None
        if parent.flawless:
            parent = next((other for other in line.entrants if not other.flawless), parent)
        line.stale += 1
        parent.children += 1
        # A lucky record must not keep attracting edits.
        if not parent.busy and parent.count < min(
            1 + parent.children / 3, 40 if parent.hits else 4
        ):
            self._again(parent)
        return parent

    def enter(self, parent: Entrant, inputs: Inputs, world: int, edit: int) -> None:
        prior = 0.9 * parent.share if parent.hits else _LUCKY_RATE
        self._play(Entrant(inputs, parent.line, prior, edit), world)

    def tell(self, entrant: Entrant, run: Run) -> Inputs | None:
        """Take an entrant's run. Returns its inputs if they are ready for confirmation."""
        line, entrant.busy = entrant.line, False
        if line not in self.lines:
            return None
        if run.known and entrant.runs and entrant.runs[-1].known and entrant is line.entrants[0]:
            self.lines.remove(line)
            return None
        if run.hit and not entrant.hits:
            entrant.changes = int(changes(entrant.inputs[: run.steps]).sum())
            if self._usual_changes is None:
                self._usual_changes = entrant.changes
        entrant.runs = [*entrant.runs, run][-_RUNS_KEPT:]
        entrant.count += 1
        entrant.hits += run.hit
        self._rank(line, entrant)
        leader = line.entrants[0]
        if line.loss < line.record - (0.05 if leader.hits else 0.005) and (
            leader.count >= 4 or not leader.hits
        ):
            line.record, line.stale = line.loss, line.stale // 2
        if not run.hit:
            if entrant is leader and entrant.count == 1:
                self._again(entrant)
        elif (entrant.hits + 1) / (entrant.count + 2) >= self._bar:
            if entrant.submissions < _SUBMISSIONS:
                entrant.submissions, entrant.busy = entrant.submissions + 1, True
                self._submitted.append(entrant)
                return entrant.inputs
        elif entrant.count == 1 or self._may_lead(entrant):
            self._again(entrant)
        return None

    def judged(self, done: bool, hits: int, runs: int, failed_in: list[int]) -> None:
        """The verdict on the oldest submission. `done`: there is no more to gain from its line."""
        entrant = self._submitted.popleft()
        entrant.busy = False
        if entrant.line not in self.lines:
            return
        if done:
            self.lines.remove(entrant.line)
            return
        replayed = failed_in[:2]  # To see how they failed. They are counted when they return.
        entrant.hits, entrant.count = entrant.hits + hits, entrant.count + runs - len(replayed)
        self._rank(entrant.line, entrant)
        for world in replayed:
            self._play(entrant, world)

    def _may_lead(self, entrant: Entrant) -> bool:
        best = min(line.loss for line in self.lines)
        hopeful = entrant.loss < best + 0.35 / math.sqrt(entrant.count)
        return hopeful and (entrant.count < _MOST_RUNS or entrant.share > self._bar)

    def _rank(self, line: Line, *changed: Entrant) -> None:
        for entrant in changed:
            entrant.loss = self._expected_loss(entrant)
        entrants = dict.fromkeys([*line.entrants, *changed])
        line.entrants = sorted(entrants, key=lambda entrant: entrant.loss)[:_ENTRANTS]

    def _expected_loss(self, entrant: Entrant) -> float:
        miss = fmean([self.loss(run) for run in entrant.runs if not run.hit] or [0.8])
        if not entrant.hits:
            return miss + 0.05 / entrant.count
        hit = fmean([self.loss(run) for run in entrant.runs if run.hit] or [0.1])
        # Until its runs say otherwise, a sequence with fewer changes is the better bet.
        fuss = math.log((2 + entrant.changes) / (2 + (self._usual_changes or 0)))
        return entrant.share * hit + (1 - entrant.share) * miss + fuss / (8 + entrant.count)

    def _again(self, entrant: Entrant) -> None:
        worlds = range(max(_WORLDS, len(entrant.worlds) + 1))
        self._play(entrant, self._dice.choice([w for w in worlds if w not in entrant.worlds]))

    def _play(self, entrant: Entrant, world: int) -> None:
        entrant.busy = True
        entrant.worlds.add(world)
        self.due.append((entrant, world))

    def _noise(self) -> float:
        return math.log(self._dice.expovariate(1) + 1e-12)
