"""The genetic algorithm of Chan et al. 2004."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field
from itertools import count as counter

import numpy as np

from breakplay.game import Inputs
from breakplay.search import chan
from breakplay.search.protocol import Problem, Result, Trial


@dataclass
class _Individual:
    inputs: Inputs
    results: list[Result] = field(default_factory=list)
    fit: chan.Fit = field(default=chan.Fit(0, 0.0))
    upsets: list[int] = field(default_factory=list)


class PaperSearch:
    """Sequences of fixed length, k runs each, bred by plain and targeted operators.

    The paper leaves selection open. Here parents win a tournament, and each generation's
    offspring compete with the population for its places.
    """

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._settings = problem.settings
        self._rng = np.random.default_rng(problem.seed)
        self._ids = counter()
        self._population: list[_Individual] = []
        self._born: list[_Individual] = []
        self._unasked: deque[_Individual] = deque()
        self._asked: dict[int, _Individual] = {}
        for index in range(max(self._settings.population, len(problem.starts))):
            inputs = problem.controls.sample(self._rng, problem.steps)
            if index < len(problem.starts):
                inputs[: len(problem.starts[index])] = problem.starts[index]
            self._add(inputs)

    def ask(self, count: int) -> list[Trial]:
        if not self._unasked and not self._asked:
            self._next_generation()
        trials = []
        for _ in range(min(count, len(self._unasked))):
            individual = self._unasked.popleft()
            trials.append(Trial(next(self._ids), individual.inputs))
            self._asked[trials[-1].id] = individual
        return trials

    def tell(self, result: Result) -> Inputs | None:
        individual, settings = self._asked.pop(result.id), self._settings
        results = individual.results
        results.append(result)
        if len(results) < settings.k:
            return None
        individual.fit = chan.fit(results, self._problem.steps, settings.max_penalty)
        upsets = (chan.upset(r, settings.lose_goal, settings.lose_from == "zero") for r in results)
        individual.upsets = [j for j in upsets if j is not None]
        results.clear()
        flagged = settings.k - individual.fit.misses >= (settings.flag_hits or settings.k)
        return individual.inputs if flagged else None

    def _add(self, inputs: Inputs) -> None:
        self._born.append(_Individual(inputs))
        self._unasked.extend([self._born[-1]] * self._settings.k)

    def _next_generation(self) -> None:
        # The young come first, so that they win ties and the search can drift over a plateau.
        ranked = sorted(self._born + self._population, key=lambda individual: individual.fit)
        self._population, self._born = ranked[: self._settings.population], []
        for _ in range(self._settings.offspring or self._settings.population // 2):
            self._add(self._breed())

    def _select(self) -> _Individual:
        entrants = self._rng.integers(len(self._population), size=self._settings.tournament)
        return self._population[int(entrants.min())]

    def _breed(self) -> Inputs:
        rng, settings, steps = self._rng, self._settings, self._problem.steps
        parent = self._select()
        crossing = steps > 1 and rng.random() < settings.crossover
        if parent.upsets and rng.random() * (settings.targeted_ratio + 1) >= 1:
            earliest = settings.position == "earliest"
            j = min(parent.upsets) if earliest else int(rng.choice(parent.upsets))
            i = chan.targeted_position(j, settings.co_targ if crossing else settings.m_targ, rng)
        else:
            i = int(rng.integers(1, steps if crossing else steps + 1))
        if crossing:
            return chan.crossover(parent.inputs, self._select().inputs, i)
        return chan.mutation(parent.inputs, i, self._problem.controls, rng)
