"""What a check does in the game's process: play a run, and keep what it showed."""

from __future__ import annotations

import copy
import math
import random
import time
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from breakplay.checks import contract
from breakplay.checks.take import ACTION, REWARD, Take
from breakplay.errors import describe_exception
from breakplay.game import State
from breakplay.play.clocks import ClockLog, Path, without_clocks
from breakplay.play.player import Job, Player, Save
from breakplay.search.held import held_inputs
from breakplay.search.protocol import Ending
from breakplay.spec.monitor import Reading

_FRAMES = 10
_CONTRACT_STEPS = 200
# Apart from those of the first look at a game, and below every range in `play.seeds`.
_FIRST_SEED = 1000


class Run(NamedTuple):
    """A run of random held inputs, and how to play it."""

    seed: int
    inputs: int
    """The seed of the inputs."""
    length: int
    whole: bool = False
    """Whether to play on where the target would end the run."""
    unhelped: bool = False
    """Whether to leave the global generators unrelated to the seed."""
    drawn: bool = False
    save_every: int = 0
    start: Save | None = None
    clocks: frozenset[Path] = frozenset()
    """The values to leave out."""

    @classmethod
    def numbered(cls, number: int, length: int) -> Run:
        # The second has the largest seed that a hunt can use, which a game must also take.
        return cls(2**31 - 1 if number == 1 else _FIRST_SEED + number, number, length)

    def job(self, player: Player) -> Job:
        rng, controls = np.random.default_rng([7, self.inputs]), player.controls
        inputs = held_inputs(controls, rng, self.length)
        if not self.inputs:  # The first run is compared most, so it should try many controls.
            inputs[: self.length // 2] = controls.sample(rng, self.length // 2)
        fitted = player.hands.fit(inputs)
        return Job(0, self.seed, fitted, exact=True, start=self.start, save_every=self.save_every)


@dataclass
class Seen:
    """What one run showed."""

    run: Run
    take: Take
    ending: Ending = "limit"
    saves: list[Save] = field(default_factory=list)
    held_at_start: bool = False
    decided: bool = False
    """Whether `unwanted` was ever true or false, and not missing."""
    near: dict[float, int] = field(default_factory=dict)
    """Its first two values, each with the step at which it came."""
    watched: set[str] = field(default_factory=set)
    """The [watch] names and `kinds` that had a value."""
    breach: str | None = None
    render_problem: str | None = None
    reset_seconds: float = 0.0
    step_seconds: float = 0.0
    """For all steps, without the time spent watching them."""

    @property
    def steps(self) -> int:
        return self.take.last - (self.run.start.step if self.run.start else 0)


def watch(player: Player, run: Run, seen: Seen | None = None, log: ClockLog | None = None) -> Seen:
    """Play the run. If the game raises, a `seen` that was passed in holds the steps before."""
    seen = seen or Seen(run, Take(run.start.step + 1 if run.start else 0))
    job = run.job(player)._replace(drawn=run.drawn)
    watcher = _Watcher(player, seen, log)
    played = _altered(player, run).play(job, watcher)
    seen.ending, seen.saves = played.result.ending, played.saves
    return seen


def clocks_in(player: Player, run: Run) -> tuple[set[Path], int]:
    """The wall clocks among the run's values, and the steps played to tell."""
    logs = ClockLog(player.spec), ClockLog(player.spec, pause=True)
    steps = sum(watch(player, run, log=log).steps for log in logs)
    return logs[0].clocks(logs[1]), steps


class _Watcher:
    def __init__(self, player: Player, seen: Seen, log: ClockLog | None) -> None:
        self._player, self._seen, self._log = player, seen, log
        self._stride = math.ceil(seen.run.length / _FRAMES)
        self._since = time.perf_counter()

    def __call__(self, action: Any, state: State, reward: float, reading: Reading) -> None:
        seen, player, spent = self._seen, self._player, time.perf_counter() - self._since
        # Only a legal action is not known in advance.
        chosen = {ACTION: action} if action is not None and player.controls.discrete else {}
        if self._log:
            self._log.add(state)
        seen.take.add({**without_clocks(state, seen.run.clocks), REWARD: reward, **chosen})
        step = seen.take.last
        if step:
            seen.step_seconds += spent
        else:
            seen.reset_seconds = spent
        self._read(step, reading)
        breach = contract.outcome_breach(state, reward)
        if chosen and step <= _CONTRACT_STEPS:
            breach = breach or contract.legal_breach(player.game, [action])
        if breach and not seen.breach:
            seen.breach = f"at step {step}, {breach}"
        if seen.run.drawn and step % self._stride == 0 and not seen.render_problem:
            try:
                seen.render_problem = contract.picture_breach(contract.picture(player.game))
            except Exception as error:
                seen.render_problem = f"render() raised {describe_exception(error)}"
        self._since = time.perf_counter()

    def _read(self, step: int, reading: Reading) -> None:
        seen, (unwanted, _, numbers, shown) = self._seen, reading
        seen.held_at_start |= not step and unwanted is True
        seen.decided |= isinstance(unwanted, bool)
        if len(seen.near) < 2 and not math.isnan(numbers[0]):
            seen.near.setdefault(numbers[0], step)
        for name, value in zip(self._player.monitor.shown, shown, strict=True):
            if not (isinstance(value, float) and math.isnan(value)):
                seen.watched.add(name)


def _altered(player: Player, run: Run) -> Player:
    """The same game, played by the run's rules. The player itself is left as it is."""
    if not (run.whole or run.unhelped):
        return player
    player, read = copy.copy(player), player.monitor.read
    if run.whole:
        player.monitor = copy.copy(player.monitor)
        player.monitor.read = lambda *arguments: (False, False, *read(*arguments)[2:])
    if run.unhelped:
        player.game = _Unhelped(player.game)
    return player


class _Unhelped:
    """A game that finds the global generators as it would outside breakplay."""

    def __init__(self, game: Any) -> None:
        self._game = game

    def reset(self, seed: int) -> Any:
        random.seed(seed ^ 1)
        np.random.seed(seed ^ 1)
        return self._game.reset(seed)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._game, name)
