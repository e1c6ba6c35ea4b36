"""A program that speaks the bridge protocol, as a `Game`."""

from __future__ import annotations

import contextlib
import time
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from breakplay.adapters.bridge import messages
from breakplay.adapters.bridge.engine import Engine
from breakplay.adapters.bridge.launch import Launch
from breakplay.core import State
from breakplay.errors import GameError

_LEAST_BATCH, _RECENT_RUNS = 16, 8
_BATCH_SECONDS = 0.25
_LEFTOVER_SECONDS = 1.0

_Outcome = tuple[dict[str, Any], float, bool]


class BridgeGame:
    """Steps that are known ahead go in batches, which the engine answers step by step.

    A run may end in the middle of a batch. What the engine then does is no part of any run: its
    replies are dropped, and if it crashes or hangs it is started again.
    """

    def __init__(self, launch: Launch) -> None:
        began = time.monotonic()
        self.launch, self._engine = launch, Engine(launch)
        self.beat: Callable[[], None] = lambda: None
        hello = self._hello = self._engine.hello
        self.action_space, self.action_names = hello.space, hello.names
        self.steps_per_second = hello.steps_per_second
        self._read = messages.outcome
        self._legal: list[int] = []
        if "legal" in hello.can:
            self._read, self.legal_actions = self._read_with_legal, lambda: self._legal
        if "frame" in hello.can:
            self.render = self._render
        if "save" in hello.can:
            self.save, self.restore = self._save, self._restore
        # Starting again would happen in a reset, and must not make that look like a hang.
        quick = time.monotonic() - began < launch.timeout / 2 + 1
        self._ahead = launch.ahead if quick else 1
        self._used = False
        self._coming: list[Any] = []
        self._sent = self._owed = self._played = 0
        self._sent_at, self._batch, self._pace = 0.0, 0, 0.0
        self._lasted = deque([0], _RECENT_RUNS)
        self.dropped = 0
        """Steps that the engine has played past the ends of runs."""

    def reset(self, seed: int) -> State:
        self._settle()
        self._engine.ask("reset", seed=seed)
        return self._engine.reply(self._read)[0]

    def expect(self, actions: list[Any]) -> None:
        self._coming, self._sent = actions, 0

    def step(self, action: Any) -> _Outcome:
        if not self._owed:
            self._send_batch(action)
        outcome = self._engine.reply(self._read, None, self._owed)
        self._played += 1
        self._owed -= 1
        if outcome[2]:
            self._owed = 0
        elif not self._owed:
            self._pace = (time.monotonic() - self._sent_at) / self._batch
        return outcome

    def survey(self) -> dict[str, Any]:
        """What one of our own clients sees in the game now. It is no part of the protocol."""
        self._engine.ask("survey")
        return self._engine.reply(lambda reply: dict(reply["survey"]))

    def close(self) -> None:
        self._engine.close()

    def _send_batch(self, action: Any) -> None:
        # As far as recent runs all went. From there batches grow with the run, so that an early
        # end wastes no more than the run has cost.
        size = min(max(_LEAST_BATCH, self._played, min(self._lasted) - self._played), self._ahead)
        size = min(size, int(_BATCH_SECONDS / self._pace) if self._pace else size)
        batch = self._coming[self._sent : self._sent + size] or [action]
        self._sent += len(batch)
        self._owed = self._batch = len(batch)
        self._sent_at = time.monotonic()
        self._engine.ask("step", actions=batch)

    def _settle(self) -> bool:
        """Make the engine ready for another run. Returns whether it had to be started again."""
        self._lasted.append(self._played if self._owed else self._ahead)
        self._coming, self._played = [], 0
        fresh = self.launch.restart and self._used
        if self._owed and self._engine.usable and not fresh:
            self._drop_leftovers()
        self._owed, self._used = 0, True
        if self._engine.usable and not fresh:
            return False
        self._engine.close()
        self._engine = Engine(self.launch)
        if self._engine.hello != self._hello:
            raise GameError("it was started again, and its hello was not the same as before.")
        return True

    def _drop_leftovers(self) -> None:
        patience = min(self.launch.timeout, _LEFTOVER_SECONDS)
        with contextlib.suppress(GameError):
            for owed in range(self._owed, 0, -1):
                self.dropped += 1
                if self._engine.reply(messages.outcome, patience, owed)[2]:
                    break
        if not self._engine.usable:  # That is dear, and likely to happen again.
            self._ahead = max(1, self._ahead // 8)

    def _read_with_legal(self, reply: messages.Reply) -> _Outcome:
        outcome = messages.outcome(reply)
        self._legal = messages.legal(reply, len(self.action_names))
        return outcome

    def _render(self) -> NDArray[np.uint8] | None:
        self._engine.ask("frame")
        return self._engine.reply(messages.picture)

    def _save(self) -> Any:
        self._engine.ask("save")
        return self._engine.reply(messages.saved), self._legal

    def _restore(self, saved: Any) -> None:
        if self._settle():  # A game is promised a reset before its first restore.
            self._engine.ask("reset", seed=0)
            self._engine.reply(self._read)
        state, self._legal = saved
        self._engine.ask("restore", saved=state)
        self._engine.reply(len)
