import math

import numpy as np
import pytest

from breakplay.hunt.ledger import Ledger
from breakplay.play.player import Job
from breakplay.search import Result
from breakplay.spec.runtime import FAR


@pytest.mark.parametrize(
    ("has_near", "distances", "span"),
    [
        (True, [3, 1, 2], (1, 3)),
        (True, [3, math.nan, -math.inf, 1, math.inf], (1, 3)),
        (True, [2 * FAR, 1], (1, 2 * FAR)),
        (False, [FAR, 2, 1], (1, 2)),
        (True, [math.nan], (None, -math.inf)),
        (False, [], (None, -math.inf)),
    ],
)
def test_missing_distances_are_neither_nearest_nor_farthest(has_near, distances, span):
    ledger, numbers = Ledger(100, None, has_near, None), np.array(distances, dtype=np.float64)
    ledger.searched(Job(0, 0, np.zeros((5, 1))), Result(0, "limit", numbers, numbers))
    assert (ledger.nearest, ledger.farthest) == span
