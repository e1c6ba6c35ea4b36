import numpy as np
import pytest

from breakplay.errors import GameError
from breakplay.play.player import Job, Player
from breakplay.play.pool import ProcessPool
from tests.support import spec_for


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
