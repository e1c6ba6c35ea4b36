"""What to tell the user when a hunt finds no way to its target."""

from __future__ import annotations

from collections.abc import Iterator

from breakplay.hunt.ledger import Ledger
from breakplay.spec import Spec


def advice(spec: Spec, ledger: Ledger, ended_by_faults: bool, masked: bool) -> Iterator[str]:
    target, best = spec.target, ledger.best_rejected
    if ended_by_faults:
        yield (
            "Crashes and hangs count toward --findings, and ended this hunt before it confirmed a "
            f'way to "{target.unwanted}". To go on, add --resume with a larger --findings.'
        )
        return
    nothing = f'No way to "{target.unwanted}"' if ledger.findings else "Nothing"
    yield (
        f"{nothing} was confirmed in {ledger.now().steps:,} game steps. "
        "That does not show that no exploit exists."
    )
    if ledger.interrupted and not ledger.runs:
        return
    if masked:
        yield (
            "Actions that the game's mask rules out were never played. If a player can still "
            "make them, set masks = false in [game]."
        )
    if ledger.cut_short and not ledger.interrupted:
        yield "The hunt ended while a candidate was being confirmed. Raise --budget or --time."
    if ledger.hits:
        yield (
            f"The target was reached in {ledger.hits:,} of {ledger.runs:,} runs, but no sequence "
            f"was proved to reach it at a rate of {target.rate:g}."
        )
        if best:
            yield f"The best candidate hit in {best.hits} of {best.runs} runs."
        yield "Try a larger --budget, or a lower [target] rate if a rarer exploit matters too."
        return
    if ledger.nearest is None:
        if ledger.runs:
            name = "near" if target.near else "unwanted"
            yield f"[target] {name} never had a value. Check its names and indices."
    elif ledger.nearest == ledger.farthest:
        yield (
            f"No run came nearer than any other: the distance was always {ledger.nearest:g}. "
            "Try a [target] near that falls as the player makes progress."
        )
    else:
        measure = f"near ({target.near})" if target.near else f'the distance to "{target.unwanted}"'
        yield f"In the nearest run, {measure} fell to {ledger.nearest:g}."
        if not target.near:
            yield "Try a [target] near that falls as the player makes progress."
    if ledger.abandoned > 0.9 * ledger.runs:
        yield f"{ledger.abandoned:,} of {ledger.runs:,} runs were abandoned. Try a looser abandon."
    more = "letting the hunt run on" if ledger.interrupted else "a larger --budget"
    yield f"Try {more}, or more than {target.steps} in [target] steps."
