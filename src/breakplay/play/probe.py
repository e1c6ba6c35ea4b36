"""A first look at a game: what it reports, and whether its saved states can be trusted."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from breakplay.errors import GameError
from breakplay.game import Controls, Inputs, State
from breakplay.game.protocol import offers
from breakplay.play.clocks import ClockLog, Path, find_clocks
from breakplay.play.faults import GameFault, last_words
from breakplay.play.hands import Hands
from breakplay.play.player import Job, Played, Player
from breakplay.play.pool import Pool
from breakplay.play.sampler import Layout, learn_layout
from breakplay.search.held import held_inputs
from breakplay.search.protocol import Fault

_MOST_RUNS = 30
_FIRST_RUN = 40
_CHECK_STEPS = 40
_FAILED_RESETS = {"crash": 12, "hang": 3}
"""In a row, before it is taken that every reset fails."""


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
    faults: list[tuple[Inputs, Fault]]
    """The runs in which the game crashed or hung."""


def look(pool: Pool, allowance: int) -> Profile:
    """The profile of a game that may crash. Raises `GameError` if it fails in every reset."""
    faults: dict[int, Fault] = {}
    while True:
        try:
            found: Profile = pool.map(profile, [(allowance, dict(faults))])[0]
        except GameFault as error:
            fault, before = error.fault, faults.get(error.fault.seed)
            # It failed again, short of where it did before: leave that run out.
            faults[fault.seed] = fault._replace(step=0) if before else fault
            resets = sum(known.step == 0 for known in faults.values())
            if (before and not before.step) or resets == len(faults) >= _FAILED_RESETS[fault.kind]:
                hint = " If it is only slow, raise [game] timeout." * (fault.kind == "hang")
                raise GameError(
                    f"The game fails in every reset: {fault}{hint}{last_words(fault.output)}"
                ) from None
            if fault.kind == "hang" and fault.line:
                pool.expect_hangs(frozenset(f.key for f in faults.values() if f.kind == "hang"))
        else:
            pool.expect_hangs(frozenset())
            return found


def profile(player: Player, allowance: int, faults: Mapping[int, Fault] = {}) -> Profile:
    """Play at random until the game has shown every value that the spec reads.

    Raises `SpecError` for those that it does not show. `faults` holds, by seed, what went wrong
    in earlier attempts: those runs stop short of it.
    """
    spec, rng = player.spec, np.random.default_rng(0)
    reported: set[str] = set()
    layouts: list[State] = []
    clocks: set[Path] = set()

    def watch(action: Any, state: State, *_: Any) -> None:
        log.add(state)
        if len(layouts) < 8 or not reported.issuperset(state):
            layouts.append(dict(state))
            reported.update(map(str, state))

    spent, wasted, faulted = 0, 0, list[tuple[Inputs, Fault]]()
    for seed in range(_MOST_RUNS):
        length = min(
            spec.target.steps if seed else _FIRST_RUN, spec.target.steps, allowance - spent
        )
        if length < 1:
            break
        job = Job(0, seed, held_inputs(player.controls, rng, length))
        if fault := faults.get(seed):
            faulted.append((player.as_played(job), fault))
            wasted += spent + fault.step  # The attempt that ended there.
            if not fault.step:
                continue
            job = Job(0, seed, faulted[-1][0][: fault.step - 1], exact=True)
        log, known = ClockLog(spec), len(layouts)
        spent += player.play(job, watch).result.steps
        if len(layouts) > known:
            found, steps = find_clocks(player, job, log, allowance - spent)
            clocks, spent = clocks | found, spent + steps
        if not spec.unreported(reported):
            break
    if spent and (problem := spec.unreported(reported)):
        raise problem
    layout = learn_layout(layouts, spec.game_names(), spec.target.steps, clocks)
    return Profile(
        player.controls,
        layout,
        player.masked,
        offers(player.game, "save", "restore"),
        player.steps_per_second,
        spent + wasted,
        player.hands,
        [*player.monitor.names, *layout.names],
        faulted,
    )


def restore_check_cost(steps: int) -> int:
    """The most steps that `check_restore` plays."""
    return 6 * min(steps, _CHECK_STEPS)


def restore_problem(pool: Pool, layout: Layout) -> tuple[str | None, int]:
    """`check_restore`, for a game that may crash. The runs may be to blame, and not the saves."""
    spent, longest = 0, _CHECK_STEPS
    while True:
        try:
            problem, steps = pool.map(check_restore, [(layout, longest)])[0]
        except GameFault as error:
            spent, longest = spent + error.fault.step, min(longest * 2 // 3, error.fault.step - 1)
            if longest < 2:
                return f"it failed while they were checked, with {error.fault}".rstrip("."), spent
        else:
            return problem, spent + steps


def check_restore(
    player: Player, layout: Layout, longest: int = _CHECK_STEPS
) -> tuple[str | None, int]:
    """Why play after a restore differs from plain replay, if it does; and the steps played."""
    rng, length = np.random.default_rng(1), min(player.spec.target.steps, _CHECK_STEPS)
    spent, compared = 0, 0
    jobs = [
        Job(0, seed, held_inputs(player.controls, rng, length)[:longest], layout, save_every=1)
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
    except GameFault:
        raise  # The game must be replaced.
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
