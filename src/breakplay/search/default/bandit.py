"""Learns which edits make this game's hits more reliable."""

from __future__ import annotations

import random
from collections.abc import Sequence

_CREDIT = (0.1, 0.2, 0.3, 0.4)  # For an edit's first hits in a row. One alone is often luck.


class Bandit:
    def __init__(self, weights: Sequence[float], dice: random.Random, learns: bool) -> None:
        self._weights, self._dice, self._learns = weights, dice, learns
        self._wins, self._tries = [0.0] * len(weights), [0] * len(weights)

    def choose(self) -> int:
        """An edit's index, by its weight times how much more than usual it has won."""
        usual = (1 + sum(self._wins)) / (10 + sum(self._tries))
        records = zip(self._weights, self._wins, self._tries, strict=True)
        odds = [weight * (1 + wins) / (1 + usual * tries) for weight, wins, tries in records]
        return self._dice.choices(range(len(odds)), odds if self._learns else self._weights)[0]

    def played(self, edit: int, runs: int, hits: int) -> None:
        """A sequence that `edit` made has had one more run, and these are its totals."""
        self._tries[edit] += runs == 1
        if hits == runs <= len(_CREDIT):
            self._wins[edit] += _CREDIT[runs - 1]
