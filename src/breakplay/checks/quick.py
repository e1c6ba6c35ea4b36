"""The part of the check that every hunt starts with: four runs."""

from __future__ import annotations

from breakplay.checks.repeats import WEAKENS, aside
from breakplay.checks.take import Take, parting
from breakplay.checks.target import held_at_start
from breakplay.checks.watching import Run, Seen, watch
from breakplay.errors import BreakplayError
from breakplay.play.faults import GameFault
from breakplay.play.player import Player
from breakplay.play.pool import Pool

_LONGEST = 500
_SHARE = 1 / 20


def quick_check(pool: Pool, steps: int, budget: int) -> tuple[list[str], int]:
    """Warnings, and the steps played: at most a twentieth of `budget`.

    One game plays a run, another, and the first again, on seeds that a hunt has no other use for.
    """
    length = min(steps, _LONGEST, int(budget * _SHARE) // 4)
    if not length:
        return [], 0
    one, other = Run.numbered(0, length), Run.numbered(2, length)
    spent = 0
    try:
        # A crash takes its call's count of steps with it, so only a call's first run may be new.
        spent = pool.map(_compare, [([other],)])[0][1]
        warnings, more = pool.map(_compare, [([one, other, one],)])[0]
    except GameFault as error:  # The search will meet it too, and make a finding of it.
        return [], spent + error.fault.step
    return warnings, spent + more


def _compare(player: Player, runs: list[Run]) -> tuple[list[str], int]:
    played: list[Seen] = []
    try:
        for run in runs:
            played.append(Seen(run, Take()))
            watch(player, run, played[-1])
    except GameFault:
        raise
    except BreakplayError:  # The search will say so. The step that failed was played.
        return [], sum(seen.steps for seen in played) + 1
    warnings = [held_at_start(player.spec, played[:2])]
    if apart := parting(played[0].take, played[-1].take):
        warnings.append(
            f"The game does not repeat: in two runs with seed {runs[0].seed} and the same "
            f"inputs, {apart}.{aside(player.spec, apart)} {WEAKENS} If the cause is state that "
            "leaks from run to run, the runs of a proof are not independent, and its bound does "
            'not hold. "breakplay check" tells the cause.'
        )
    return [warning for warning in warnings if warning], sum(seen.steps for seen in played)
