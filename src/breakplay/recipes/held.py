"""Random inputs as a player gives them: each is held for a while."""

from __future__ import annotations

import numpy as np

from breakplay.core import Controls, Inputs


def held_inputs(controls: Controls, rng: np.random.Generator, steps: int) -> Inputs:
    """`steps` rows. The usual hold is drawn anew for each call, from one step to half of all."""
    usual = max(steps / 2, 2) ** rng.random()
    changes = rng.random(steps) * usual < 1
    changes[0] = False
    which = np.add.accumulate(changes, dtype=np.intp)
    return controls.sample(rng, int(which[-1]) + 1).take(which, axis=0)
