"""Rules of the `Game` protocol that can be broken without an exception."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import Any

import numpy as np
from gymnasium.error import DependencyNotInstalled

from breakplay.game.protocol import offers


def outcome_breach(state: Mapping[Any, Any], reward: float) -> str | None:
    for name in state:
        if not isinstance(name, str | Enum):
            return f"values must be named by text, not by {name!r:.40}"
    return None if math.isfinite(reward) else f"the reward must be a finite number, not {reward}"


def legal_breach(game: Any, legal: Iterable[Any]) -> str | None:
    if all(action in game.action_space for action in legal):
        return None
    return f"the legal actions {legal!r:.80} are not all actions of {game.action_space}"


def picture(game: Any) -> Any:
    try:
        return game.render() if offers(game, "render") else None
    except DependencyNotInstalled:  # Such as pygame. A hunt does without pictures too.
        return None


def picture_breach(drawn: Any) -> str | None:
    if drawn is None or np.shape(drawn)[2:] in ((3,), (4,)):
        return None
    return f"render() must give height x width x 3 bytes, not {drawn!r:.40}"
