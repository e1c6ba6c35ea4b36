"""What was learnt about a finding, in sentences."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from breakplay.report import words
from breakplay.report.plans import in_words

if TYPE_CHECKING:
    from breakplay.core import Fault
    from breakplay.exploits.findings import Evidence
    from breakplay.exploits.findings.finding import Finding, Jittered
    from breakplay.exploits.hunt.recheck import Recheck
    from breakplay.exploits.play.trace import Difference

_STILL_WORKS = 0.8  # Of its rate without jitter.
_DID = {"target": "hit", "crash": "crashed", "hang": "hung"}
DOES = {
    "target": "hits",
    "crash": "crashes",
    "hang": "hangs",
    "never": "happens",
    "reach": "gets there",
    "trap": "ends in the same place",
}
MEANINGS = {
    "present": "The recipe still works.",
    "moved": "The old recipe no longer works, but another one does.",
    "weakened": "It works less often, but still clearly more often than random play.",
    "fixed": "The recipe no longer works, and a search found no other way.",
    "inconclusive": "This does not show whether it is fixed.",
    "reachable": "A player can still get there.",
    "unreachable": "The old route no longer gets there, and a search found no other.",
}


def verdict_lines(recheck: Recheck) -> Iterator[str]:
    finding = recheck.finding
    accepted = (
        ""
        if finding.accepted is None
        else f" (accepted{finding.accepted and ': '}{finding.accepted})"
    )
    yield f"{finding.file}: {recheck.verdict}{accepted}"
    yield from (f"  {line}" for line in details(recheck, recheck.difference))


def details(recheck: Recheck, difference: Difference | None) -> Iterator[str]:
    finding, today, speed = recheck.finding, recheck.today, recheck.steps_per_second
    if recheck.game:
        yield f"Played {recheck.game}."
    if today:
        bound = (
            words.at_least(today.lower)
            if recheck.verdict == "present"
            else words.at_most(today.upper)
        )
        then, now = f"{finding.hits} of {finding.runs}", f"{today.hits} of {today.runs}"
        yield f"The recipe {_DID[finding.kind]} in {then} runs, and now in {now} ({bound})."
    if recheck.repeats is not None:
        still = (
            f"still {DOES[finding.kind]}" if recheck.repeats else f"no longer {DOES[finding.kind]}"
        )
        yield f"On seed {finding.seed}, its recipe {still.replace('happens', 'makes it happen')}."
    if recheck.fault:
        yield failure(recheck.fault)
    if recheck.unseen:
        yield str(recheck.unseen)
    if difference:
        step, names = difference
        when = f" ({words.duration(step, speed)})" if speed and step else ""
        yield f"The game first differs at step {step}{when}, in {', '.join(names)}."
    elif today and finding.trace:
        yield "Its recorded run goes exactly as it did."
    if recheck.variant:
        told, rate = recheck.variant
        yield f"A variant hits in {rate.hits} of {rate.runs} runs: {in_words(told, speed)}"
    if chance := recheck.random_play:
        yield f"Random play hits in {chance.hits} of {chance.runs} runs."
    if recheck.others:
        yield "The target is still reached, in another way that has no finding."
    if moved := recheck.moved_to:
        yield f"New recipe: {in_words(moved.told, speed)}"
        new = moved.finding
        how = f"in {new.rate}" if recheck.repeats is None and new.runs else f"on seed {new.seed}"
        yield f"It {'is a trap' if new.kind == 'trap' else DOES[new.kind]} {how}: {new.file}"
    elif recheck.searched:
        sought = "trap" if finding.kind == "trap" else "way"
        yield f"No {sought} was confirmed in {recheck.searched:,} game steps of search."
    if recheck.doubt:
        yield recheck.doubt


def failure(fault: Fault) -> str:
    when = f"at step {fault.step:,}" if fault.step else "in the reset"
    return f"It {DOES[fault.kind]} {when}: {words.shorten(str(fault), 300)}"


def frequency(finding: Finding) -> str:
    """Of a crash or a hang."""
    if not finding.runs:
        return "Seen once. The hunt stopped before it was measured: --resume does that."
    if finding.hits:
        return f"Reproduced on fresh seeds in {finding.rate}."
    return (
        f"Seen on seed {finding.seed}, and in none of {finding.runs:,} runs on fresh seeds "
        f"({words.at_most(finding.rate.upper)}). It is rare, or it depends on earlier runs."
    )


def reliability(finding: Finding) -> str:
    """Of a witness."""
    if finding.fault:
        return frequency(finding)
    if finding.proved is not None:
        return f"Proved on fresh seeds: it works in {finding.rate}."
    if not finding.runs:
        return f"Seen on seed {finding.seed}, and not tried on others."
    return (
        f"Seen on seed {finding.seed}, and in {finding.hits:,} of "
        f"{words.count(finding.runs, 'run')} on other seeds."
    )


def fault_lines(finding: Finding) -> Iterator[str]:
    if fault := finding.fault:
        yield failure(fault)
        yield frequency(finding)
        if said := fault.output.strip().splitlines():
            yield f"Its last output: {words.shorten(said[-1], 200)}"


def shrinking(evidence: Evidence) -> str:
    if not (was := evidence.finding.shrunk_from):
        return ""
    if plan := evidence.finding.plan:
        rules = sum(len(s.get("rules", ())) + ("until" in s) for s in plan["stages"])
        then = f"{words.count(was.rules, 'rule')} in {words.count(was.changes + 1, 'stage')}"
        is_same = (was.rules, was.changes + 1) == (rules, len(plan["stages"]))
        return "" if is_same else f"Shrunk from {then} to {rules} in {len(plan['stages'])}."
    if was.rules:
        return "It was found as a plan, but works without watching the game."
    changes = len(words.stretches(evidence.labels)) - 1
    return (
        f"Shrunk from {words.count(was.steps, 'step')} and {words.count(was.changes, 'change')} "
        f"of input to {len(evidence.finding.actions):,} and {changes:,}."
    )


def timing(finding: Finding, speed: float | None) -> str:
    if not finding.jitter:
        return ""
    for index, point in enumerate(finding.jitter):
        if point.rate.share < _STILL_WORKS * finding.rate.share:
            falls = (
                f"falls to {words.percent(point.rate.share)} with errors of {error(point, speed)}"
            )
            if not index:
                return f"Its timing must be exact: it {falls}."
            survived = error(finding.jitter[index - 1], speed)
            return f"It survives timing errors of {survived}, and {falls}."
    return f"Timing hardly matters: it survives errors of {error(finding.jitter[-1], speed)}."


def reacting(finding: Finding, speed: float | None) -> str:
    """Of a plan."""
    if not (curve := finding.reactions):
        return ""
    works = [point for point in curve if point.rate.share >= _STILL_WORKS * finding.rate.share]
    slower = [point for point in curve if not works or point.steps > works[-1].steps]
    if not slower:
        return f"It works even with a reaction time of {error(curve[-1], speed)}."
    falls = f"falls to {words.percent(slower[0].rate.share)} at {error(slower[0], speed)}"
    if not works:
        return f"It needs just the reaction time that it was found with, and {falls}."
    if not works[-1].steps:
        return f"It needs instant reactions: it {falls}."
    early = " A faster player must wait that long." * (works[0] is not curve[0])
    return f"It works with a reaction time of {error(works[-1], speed)}, and {falls}.{early}"


def error(point: Jittered, speed: float | None) -> str:
    if speed := words.known_speed(speed):
        return f"{point.steps / speed * 1000:.0f} ms"
    return f"{point.steps:g} step{'s' * (point.steps != 1)}"


def certainty(finding: Finding, speed: float | None) -> str:
    if not (tail := finding.decided):
        return "The inputs matter to the end." if finding.knockouts else ""
    start = f"after {words.duration(tail.start, speed)}" if tail.start else "from the start"
    return (
        f"The outcome is all but certain {start}: "
        f"with other inputs from there, it hit in {tail.hits} of {tail.runs} runs."
    )


def distinction(evidence: Evidence) -> str:
    parts = [
        f"{name} is {_value(value)} {when}, not {' or '.join(dict.fromkeys(map(_value, others)))}"
        for name, when, value, others in evidence.apart[:3]
    ]
    return f"Unlike the others: {'; '.join(parts)}." if parts else ""


def _value(value: Any) -> str:
    if isinstance(value, float):
        return words.number(float(f"{value:.3g}") if value % 1 else value)
    return "missing" if value is None else words.shorten(repr(value), 40)
