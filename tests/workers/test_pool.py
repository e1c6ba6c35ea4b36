import time
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from breakplay.errors import GameError
from breakplay.exploits.play.host import GameHost
from breakplay.exploits.play.player import Player
from breakplay.spec import spec_from_tables
from breakplay.workers.pool import in_new_process, ready
from breakplay.workers.processes import ProcessPool
from tests import faulty, planted
from tests.support import eventually, play_on, pressing, spec_for


def pool_for(spec, workers=1):
    return ProcessPool(GameHost(spec), workers)


def test_answers_come_in_the_order_of_asking_whatever_their_cost():
    lengths = [20_000, 1, 5, 9_000, *[2] * 200]
    with pool_for(spec_for(), 3) as pool:
        trials = [pressing(*[0] * steps, seed=n)._replace(id=n) for n, steps in enumerate(lengths)]
        results = play_on(pool, *trials)
    assert [(result.id, result.steps) for result in results] == list(enumerate(lengths))


def test_a_game_that_fails_when_asked_for_its_actions_is_explained():
    with pool_for(spec_for("Unready")) as pool, pytest.raises(GameError) as caught:
        play_on(pool, pressing(0))
    assert str(caught.value).startswith("The game did not start: KeyError: 'level' (games.py")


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
    with pool_for(spec) as pool:
        results = play_on(pool, *calls)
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
    with pool_for(spec_from_tables(tables, "test.toml", game.parent)) as pool:
        results = play_on(pool, pressing(0), pressing(3), pressing(0))
    first, second, third = (result.fault for result in results)
    assert first.key == third.key != second.key
    assert (first.file, first.code) == ("game.py", "ctypes.string_at(0)")


@pytest.mark.parametrize(("bug", "cause"), [("abort", "SIGABRT"), ("exit", "exit status 3")])
def test_a_game_that_dies_as_it_starts_is_explained(bug, cause):
    spec = spec_for(faulty.BadStart, {"bug": bug})
    with pool_for(spec) as pool, pytest.raises(GameError, match=f"(?s){cause}.*no display"):
        play_on(pool, pressing(0))


@pytest.mark.parametrize("victim", ["game", "supervisor"])
def test_a_worker_that_is_killed_from_outside_changes_nothing(victim):
    spec = spec_for(planted.Planted, {"bugs": []})
    with pool_for(spec) as pool:
        game = psutil.Process(pool.call(faulty.process_id))
        left = [game, *game.children()]
        for _ in range(50):
            pool.submit((Player.play, (pressing(*[0] * 200),)))
        results = [pool.take().value]
        (game if victim == "game" else game.parent()).kill()
        results += [pool.take().value for _ in range(49)]
        assert pool.call(faulty.process_id) != game.pid
    assert {(result.ending, result.steps) for result in results} == {("limit", 200)}
    assert eventually(lambda: all(map(has_ended, left)), 30)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_answers_that_were_finished_before_a_segfault_are_not_played_again(tmp_path):
    log = tmp_path / "log"
    trials = [pressing(3 * (seed == 5), seed=seed) for seed in range(100)]  # 26 in the first batch.
    with pool_for(spec_for(faulty.Mined, {"bug": "segfault", "log": str(log)})) as pool:
        results = play_on(pool, *trials)
    assert [result.ending for result in results] == [*["limit"] * 5, "crash", *["limit"] * 94]
    assert results[5].fault.cause == "SIGSEGV"
    assert log.read_text() == "".join(f"<{seed}>{'.!'[seed == 5]}" for seed in range(100))


def test_a_call_for_a_new_process_gets_one_wherever_it_stands_in_the_queue():
    plain = (faulty.hash_seed, ())
    with pool_for(spec_for()) as pool:
        for call in [plain, (in_new_process, (7, faulty.hash_seed)), *[plain] * 10]:
            pool.submit(call)
        assert [pool.take().value for _ in range(12)] == ["1", "7", *["1"] * 10]


def test_a_large_answer_that_waits_to_be_read_is_no_hang():
    with pool_for(spec_for(faulty.Mined, timeout=0.5)) as pool:
        pool.call(ready)
        long, raising = (Player.play, (pressing(*[0] * 40_000),)), (Player.play, (pressing(3),))
        for call in [(ready, ())] * 3 + [long, raising] + [(ready, ())] * 3:
            pool.submit(call)
        pool.take()  # The second batch has gone out, and holds both runs.
        time.sleep(2)
        answers = [pool.take().value for _ in range(7)]
    assert (answers[2].steps, answers[3].fault.cause) == (40_000, "ValueError")


def test_a_known_hang_is_not_waited_for_unless_the_trial_is_patient():
    with pool_for(spec_for(faulty.Slow, timeout=2)) as pool:
        known, hasty, patient = play_on(pool, pressing(2), pressing(1), pressing(1, patient=True))
    assert (known.ending, hasty.ending, patient.ending) == ("hang", "hang", "limit")
    assert hasty.fault.key == known.fault.key


def test_known_growth_is_ended_before_the_limit():
    spec = spec_for(faulty.Greedy)
    with pool_for(replace(spec, game=spec.game.model_copy(update={"memory": 500}))) as pool:
        results = play_on(pool, pressing(1), pressing(2), pressing(1))
    assert [result.ending for result in results] == ["limit", "crash", "crash"]
    assert results[1].fault.key == results[2].fault.key
    assert results[2].fault.cause == "out of memory"
