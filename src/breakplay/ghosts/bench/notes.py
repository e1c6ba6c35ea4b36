"""What a reader of a result should know, and would not guess from its numbers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from breakplay.ghosts.agents.choice import Choice
from breakplay.ghosts.bench.results import Span
from breakplay.ghosts.matches.model import Match
from breakplay.ghosts.worlds.duel import DuelWorld


def notes_on(
    matches: Sequence[Match],
    spans: Sequence[Span],
    choices: Sequence[Choice],
    duel: Mapping[str, float],
) -> Iterator[str]:
    stages = [span.stage for span in spans]
    for match, stage in zip(matches, stages, strict=True):
        yield from (f"{stage.name}: {warning}" for warning in match.warnings)
        first = next(other for other in stages if other.original == stage.original)
        if first is not stage:
            yield (
                f"{stage.name} is a copy of {first.name}. Neither is an earlier match to the "
                "other, and intervals count them as one."
            )
        if not stage.world.graph.edges:
            yield f"{stage.name}: its players hardly move, so the agent has nowhere to go."
    remembers = any(c.agent == "adaptive" and c.values.get("memory") for c in choices)
    if remembers and not any(stage.earlier for stage in stages):
        yield (
            "No match has an earlier one on its level, so memory only weakens the lessons of the "
            "match itself. Name matches in the order they were played, or add --earlier."
        )
    if duel and not any(isinstance(stage.world, DuelWorld) for stage in stages):
        yield "--duel changes nothing here: arena matches are played under the tank rules."
