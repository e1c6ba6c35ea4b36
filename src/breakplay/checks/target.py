"""What random play shows about a spec's expressions."""

from __future__ import annotations

from collections.abc import Sequence

from breakplay.checks.checkup import Checkup, counted
from breakplay.checks.values import brief
from breakplay.checks.watching import Seen
from breakplay.findings.stats import Rate
from breakplay.spec import Spec

_ENOUGH_RUNS = 5
"""With fewer, as for a very slow game, what never happened is only a note."""


def check_values(spec: Spec, runs: Sequence[Seen], checkup: Checkup) -> None:
    """For a spec whose names all exist. An index or a key can still be wrong."""
    steps = counted(sum(seen.steps for seen in runs), "step")
    sure = len(runs) >= _ENOUGH_RUNS and not spec.game.sometimes
    remark = checkup.problem if sure else checkup.note
    advice = "Check its indices and keys against what breakplay init lists."
    if not any(seen.decided for seen in runs):
        remark(
            "no-value",
            f"[target] unwanted was neither true nor false in {steps} of random play: a value in "
            f"it was always missing. While that is so, no run can hit. {advice}",
        )
    if spec.target.near and not any(seen.near for seen in runs):
        remark(
            "no-value",
            f"[target] near never had a value in {steps} of random play, so it cannot guide the "
            f"search. {advice}",
        )
    elif spec.target.near:
        _check_near(spec, runs, checkup, steps)
    if idle := [name for name in spec.watch if not any(name in seen.watched for seen in runs)]:
        checkup.note(
            "no-value",
            f"[watch] {', '.join(idle):.300} never had a value in {steps} of random play, so "
            f"whatever reads it is missing too. {advice}",
        )


def _check_near(spec: Spec, runs: Sequence[Seen], checkup: Checkup, steps: str) -> None:
    values = {value for seen in runs for value in seen.near}
    # What differs between runs only from their very start is the seed's doing, not the player's.
    moved = any(step for seen in runs for step in seen.near.values())
    if len(values) > 1 and moved:
        checkup.passed.append("[target] near varies.")
        return
    how = f"was always {brief(min(values))}" if len(values) == 1 else "never changed within a run"
    (checkup.problem if len(runs) >= _ENOUGH_RUNS else checkup.note)(
        "near-constant",
        f"[target] near ({spec.target.near:.200}) {how} in {steps} of random play. The search "
        "then cannot tell a better run from a worse one. Use a value that falls as the player "
        "makes progress, or remove near.",
    )


def held_at_start(spec: Spec, runs: Sequence[Seen]) -> str | None:
    held = sum(seen.held_at_start for seen in runs)
    if not held or 2 * held < len(runs):
        return None
    return (
        f"[target] unwanted ({spec.target.unwanted:.200}) holds at step 0, before any input, in "
        f"{held} of {counted(len(runs), 'run')}. A finding would then say nothing about play. "
        "See whether the comparison is the wrong way round, or compare with start(x)."
    )


def check_target(spec: Spec, runs: Sequence[Seen], checkup: Checkup) -> None:
    target, hits = spec.target, [seen for seen in runs if seen.ending == "hit"]
    rate = Rate(len(hits), len(runs))
    reached = f"Random play reaches the target in {rate.hits} of {counted(rate.runs, 'run')}"
    if message := held_at_start(spec, runs):
        checkup.problem("holds-at-start", message)
    elif rate.lower >= max(target.rate, 0.5):
        checkup.problem(
            "too-easy",
            f"{reached}, as early as step {min(seen.steps for seen in hits)}. Almost any sequence "
            f"would be confirmed at a rate of {target.rate:g}, so a finding would show no trick. "
            "Ask for more in [target] unwanted, or allow fewer steps.",
        )
    elif hits:
        checkup.note(
            "random-hits",
            f"{reached}. A finding has to do it at a rate of {target.rate:g}, and the report "
            "shows the two side by side.",
        )
    else:
        checkup.passed.append(
            f"The target does not hold at the start, nor in {counted(len(runs), 'random run')}."
        )
    if target.steps > 1 and not hits and all(seen.steps <= 1 for seen in runs):
        abandoned = any(seen.ending == "abandoned" for seen in runs)
        cause = "[target] abandon held" if abandoned else "the game was done"
        fix = "Loosen abandon" if abandoned else "See what the game gives as done, or as legal"
        checkup.problem(
            "ends-at-once",
            f"All {len(runs)} random runs ended by step 1 of {target.steps:,}, because {cause}. "
            f"The search never gets to play a sequence. {fix}.",
        )
