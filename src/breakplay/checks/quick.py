"""The part of the check that every hunt starts with: seven runs at most."""

from __future__ import annotations

import zlib
from pathlib import Path
from typing import Any

import numpy as np

from breakplay.checks.repeats import WEAKENS, aside
from breakplay.checks.take import ACTION, REWARD, Take, parting
from breakplay.checks.target import held_at_start
from breakplay.checks.values import quoted
from breakplay.checks.watching import Run, Seen, watch
from breakplay.errors import BreakplayError
from breakplay.play.clocks import ClockLog
from breakplay.play.faults import GameFault
from breakplay.play.player import Player
from breakplay.play.pool import HASH_SEED, Pool, in_new_process
from breakplay.search.protocol import Fault

_LONGEST = 500
_SHARE = 1 / 20
_MOST_RUNS = 7
# Each costs a start of the game. Two miss a set of two items one time in four; `check` tries five.
_OTHER_HASH_SEEDS = (2, 3)

_HASH_ORDER = (
    "Play depends on Python's hash seed: {seen}. Every worker has PYTHONHASHSEED={hash_seed}, so "
    "findings replay in breakplay, but a recipe may not hold in a process of your own. Sort a set "
    "of text before you loop over it or choose from it, and use zlib.crc32 in place of hash()."
)
_PROCESS_DIFFERS = (
    "A seed repeats within a process, but not in another: {seen}. Workers then disagree, and a "
    'finding may not replay. "breakplay check" tells the cause.'
)

_Digest = dict[str, Any]
"""A run as a checksum for each step and for each value, which is small enough for the journal."""


def quick_check(pool: Pool, steps: int, budget: int) -> tuple[list[str], int]:
    """Warnings, and the steps played: at most a twentieth of `budget`.

    One game plays a run, another, and the first again, on seeds that a hunt has no other use for.
    If that repeats, games in processes with other hash seeds play it too.
    """
    length = min(steps, _LONGEST, int(budget * _SHARE) // _MOST_RUNS)
    if not length:
        return [], 0
    one, other = Run.numbered(0, length), Run.numbered(2, length)
    spent = 0
    try:
        # A crash takes its call's count of steps with it, so only a call's first run may be new.
        spent = pool.map(_compare, [([other],)])[0][1]
        warnings, more, *digests = pool.map(_compare, [([one, other, one],)])[0]
    except GameFault as error:  # The search will meet it too, and make a finding of it.
        return [], spent + error.fault.step
    for digest in digests:
        others, played = _across_processes(pool, one, digest)
        warnings, more = [*warnings, *others], more + played
    return warnings, spent + more


def _across_processes(pool: Pool, run: Run, here: _Digest) -> tuple[list[str], int]:
    steps = 0

    def differing(*hash_seeds: int) -> list[_Digest]:
        nonlocal steps
        calls = [(seed, _digest_of, run, here["clocks"]) for seed in hash_seeds]
        answers = pool.map(in_new_process, calls)
        digests = [answer for answer in answers if isinstance(answer, dict)]
        steps += sum(answer.step for answer in answers if isinstance(answer, Fault))
        steps += sum(len(digest["steps"]) - 1 for digest in digests)
        return [digest for digest in digests if digest != here]

    if not (others := differing(*_OTHER_HASH_SEEDS)):
        return [], steps
    text = _PROCESS_DIFFERS if differing(HASH_SEED) else _HASH_ORDER
    seen = f"in two processes, with seed {run.seed} and the same inputs, {_apart(here, others[0])}"
    return [text.format(seen=seen, hash_seed=HASH_SEED)], steps


def _apart(one: _Digest, other: _Digest) -> str:
    pairs = list(zip(one["steps"], other["steps"], strict=False))
    step = next((step for step, (a, b) in enumerate(pairs) if a != b), len(pairs) - 1)
    names = [
        name[1:] if name in (REWARD, ACTION) else quoted(name)
        for name in sorted({*one["values"], *other["values"]})
        if one["values"].get(name) != other["values"].get(name)
    ]
    return f"the runs part at step {step}, and differ in {', '.join(names[:5])}"


def _digest_of(player: Player, run: Run, clocks: list[str]) -> _Digest:
    return _digest(watch(player, run).take, clocks)


def _digest(take: Take, clocks: list[str]) -> _Digest:
    names = sorted(take.columns.keys() - clocks)
    table = np.array([take.marks(name, take.first, take.last) for name in names])
    return {
        "clocks": clocks,
        "steps": [zlib.crc32(row.tobytes()) for row in table.T],
        "values": {name: zlib.crc32(row.tobytes()) for name, row in zip(names, table, strict=True)},
    }


def _is_users_python(player: Player) -> bool:
    """No other game can depend on Python's hash seed, so no other is started again for it."""
    game = player.spec.game
    if game.command:
        return any(
            Path(word).name.startswith("py") or word.endswith(".py") for word in game.command
        )
    is_bundled = type(player.game).__module__.startswith("breakplay.games.")
    return not (game.atari or game.browser or is_bundled)


def _compare(player: Player, runs: list[Run]) -> tuple[Any, ...]:
    """Warnings, the steps played and, if other processes should play it too, the first run."""
    played: list[Seen] = []
    logs: list[ClockLog] = []
    try:
        for run in runs:
            pause = len(logs) == 2 and logs[0].steps_to_test() > 0
            logs.append(ClockLog(player.spec, pause))
            played.append(Seen(run, Take()))
            watch(player, run, played[-1], logs[-1])
    except GameFault:
        raise
    except BreakplayError:  # The search will say so. The step that failed was played.
        return [], sum(seen.steps for seen in played) + 1
    warnings = [held_at_start(player.spec, played[:2])]
    clocks = {str(path[0]) for path in logs[0].clocks(logs[-1])}
    if apart := parting(played[0].take, played[-1].take, clocks):
        warnings.append(
            f"The game does not repeat: in two runs with seed {runs[0].seed} and the same "
            f"inputs, {apart}.{aside(player.spec, apart)} {WEAKENS} If the cause is state that "
            "leaks from run to run, the runs of a proof are not independent, and its bound does "
            'not hold. "breakplay check" tells the cause.'
        )
    worth_it = len(runs) > 1 and not apart and _is_users_python(player)
    digests = [_digest(played[0].take, sorted(clocks))] if worth_it else []
    return list(filter(None, warnings)), sum(seen.steps for seen in played), *digests
