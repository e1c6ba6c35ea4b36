"""A DEAP genetic algorithm on held inputs."""

from __future__ import annotations

import random

import numpy as np
from deap import algorithms, base, tools

from benchmarks.search.rivals.driven import Driven
from benchmarks.search.rivals.tally import Tally
from breakplay.core import Inputs
from breakplay.exploits.search import Problem
from breakplay.recipes.holds import held_inputs


class _Fitness(base.Fitness):
    weights = (1.0, -1.0)


class _Individual:
    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs
        self.tally = Tally()
        self.fitness = _Fitness()


class DeapSearch(Driven):
    """A (mu + lambda) GA that copes with noise, and starts afresh when it stalls.

    A newcomer plays once. The `replayed` share of the population, best first, plays again in each
    generation, so that luck wears off. `patience` is the generations allowed without a new best.
    """

    def __init__(
        self,
        problem: Problem,
        population: int = 20,
        crossover: float = 0.3,
        replayed: float = 0.25,
        immigrants: float = 0.1,
        patience: int = 50,
    ) -> None:
        self._size, self._crossover, self._patience = population, crossover, patience
        self._replayed = round(replayed * population)
        self._immigrants = round(immigrants * population)
        self._rng = np.random.default_rng(problem.seed)
        self._toolbox = base.Toolbox()
        self._toolbox.register("clone", lambda parent: _Individual(parent.inputs.copy()))
        self._toolbox.register("mate", self._mate)
        self._toolbox.register("mutate", self._mutate)
        super().__init__(problem)

    def search(self) -> None:
        while True:
            self._evolve()

    def _evolve(self) -> None:
        size, crossover = self._size, self._crossover
        population = tools.selBest(self._evaluated(self._newcomers(size)), size)
        best, stalled = population[0].fitness.wvalues, 0
        while stalled < self._patience:
            parents = tools.selTournament(population, size, tournsize=3)
            young = algorithms.varOr(parents, self._toolbox, size, crossover, 1 - crossover)
            young += self._newcomers(self._immigrants)
            self._evaluated(young + population[: self._replayed])
            # The young come first, so that they win ties and the search can drift over a plateau.
            population = tools.selBest(young + population, size)
            latest = population[0].fitness.wvalues
            best, stalled = (latest, 0) if latest > best else (best, stalled + 1)

    def _newcomers(self, count: int) -> list[_Individual]:
        controls, steps = self.problem.controls, self.problem.steps
        return [_Individual(held_inputs(controls, self._rng, steps)) for _ in range(count)]

    def _evaluated(self, individuals: list[_Individual]) -> list[_Individual]:
        for individual in individuals:
            individual.tally.play(self, individual.inputs)
            individual.fitness.values = individual.tally.reliability, individual.tally.distance
        return individuals

    def _mate(self, a: _Individual, b: _Individual) -> tuple[_Individual, _Individual]:
        rows = tools.cxTwoPoint(list(a.inputs), list(b.inputs))
        a.inputs, b.inputs = map(np.array, rows)
        return a, b

    def _mutate(self, individual: _Individual) -> tuple[_Individual]:
        individual.inputs = self._edited(individual.inputs)
        while random.random() < 0.5:
            individual.inputs = self._edited(individual.inputs)
        return (individual,)

    def _edited(self, inputs: Inputs) -> Inputs:
        """Hold, insert, delete, duplicate or change one slot, over a stretch of any scale."""
        controls, steps = self.problem.controls, self.problem.steps
        start = random.randrange(steps)
        end = min(steps, start + int(max(steps / 3, 2) ** random.random()))
        before, stretch, after = inputs[:start], inputs[start:end], inputs[end:]
        held = controls.sample(self._rng, 1).repeat(len(stretch), axis=0)
        match random.choice(("hold", "insert", "delete", "duplicate", "slot")):
            case "hold":
                parts = [before, held, after]
            case "insert":
                parts = [before, held, stretch, after]
            case "delete":
                parts = [before, after, held]
            case "duplicate":
                parts = [before, *[stretch] * random.randint(2, 5), after]
            case _:
                parts = [before, self._slot_changed(stretch, held), after]
        return np.concatenate(parts)[:steps]

    def _slot_changed(self, stretch: Inputs, held: Inputs) -> Inputs:
        controls, changed = self.problem.controls, stretch.copy()
        slot = random.randrange(controls.width)
        low, high = controls.low[slot], controls.high[slot]
        nudged = np.clip(stretch[:, slot] + random.gauss(0, 0.15) * (high - low), low, high)
        changed[:, slot] = held[:, slot] if controls.whole[slot] else nudged
        return changed
