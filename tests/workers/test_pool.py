from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest

from breakplay.errors import GameError
from breakplay.exploits.play.player import Job, Player
from breakplay.spec import spec_from_tables
from breakplay.workers.processes import ProcessPool
from tests import faulty, planted
from tests.support import eventually, spec_for


def test_answers_come_in_the_order_of_asking_whatever_their_cost():
    lengths = [20_000, 1, 5, 9_000, *[2] * 200]
    with ProcessPool(spec_for(), 3) as pool:
        jobs = [(Job(n, n, np.zeros((length, 1))),) for n, length in enumerate(lengths)]
        results = [played.result for played in pool.map(Player.play, jobs)]
    assert [(result.id, result.steps) for result in results] == list(enumerate(lengths))


def test_a_game_that_fails_when_asked_for_its_actions_is_explained():
    with ProcessPool(spec_for("Unready"), 1) as pool, pytest.raises(GameError) as caught:
        pool.map(Player.play, [(Job(0, 0, np.zeros((1, 1))),)])
    assert str(caught.value).startswith("The game did not start: KeyError: 'level' (games.py")


def pressing(*actions, seed=0):
    return (Job(0, seed, np.array(actions, dtype=float)[:, None]),)


@pytest.mark.parametrize(
    ("bug", "ending", "cause", "code"),
    [
        ("raise", "crash", "ValueError", "np.zeros(2).reshape(3)"),
        ("quit", "crash", "SystemExit", "sys.exit(4)"),
        ("recurse", "crash", "RecursionError", "go_wrong(bug)"),
        ("exit", "crash", "exit status 3", ""),
        ("abort", "crash", "SIGABRT", "os.abort()"),
        ("kill", "crash", "SIGKILL", ""),
        ("grow", "crash", "out of memory", "while len(hoard) < 200:"),
        ("engine", "crash", "SIGSEGV", ""),
        ("sleep", "hang", "timeout", "time.sleep(300)"),
        ("hold the interpreter", "hang", "timeout", "sum(range(10**15))"),
    ],
)
def test_a_fault_costs_one_run(bug, ending, cause, code):
    spec = spec_for(faulty.Mined, {"bug": bug}, timeout=1 if ending == "hang" else 60)
    spec = replace(spec, game=spec.game.model_copy(update={"memory": 200}))
    calls = [*[pressing(2, 0, 1)] * 20, pressing(0, 0, 3, 0, seed=7), *[pressing(2, 0, 1)] * 20]
    with ProcessPool(spec, 1) as pool:
        results = [played.result for played in pool.map(Player.play, calls)]
    assert [result.ending for result in results] == [*["hit"] * 20, ending, *["hit"] * 20]
    fault = results[20].fault
    assert (fault.cause, fault.code, fault.step, fault.seed) == (cause, code, 3, 7)
    assert results[20].steps == 3
    assert fault.output.endswith("last words")


def test_two_segfaults_are_told_apart_in_a_folder_of_any_name(tmp_path):
    game = tmp_path / "jeu à 二" / "game.py"
    game.parent.mkdir()
    game.write_text(Path(faulty.__file__).read_text())
    tables = {
        "game": {"python": "game.py:TwoSegfaults"},
        "target": {"unwanted": "done", "steps": 1},
    }
    with ProcessPool(spec_from_tables(tables, "test.toml", game.parent), 1) as pool:
        played = pool.map(Player.play, [pressing(0), pressing(3), pressing(0)])
    first, second, third = (item.result.fault for item in played)
    assert first.key == third.key != second.key
    assert (first.file, first.code) == ("game.py", "ctypes.string_at(0)")


@pytest.mark.parametrize(("bug", "cause"), [("abort", "SIGABRT"), ("exit", "exit status 3")])
def test_a_game_that_dies_as_it_starts_is_explained(bug, cause):
    spec = spec_for(faulty.BadStart, {"bug": bug})
    with ProcessPool(spec, 1) as pool, pytest.raises(GameError, match=f"(?s){cause}.*no display"):
        pool.map(Player.play, [pressing(0)])


@pytest.mark.parametrize("victim", ["game", "keeper"])
def test_a_worker_that_is_killed_from_outside_changes_nothing(victim):
    spec = spec_for(planted.Planted, {"bugs": []})
    with ProcessPool(spec, 1) as pool:
        game = psutil.Process(pool.map(faulty.process_id, [()])[0])
        left = [game, *game.children()]
        for _ in range(50):
            pool.submit(Player.play, *pressing(*[0] * 200))
        results = [pool.take().result]
        (game if victim == "game" else game.parent()).kill()
        results += [pool.take().result for _ in range(49)]
        assert pool.map(faulty.process_id, [()]) != [game.pid]
    assert {(result.ending, result.steps) for result in results} == {("limit", 200)}
    assert eventually(lambda: all(map(has_ended, left)), 30)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(("bug", "limit"), [("sleep", {"timeout": 0.5}), ("grow", {"memory": 200})])
def test_a_known_fault_is_not_waited_for(bug, limit):
    loose = spec_for(faulty.Mined, {"bug": bug}, timeout=20)
    with ProcessPool(replace(loose, game=loose.game.model_copy(update=limit)), 1) as pool:
        known = pool.map(Player.play, [pressing(3)])[0].result.fault
    ticks = []
    with ProcessPool(loose, 1, lambda: ticks.append(None)) as pool:
        pool.map(Player.play, [pressing(0)])
        ticks.clear()
        pool.expect_hangs(frozenset([known.key]))
        assert pool.map(Player.play, [pressing(3)])[0].result.fault.key == known.key
    assert len(ticks) < 150  # The whole timeout takes 200.
