"""The part of the check that every hunt starts with: three runs."""

from __future__ import annotations

from breakplay.checks.repeats import WEAKENS, aside
from breakplay.checks.take import Take, parting
from breakplay.checks.target import held_at_start
from breakplay.checks.watching import Run, Seen, watch
from breakplay.errors import BreakplayError
from breakplay.play.player import Player

_LONGEST = 500
_SHARE = 1 / 20


def quick_check(player: Player, budget: int) -> tuple[list[str], int]:
    """Warnings, and the steps played: at most a twentieth of `budget`.

    It plays a run, another, and the first again, on seeds that the hunt has no other use for.
    """
    length = min(player.spec.target.steps, _LONGEST, int(budget * _SHARE) // 3)
    if not length:
        return [], 0
    runs: list[Seen] = []
    try:
        for number in (0, 2, 0):
            runs.append(Seen(Run.numbered(number, length), Take()))
            watch(player, runs[-1].run, runs[-1])
    except BreakplayError:
        # The search will meet this too, and deal with it. The step that failed was played.
        return [], sum(seen.steps for seen in runs) + 1
    warnings = [held_at_start(player.spec, runs[:2])]
    if apart := parting(runs[0].take, runs[2].take):
        warnings.append(
            f"The game does not repeat: in two runs with seed {runs[0].run.seed} and the same "
            f"inputs, {apart}.{aside(player.spec, apart)} {WEAKENS} If the cause is state that "
            "leaks from run to run, the runs of a proof are not independent, and its bound does "
            "not hold. `breakplay check` tells the cause."
        )
    return [warning for warning in warnings if warning], sum(seen.steps for seen in runs)
