"""Which values a run reported, to tell a fixed exploit from a renamed value."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from breakplay.game import State
from breakplay.play.player import Job, Player
from breakplay.play.trace import mark

MOST_VALUES = 500


def reported(player: Player, job: Job) -> tuple[dict[str, bool], int]:
    """Each value, as `a.b` within dicts, and whether it came or changed; and the steps played."""
    first: dict[str, str] = {}
    changed: dict[str, bool] = {}

    def watch(action: Any, state: State, *_: Any) -> None:
        for name, value in islice(_leaves(state, "", 3), MOST_VALUES):
            if action is None:
                first[name] = mark(value)
            if name in changed or len(changed) < MOST_VALUES:
                changed[name] = changed.get(name, False) or first.get(name) != mark(value)

    return changed, player.play(job, watch).result.steps


def _leaves(values: Mapping[Any, Any], prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        name = f"{prefix}{getattr(key, 'name', key)}"[:100]
        if depth and isinstance(value, Mapping):
            yield from _leaves(value, f"{name}.", depth - 1)
        else:
            yield name, value
