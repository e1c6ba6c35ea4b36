"""A first look at a game: what it reports, and whether its saved states can be trusted."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from breakplay.errors import GameError
from breakplay.game import Controls, State
from breakplay.game.protocol import offers
from breakplay.play.hands import Hands
from breakplay.play.player import Job, Played, Player
from breakplay.play.sampler import Layout, learn_layout
from breakplay.search.held import held_inputs

_MOST_RUNS = 30
_FIRST_RUN = 40
_CHECK_STEPS = 40


@dataclass(frozen=True)
class Profile:
    controls: Controls
    layout: Layout
    masked: bool
    """Whether sequences are indices into the legal actions."""
    saves: bool
    steps_per_second: float | None
    steps: int
    """What the look cost."""
    hands: Hands
    columns: list[str | None]
    """The names of `Result.values`, where they have one."""


def profile(player: Player, allowance: int) -> Profile:
    """Play at random until the game has shown every value that the spec reads.

    Raises `SpecError` for those that it does not show.
    """
    spec, rng = player.spec, np.random.default_rng(0)
    reported: set[str] = set()
    layouts: list[State] = []

    def watch(action: Any, state: State, *_: Any) -> None:
        if len(layouts) < 8 or not reported.issuperset(state):
            layouts.append(dict(state))
            reported.update(map(str, state))

    spent = 0
    for seed in range(_MOST_RUNS):
        length = min(
            spec.target.steps if seed else _FIRST_RUN, spec.target.steps, allowance - spent
        )
        if length < 1:
            break
        job = Job(0, seed, held_inputs(player.controls, rng, length))
        spent += player.play(job, watch).result.steps
        if not spec.unreported(reported):
            break
    if spent and (problem := spec.unreported(reported)):
        raise problem
    layout = learn_layout(layouts, spec.game_names())
    return Profile(
        player.controls,
        layout,
        player.masked,
        offers(player.game, "save", "restore"),
        player.steps_per_second,
        spent,
        player.hands,
        [*player.monitor.names, *layout.names],
    )


def restore_check_cost(steps: int) -> int:
    """The most steps that `check_restore` plays."""
    return 6 * min(steps, _CHECK_STEPS)


def check_restore(player: Player, layout: Layout) -> tuple[str | None, int]:
    """Why play after a restore differs from plain replay, if it does; and the steps played."""
    rng, length = np.random.default_rng(1), min(player.spec.target.steps, _CHECK_STEPS)
    spent, compared = 0, 0
    jobs = [
        Job(0, seed, held_inputs(player.controls, rng, length), layout, save_every=1)
        for seed in range(3)
    ]
    try:
        # All plain runs come first, so that each restore follows a run with another seed.
        plain = [player.play(job) for job in jobs]
        spent = sum(played.result.steps for played in plain)
        for job, whole in zip(jobs, plain, strict=True):
            if saves := [save for save in whole.saves if save.step < whole.result.steps]:
                rest = player.play(job._replace(start=saves[len(saves) // 3], save_every=0))
                spent += rest.result.steps - rest.result.skipped
                compared += 1
                if problem := differs(whole, rest):
                    return problem, spent
    except GameError as error:
        return str(error), spent
    return (None if compared else "no run was long enough to try it"), spent


def differs(whole: Played, rest: Played) -> str | None:
    """Where a run from a saved state parts from the plain run."""
    a, b, skipped = whole.result.values, rest.result.values, rest.result.skipped
    assert a is not None and b is not None
    for step, (plain, restored) in enumerate(zip(a[skipped:], b, strict=False), skipped + 1):
        if not np.array_equal(plain, restored, equal_nan=True):
            return f"restored at step {skipped}, it differs from plain replay at step {step}"
    return None if len(a) == skipped + len(b) else "the restored run ends at another step"
