"""A hunt in one process. It takes the same steps as on workers, and starts sooner."""

from __future__ import annotations

import contextlib
import tempfile
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

from breakplay.adapters import open_game
from breakplay.core.fault import GameFault
from breakplay.exploits.hunt.loop import Hunt
from breakplay.exploits.hunt.outcome import Outcome
from breakplay.exploits.hunt.plan import Plan
from breakplay.exploits.play.player import Player
from breakplay.exploits.search import Problem, Strategy
from breakplay.spec import Spec
from breakplay.workers.pool import Pool
from breakplay.workers.worker import Call, failed


class InlinePool(Pool):
    """Plays each call when its answer is taken. Of faults, it survives only exceptions."""

    def __init__(self, spec: Spec, *_: object) -> None:
        self._spec = spec
        self._player = Player(open_game(spec), spec)
        self._waiting: deque[Call] = deque()

    def __len__(self) -> int:
        return len(self._waiting)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._waiting.append((function, arguments))

    def take(self) -> Any:
        function, arguments = call = self._waiting.popleft()
        try:
            return function(self._player, *arguments)
        except GameFault as error:
            self.close()
            self._player = Player(open_game(self._spec), self._spec)
            if isinstance(answer := failed(call, error.fault), GameFault):
                raise
            return answer

    def drop_waiting(self) -> None:
        self._waiting.clear()

    def close(self) -> None:
        with contextlib.suppress(Exception):
            self._player.game.close()


def hunt_inline(
    spec: Spec, strategy: Callable[[Problem], Strategy], seed: int, budget: int
) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        plan = Plan(spec, Path(folder), "", strategy, seed, budget, None, 1, 1, illustrated=False)
        outcome = Hunt(plan).run(InlinePool)
    if outcome.stopped == "interrupted":
        raise KeyboardInterrupt
    if outcome.error:
        raise RuntimeError(outcome.error)
    return outcome
