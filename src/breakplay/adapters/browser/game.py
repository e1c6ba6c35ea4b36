"""A page as a `Game`."""

from __future__ import annotations

import base64
import hashlib
import io
import struct
from collections import deque
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete, MultiBinary

from breakplay.adapters.browser import faults
from breakplay.adapters.browser.chromium import Chromium, TabLost
from breakplay.adapters.browser.keys import Click, Key, combination
from breakplay.adapters.browser.options import DEFAULT_KEYS, read_options, readable
from breakplay.adapters.browser.site import Site
from breakplay.core import State
from breakplay.errors import BreakplayError, EngineFault, GameError

_SLICE_SECONDS = 0.1
"""A call returns after so long with what it has played. That bounds the work spent past the end
of a run, and lets the timeout be one step's."""
_COLD_SECONDS = 3.0  # More for a tab's first load, which has nothing cached.
_MOST_STEPS = 2000  # In one call.
_LOADS_A_TAB, _RESTARTS_A_TAB = 250, 2500  # A tab keeps about a megabyte from each load.

_Held = list[int]
"""The inputs that are down in a step, by their place in the page's list."""


class BrowserGame:
    """A run is a fresh load of the page, or a `restart`, on a clock that only `step` moves."""

    def __init__(self, page: str, given: Any, folder: Path, timeout: float = 10.0) -> None:
        self._options = options = read_options(given)
        self._timeout = timeout
        self._inputs: list[Key | Click] = []
        self.steps_per_second = options.fps / options.frames
        self.action_space: Any
        if options.actions:
            self.action_names = ["none", *options.actions]
            self.action_space = Discrete(len(self.action_names))
            self._presses = [[], *map(self._held, options.actions.values())]
        else:
            self.action_names = list(options.keys or DEFAULT_KEYS)
            self.action_space = MultiBinary(len(self.action_names))
            self._presses = list(map(self._held, self.action_names))
        self._start = [held for text in options.start for held in (self._held(text), [])]
        self.values = dict(options.values or {})
        """The expression for each value: the spec's, or else those that were found in the page."""
        self._settings = options.model_dump() | {
            "values": self.values,
            "guessed": options.values is None,
            "inputs": [held._asdict() for held in self._inputs],
            "slice": 1000 * _SLICE_SECONDS,
            "patience": 1000 * timeout,
        }
        self._expected: deque[_Held] = deque()
        self._ahead: deque[tuple[State, float, bool] | BreakplayError] = deque()
        self._played: list[_Held] = []
        self._tab_runs = _RESTARTS_A_TAB if options.restart else _LOADS_A_TAB
        self._seed = self._runs_left = 0
        self._site = Site(page, folder, options.origins)
        try:
            self._chromium = Chromium(self._site, options, folder, self._settings)
            self._open()
            if options.values is None:
                self._guess_values()
        except BaseException:
            self.close()
            raise

    def reset(self, seed: int) -> State:
        self._seed, self._played = seed, []
        self._expected.clear()
        self._ahead.clear()
        try:
            self._load()
        except TabLost as lost:
            raise self._lose(lost) from None
        return self._next()[0]

    def expect(self, actions: list[Any]) -> None:
        self._expected.extend(map(self._pressed, actions))

    def step(self, action: Any) -> tuple[State, float, bool]:
        if not self._ahead:
            batch = list(islice(self._expected, _MOST_STEPS))
            self._play(batch or [self._pressed(action)], drawn=not batch)
        if self._expected:
            self._expected.popleft()
        return self._next()

    def render(self) -> Any:
        from PIL import Image

        try:
            self._chromium.call(self._timeout, "show")
            shot = self._chromium.send(
                self._timeout, "Page.captureScreenshot", optimizeForSpeed=True
            )
        except TabLost as lost:
            raise self._lose(lost) from None
        return np.asarray(Image.open(io.BytesIO(base64.b64decode(shot["data"]))).convert("RGB"))

    def close(self) -> None:
        if hasattr(self, "_chromium"):
            self._chromium.close()
        self._site.close()

    def _held(self, text: str) -> _Held:
        inputs = combination(text)
        self._inputs += [new for new in dict.fromkeys(inputs) if new not in self._inputs]
        return [self._inputs.index(held) for held in inputs]

    def _pressed(self, action: Any) -> _Held:
        if self._options.actions:
            return self._presses[action]
        return [i for down, held in zip(action, self._presses, strict=True) if down for i in held]

    def _open(self) -> None:
        self._chromium.open()
        self._runs_left = self._tab_runs

    def _guess_values(self) -> None:
        try:
            self.reset(0)
            names = self._chromium.declared_names(self._timeout)
            found = self._chromium.call(self._timeout, "guess", names)
        except EngineFault as fault:
            raise GameError(f"as the page loaded, {fault}") from None
        except TabLost as lost:
            raise GameError(f"as its values were listed, {self._lose(lost)}") from None
        self.values.update({name: text for name, text in found.items() if readable(name)})

    def _load(self) -> None:
        """Leaves the first state in `_ahead`, or else what went wrong."""
        if not self._runs_left:
            self._open()
        seconds = self._timeout + _COLD_SECONDS * (self._runs_left == self._tab_runs)
        self._runs_left -= 1
        words = struct.unpack("<5I", hashlib.sha256(str(self._seed).encode()).digest()[:20])
        arguments = words, self.values, bool(self._site.origins)
        if (reply := self._chromium.call(seconds, "load", *arguments, False)).get("stored"):
            self._chromium.forget(seconds)
            reply = self._chromium.call(seconds, "load", *arguments, True)
        if self._start and not reply.get("fault"):
            self._unseen(self._start, read=False)
            reply = self._chromium.call(seconds, "read") if not self._ahead else None
        if reply:
            self._take(reply)

    def _unseen(self, steps: list[_Held], read: bool) -> None:
        """Play steps whose outcomes nobody is waiting for. Only a failure is kept."""
        while steps and not self._ahead:
            reply = self._batch(steps, read, drawn=True)
            steps = steps[len(reply["rows"]) :]
            self._take(reply | {"rows": []})

    def _play(self, batch: list[_Held], drawn: bool) -> None:
        try:
            reply = self._batch(batch, True, drawn)
        except TabLost as lost:
            failure = self._lose(lost)
            if lost.paused:
                self._take(lost.paused.reply | {"fault": None})
            elif len(batch) > 1:
                # Nobody knows which step it was, and the run may end before that one.
                self._retrace()
                return self._play(batch[:1], drawn) if not self._ahead else None
            self._ahead.append(failure)
        else:
            self._played += batch[: len(reply["rows"])]
            self._take(reply)

    def _retrace(self) -> None:
        """Come back to this point in a new tab, to go on a step at a time."""
        played = self._played
        self.reset(self._seed)
        self._played = played
        try:
            self._unseen(played, read=True)
        except TabLost as lost:
            raise self._lose(lost) from None

    def _batch(self, steps: list[_Held], read: bool, drawn: bool) -> Any:
        seconds = self._timeout + _SLICE_SECONDS
        if self._options.trusted:  # These come from outside the page, so a call plays one hold.
            steps = steps[: next((i for i, held in enumerate(steps) if held != steps[0]), None)]
            for method, parameters in self._chromium.call(seconds, "commands", steps[0]):
                self._chromium.send(seconds, method, **parameters)
        return self._chromium.call(seconds, "play", steps, read, drawn)

    def _take(self, reply: Any) -> None:
        self._ahead.extend(map(tuple, reply["rows"]))
        if fault := reply.get("fault"):
            output = self._said(reply)
            problem = fault.get("problem")
            hints = "".join(f"\n  {line[:200]}" for line in output.splitlines()[-5:])
            self._ahead.append(
                GameError(problem + hints) if problem else faults.crash(fault, output)
            )

    def _lose(self, lost: TabLost) -> GameError:
        self._runs_left = 0
        reply = lost.paused.reply if lost.paused else {}
        if option := reply.get("evaluating"):
            return GameError(f"option {option} did not finish in {self._timeout:g} s.")
        return faults.loss(lost, self._timeout, self._said(reply))

    def _said(self, reply: Any) -> str:
        missing = [f"Not in the page's folder: {path}" for path in self._site.missing()]
        return "\n".join([*reply.get("output", ()), *missing])

    def _next(self) -> tuple[State, float, bool]:
        if isinstance(outcome := self._ahead.popleft(), BreakplayError):
            raise outcome
        return outcome
