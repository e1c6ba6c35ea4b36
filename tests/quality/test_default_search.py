"""Does the default strategy find things? Budgets are a few times what it usually needs."""

import dataclasses
from statistics import median

import pytest

from benchmarks.games.planted import Combo
from benchmarks.inline import hunt_inline
from benchmarks.search.tasks import TASKS
from breakplay.search import STRATEGIES
from breakplay.spec import spec_from_tables
from tests.support import ROOT

SEEDS = (1, 2, 3)


def steps_to_finding(spec, budget, strategy="default"):
    outcomes = [hunt_inline(spec, STRATEGIES[strategy], seed, budget) for seed in SEEDS]
    return median(o.findings[0].found_at_step if o.findings else float("inf") for o in outcomes)


def changed(task, **target):
    spec = TASKS[task].spec()
    return dataclasses.replace(spec, target=spec.target.model_copy(update=target))


@pytest.mark.parametrize(
    ("task", "budget"),
    [
        pytest.param("combo", 80_000, id="a repeated combo"),
        pytest.param("market", 100_000, id="a misleading near"),
        pytest.param("vault", 200_000, id="stages hidden in 300 values"),
        pytest.param("frozen_lake", 80_000, id="a sparse reward"),
    ],
)
def test_it_finds(task, budget):
    assert steps_to_finding(TASKS[task].spec(), budget) <= budget


def test_it_finds_with_analogue_and_mixed_actions():
    """Nothing hints at the seam, and about half of all hunts find it within this budget."""
    hunts = (hunt_inline(TASKS["clip"].spec(), STRATEGIES["default"], s, 300_000) for s in range(6))
    assert any(outcome.findings for outcome in hunts)


@pytest.mark.parametrize("task", ["combo", "market"])
def test_it_works_from_unwanted_alone(task):
    assert steps_to_finding(changed(task, near=None), 100_000) <= 100_000


def test_it_finds_what_random_play_does_not():
    spec = TASKS["combo"].spec()
    assert steps_to_finding(spec, 80_000) < steps_to_finding(spec, 80_000, "random")


class SavingCombo(Combo):
    def save(self):
        return self.random.getstate(), self.boss_hp, self.hp, self.stun, self.last

    def restore(self, saved):
        noise, self.boss_hp, self.hp, self.stun, self.last = saved
        self.random.setstate(noise)


def test_saved_states_make_runs_cheaper():
    def steps_a_run(game):
        tables = {
            "game": {"python": f"{__file__}:{game}"},
            "target": {"unwanted": "boss_hp <= -1000", "steps": 60},
        }
        spec = spec_from_tables(tables, "combo.toml", ROOT)
        outcome = hunt_inline(spec, STRATEGIES["default"], 1, 20_000)
        assert not any("restore" in line for line in outcome.advice)
        return outcome.steps / outcome.last.runs

    assert steps_a_run("SavingCombo") < 0.7 * steps_a_run("Combo")
