"""Does a seed repeat? If not, more runs in fresh processes tell the cause."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from breakplay.checks.checkup import Checkup, counted
from breakplay.checks.rig import Rig
from breakplay.checks.take import ACTION, REWARD, Parting, parting
from breakplay.checks.values import quoted
from breakplay.checks.watching import Run, Seen, clocks_in
from breakplay.play.clocks import spoken
from breakplay.spec import Spec

# Two items of a set change places in half of all processes, so one other process is too few.
_OTHER_PROCESSES = 5
_RUNS_IN_LATER_ONES = 4

WEAKENS = (
    "It can still be hunted, and rates are still measured. But the same --seed will not give the "
    "same hunt, a finding's seed will not show its run again, and recheck cannot tell where a "
    "patch changed the game."
)
_CAUSES = {
    "not-repeatable": (
        "A seed does not repeat: {seen}.{aside} " + WEAKENS + " Draw all noise from the seed "
        "that reset gets, and count steps in place of reading a clock. Look also for threads, "
        "and for files that outlive a run."
    ),
    "state-leak": (
        "State leaks from one run into the next: {seen}.{aside} A fresh process that plays the "
        "same runs in the same order shows the same values, so earlier runs are the cause. The "
        "runs of a proof are then not independent, and a finding may need a history that nobody "
        "recorded. Make reset rebuild everything: counters, caches, class attributes, and random "
        "generators, which must start from its seed."
    ),
    "hash-order": (
        "Play depends on Python's hash seed: {seen}.{aside} Each worker has its own, so workers "
        "disagree and a finding may not replay. Sort a set of text before you loop over it or "
        "choose from it, and use zlib.crc32 in place of hash()."
    ),
    "process-differs": (
        "A seed repeats within a process, but not in another: {seen}.{aside} Workers then "
        "disagree, and a finding may not replay. Look for what is chosen once at start-up: an "
        "unseeded generator, the time, the process id, or an order that follows objects' "
        "addresses. Choose it in reset, from the seed."
    ),
}


class _Clash(NamedTuple):
    """Two runs that should have been the same."""

    run: Run
    parting: Parting


def check_repeats(rig: Rig, runs: Sequence[Run], checkup: Checkup) -> list[Seen] | None:
    """What each of the runs shows, if they all repeat. Otherwise this reports the cause."""
    with rig.process(1) as process:
        first = [process.play(run) for run in runs]
        # Backwards, so that each follows another run than before, and the last follows itself.
        second = [process.play(run) for run in reversed(runs)]
    if clash := _clash(first, second[::-1]):
        if _found_clocks(rig, clash):
            return check_repeats(rig, runs, checkup)
        again = _replayed(rig, 1, [*first, *second])
        how = "in two runs with seed {seed} and the same inputs"
        _report(rig.spec, checkup, "state-leak" if again else "not-repeatable", clash, how)
        return None
    processes = 1
    for hash_seed in range(2, 2 + _OTHER_PROCESSES):
        if processes > 1 and rig.used + rig.start_seconds / rig.seconds > 0.6:
            break
        # Each starts with another run, in case the first run of a process leaves something.
        turn = processes % len(first)
        expected = [*first[turn:], *first[:turn]][: None if processes == 1 else _RUNS_IN_LATER_ONES]
        with rig.process(hash_seed) as process:
            elsewhere = [process.play(seen.run) for seen in expected]
        if clash := _clash(expected, elsewhere):
            if _found_clocks(rig, clash):
                return check_repeats(rig, runs, checkup)
            how = "in two processes, with seed {seed} and the same inputs"
            _report(rig.spec, checkup, _cause(rig, first, elsewhere, hash_seed), clash, how)
            return None
        processes += 1
    if rig.clocks:
        names = ", ".join(sorted(map(spoken, rig.clocks)))
        checkup.note(
            "wall-clock",
            f"Read off the wall clock, and left out: {names:.300}. The spec "
            "does not read that, and play repeats without it.",
        )
    longest = max(seen.steps for seen in first)
    checkup.passed.append(
        f"Seeds repeat, and no state leaks: {counted(len(runs), 'run')} of up to "
        f"{counted(longest, 'step')}, played again in other orders and in {processes} processes."
    )
    return first


def _found_clocks(rig: Rig, clash: _Clash) -> bool:
    """Whether the run has wall clocks that were not known. From now on they are left out."""
    if clash.parting.everywhere & {REWARD, ACTION, "obs"}:
        return False
    with rig.process(1) as process:
        found, steps = process.call(clocks_in, clash.run)
    known, rig.steps = rig.clocks, rig.steps + steps
    rig.clocks = known.union(found)
    return rig.clocks != known


def _cause(rig: Rig, first: list[Seen], elsewhere: list[Seen], hash_seed: int) -> str:
    """The two processes differed in their hash seed, in their order of runs, and in being two."""
    if _replayed(rig, 1, elsewhere):
        leaks = _replayed(rig, 1, first)
        return "state-leak" if leaks else "process-differs"
    # A start-up choice with few outcomes can repeat by luck, so both sides must.
    follows = _replayed(rig, hash_seed, elsewhere) and _replayed(rig, 1, first)
    return "hash-order" if follows else "process-differs"


def _replayed(rig: Rig, hash_seed: int, history: list[Seen]) -> bool:
    """Whether a fresh process that plays these runs in this order shows just the same."""
    with rig.process(hash_seed) as process:
        return not any(parting(seen.take, process.play(seen.run).take) for seen in history)


def _clash(ones: Sequence[Seen], others: Sequence[Seen]) -> _Clash | None:
    """The one that shows soonest in its run, with all values that differ in any."""
    pairs = zip(ones, others, strict=True)
    found = [(one.run, apart) for one, other in pairs if (apart := parting(one.take, other.take))]
    if not found:
        return None
    run, soonest = min(found, key=lambda item: item[1].at.step)
    everywhere = frozenset().union(*(apart.everywhere for _, apart in found))
    return _Clash(run, Parting(soonest.at, soonest.seen, everywhere))


def _report(spec: Spec, checkup: Checkup, code: str, clash: _Clash, how: str) -> None:
    seen = f"{how.format(seed=clash.run.seed)}, {clash.parting}"
    checkup.problem(code, _CAUSES[code].format(seen=seen, aside=aside(spec, clash.parting)))


def aside(spec: Spec, apart: Parting) -> str:
    """A sentence, with a leading space, if the difference may be only a timer or the like."""
    names = apart.everywhere
    if len(names) > 3 or names & {REWARD, ACTION, "obs", "score", *spec.game_names()}:
        return ""
    return (
        f" Only {', '.join(map(quoted, sorted(names)))} differed, which the spec does not read. "
        "If that is a timer or the like, leave it out: the search looks at every value."
    )
