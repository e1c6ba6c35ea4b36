import random

import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st

from breakplay.game import Controls
from breakplay.game.holds import changes
from breakplay.search import Problem, Result
from breakplay.search.default import DefaultSearch, archive
from breakplay.search.default.bandit import Bandit
from breakplay.search.default.courses import final_loop, loop_length, repeated, tighten
from breakplay.search.default.draws import Draws
from breakplay.search.default.edits import Editor
from breakplay.search.default.run import Course, Run
from breakplay.search.default.views import MAX_VIEWS, Views
from breakplay.spec.model import SearchTable
from tests.support import quick

SPACES = [
    spaces.Discrete(1),
    spaces.Discrete(4, start=-2),
    spaces.MultiBinary(3),
    spaces.Box(0, 9, (2,), dtype=np.int64),
    spaces.Tuple((spaces.Discrete(3), spaces.Box(-0.1, 0.1, (2,)))),
]
seeds = st.integers(0, 2**32)


def run_through(places, distance=None):
    """A run whose input at each step is the step's number."""
    column = np.array(places, dtype=np.uint8)[:, None]
    distance = np.zeros(len(places)) if distance is None else np.array(distance, dtype=float)
    inputs = np.arange(len(places), dtype=float)[:, None]
    return Run(inputs, 0, distance, course=Course(column, column))


@quick
@given(st.sampled_from(SPACES), st.integers(1, 30), seeds)
def test_every_edit_gives_valid_inputs_and_keeps_its_parent(space, length, seed):
    controls, dice = Controls(space), random.Random(seed)
    draws = Draws(controls, length, np.random.default_rng(seed), dice)
    parent = draws.extend(np.empty((0, controls.width)), length)
    before, at = parent.copy(), dice.randrange(length)
    edited = [edit(parent, at) for edit in Editor(draws).weights]
    children = [draws.fill(child) for child in edited if len(child)] + draws.openings()
    children.append(repeated(Run(parent, 0, np.zeros(length)), at + 1, length, dice))
    for child in children:
        assert child.shape == parent.shape
        controls.inputs(controls.actions(child))
        assert (child[:, controls.whole] % 1 == 0).all()
    assert (parent == before).all()


@pytest.mark.filterwarnings("error")
@quick
@given(st.sampled_from(SPACES), st.integers(1, 12), seeds)
def test_it_copes_with_any_results(space, length, seed):
    rng, controls = np.random.default_rng(seed), Controls(space)
    search = DefaultSearch(Problem(controls, length, 0.8, seed, SearchTable(), has_near=seed % 2))
    odd = [0, 0, 1, 2, -5, 1e-40, 1e-3, 1e8, 1e30, np.inf, -np.inf, np.nan]
    for _ in range(12):
        for trial in search.ask(3):
            assert 1 <= len(trial.inputs) <= length
            steps = int(rng.integers(len(trial.inputs) + 1))
            skipped = int(rng.integers(steps + 1)) * (rng.random() < 0.3)
            ending = rng.choice(["hit", "abandoned", "limit"]) if steps else "done"
            values = rng.choice(odd, (steps - skipped, 3 + seed % 15)).astype(np.float32)
            result = Result(trial.id, ending, *rng.choice(odd, (2, steps)), values, skipped)
            if (candidate := search.tell(result)) is not None:
                search.judged(candidate, False, [result._replace(id=-1, ending="limit")])


def test_tightening_cuts_only_steps_that_led_nowhere():
    run = run_through([0, 1, 1, 1, 1, 2, 3, 2, 4])
    tight = [tighten(run, 9, 0, random.Random(seed)) for seed in range(50)]
    kept = {tuple(t.inputs[:, 0].astype(int)) for t in tight if t}
    assert (0, 1, 5, 8) in kept
    assert all({0, 1, 5, 8} <= set(steps) for steps in kept)


def test_the_loop_to_repeat_is_the_one_that_pays():
    run = run_through([0, 1, 2, 3, 4, 2], distance=[9, 9, 9, 12, 12, 5])
    lengths = [loop_length(run, 6, random.Random(seed)) for seed in range(100)]
    assert max(set(lengths), key=lengths.count) == 3


@pytest.mark.parametrize(
    ("text", "loop"),
    [("99123123123", (2, 3)), ("112112112112", (0, 3)), ("9123123", (0, 0)), ("1211111", (0, 0))],
)
def test_the_final_loop(text, loop):
    assert final_loop(np.array([[float(digit)] for digit in text])) == loop


def test_the_bandit_turns_to_the_edit_that_pays():
    bandit = Bandit([1, 1, 1], random.Random(0), learns=True)
    for edit in [0, 1, 2] * 20:
        for run in range(1, 5 if edit == 1 else 2):
            bandit.played(edit, run, run * (edit == 1))
    assert [bandit.choose() for _ in range(100)].count(1) > 75


def test_changes():
    inputs = np.array([[1, 0], [1, 0], [1, 2], [0, 2]], dtype=float)
    assert changes(inputs).tolist() == [False, False, True, True]


def test_one_telling_value_among_hundreds_has_a_view_of_its_own():
    rng = np.random.default_rng(0)
    values = rng.integers(256, size=(50, 900)).astype(np.float32)
    values[:, :2], values[:, 200] = 1, np.arange(50) >= 30
    keys, _, _ = Views(900, rng).cells(values)
    assert keys.shape == (50, MAX_VIEWS)
    assert any(len(set(view[:30])) == 1 == len(set(view[30:])) < len(set(view)) for view in keys.T)


def test_the_archive_keeps_the_cheapest_way_to_a_cell():
    store = archive.Archive(50, np.random.default_rng(0), frontier=True)
    for arrival in (30, 10, 20):
        values = np.zeros((40, 3), dtype=np.float32)
        values[arrival - 1 :, 2] = 1
        store.add(Run(np.zeros((40, 1)), 0, np.zeros(40)), values, None, None)
    assert {store.choose().steps for _ in range(100)} == {1, 10}


def test_the_archive_stays_within_its_memory(monkeypatch):
    monkeypatch.setattr(archive, "MAX_BYTES", 100_000)
    rng = np.random.default_rng(0)
    store = archive.Archive(50, rng, frontier=True)
    for _ in range(400):
        values = rng.random((40, 9), dtype=np.float32)
        store.add(Run(rng.random((40, 1)), 0, rng.random(40)), values, None, None)
        assert 0 < store.bytes <= 100_000
        assert store.choose().run.steps == 40
