from collections import Counter

import numpy as np
import pytest
from gymnasium import spaces

from breakplay import Problem, Result
from breakplay.game import Controls
from breakplay.search.paper import PaperSearch
from breakplay.spec.model import SearchTable

STEPS = 50


def search(**settings):
    controls = Controls(spaces.Discrete(1000))
    return PaperSearch(Problem(controls, STEPS, 0.8, 0, SearchTable(**settings)))


def result(trial, ending, steps=STEPS, near=1.0):
    return Result(trial.id, ending, np.full(steps, near), np.ones(steps))


def test_each_sequence_has_a_fixed_length_and_k_runs_on_new_seeds():
    trials = search(population=4, k=3).ask(100)
    assert list(Counter(trial.inputs.tobytes() for trial in trials).values()) == [3] * 4
    assert {(len(trial.inputs), trial.world) for trial in trials} == {(STEPS, None)}


@pytest.mark.parametrize(
    ("settings", "hits", "flagged"),
    [({}, 10, True), ({}, 9, False), ({"flag_hits": 7}, 7, True), ({"flag_hits": 7}, 6, False)],
)
def test_a_sequence_is_flagged_by_its_hit_count(settings, hits, flagged):
    paper = search(**settings)
    trials = paper.ask(10)
    told = [paper.tell(result(t, "hit" if n < hits else "limit")) for n, t in enumerate(trials)]
    assert [answer is not None for answer in told] == [False] * 9 + [flagged]


def edits(**settings):
    """Where 2,000 offspring first part from their parent, whose runs were lost at 20 and 30."""
    paper = search(population=2, offspring=2000, k=2, **settings)
    trials = paper.ask(4)
    for trial, lost_at in zip(trials, (20, 30, 20, 30), strict=True):
        paper.tell(result(trial, "abandoned", lost_at))
    found = Counter()
    for child in paper.ask(4000)[::2]:
        differences = [np.flatnonzero(child.inputs != parent.inputs) for parent in trials[::2]]
        if all(map(len, differences)):
            found[max(int(where[0]) + 1 for where in differences)] += 1
    return found


def test_targeted_operators_are_chosen_four_times_as_often():
    found = edits(crossover=0.0)
    assert (found[19] + found[29]) / 2000 == pytest.approx(0.8 + 0.2 * 2 / STEPS, abs=0.03)
    assert len(found) == STEPS


@pytest.mark.parametrize(
    ("settings", "positions"),
    [
        ({"crossover": 0.0, "m_targ": 3}, {17, 18, 19, 27, 28, 29}),
        ({"crossover": 0.0, "position": "earliest"}, {19}),
        ({"crossover": 1.0, "position": "earliest", "co_targ": 2}, {19, 20}),
    ],
)
def test_targeted_operators_follow_their_settings(settings, positions):
    assert set(edits(targeted_ratio=1e9, **settings)) == positions


def test_selection_lowers_the_fit():
    paper, means = search(population=20, k=1), []
    for _ in range(30):
        trials = paper.ask(100)
        means.append(np.mean([trial.inputs.mean() for trial in trials]))
        for trial in trials:
            paper.tell(result(trial, "limit", near=trial.inputs.mean()))
    assert means[-1] < means[0] - 100
