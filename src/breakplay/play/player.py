"""One run of one sequence, on a game in this process."""

from __future__ import annotations

import contextlib
import pickle
import random
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from breakplay.errors import BreakplayError, EngineFault, GameError, describe_exception
from breakplay.game import Controls, Game, Inputs, State
from breakplay.game.controls import plain
from breakplay.game.masks import Legal, chosen, is_blocked, legal_now
from breakplay.game.names import Named, plain_key
from breakplay.game.protocol import OLD_GYM, as_reward
from breakplay.play.faults import GameFault, from_exception
from breakplay.play.hands import Hands
from breakplay.play.omens import Omen
from breakplay.play.pulse import BEATS, ORIGIN, SEED, Pulse, new_pulse, step_of
from breakplay.play.sampler import Layout, Sampler
from breakplay.search.protocol import Ending, Fault, Result
from breakplay.spec import Spec
from breakplay.spec.monitor import Monitor, Reading
from breakplay.spec.variables import without_secrets

Watcher = Callable[[Any, State, float, Reading], None]
"""Called with the action (None at the start), the state, the reward and the reading."""

_NOT_AN_ENV = " If it is a Gymnasium environment, derive it from gymnasium.Env."


class Save(NamedTuple):
    """A run in the middle, in a form from which any worker can go on."""

    step: int
    state: bytes
    """Empty if it is lost, as after a resume. The steps before it are then played again."""
    size: int
    """Of `state`, lost or not."""
    near: bytes
    gap: bytes
    """`Result.near` and `Result.gap` so far."""


class Job(NamedTuple):
    """A run to play."""

    id: int
    seed: int
    inputs: Inputs
    layout: Layout | None = None
    """What to put in `Result.values`, if anything."""
    exact: bool = False
    """Whether to leave out the jitter of the spec's [player]."""
    start: Save | None = None
    """A save from an earlier run with this seed and the same inputs so far."""
    save_every: int = 0
    trial: bool = False
    """Whether a strategy asked for it."""
    omens: tuple[Omen, ...] = ()
    drawn: bool = False
    """Whether a watcher takes pictures, so that the game must not play ahead of its steps."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _job, (self.id, self.seed, _packed(self.inputs), *self[3:])


class Played(NamedTuple):
    result: Result
    saves: list[Save]

    @classmethod
    def failed(cls, job: Job, fault: Fault) -> Played:
        """The step that failed counts as played."""
        skipped = job.start.step if job.start else 0
        unknown = np.full(min(max(fault.step, skipped), len(job.inputs)), np.nan)
        return cls(Result(job.id, fault.kind, unknown, unknown, None, skipped, fault=fault), [])

    def __reduce__(self) -> tuple[Any, ...]:
        id_, ending, near, gap, values, *rest = self.result
        arrays = _packed(near), _packed(gap), None if values is None else _packed(values)
        return _played, (id_, ending, *arrays, rest, [save[:3] for save in self.saves])


class Player:
    """A game with a spec's rules. `pulse` shows how far it has come."""

    def __init__(self, game: Game, spec: Spec, pulse: Pulse | None = None) -> None:
        self.game: Any = game
        self.spec = spec
        self.controls = Controls(game.action_space, getattr(game, "action_names", None))
        self.monitor = Monitor(spec)
        speed = spec.game.steps_per_second or getattr(game, "steps_per_second", None)
        known = isinstance(speed, int | float) and 0 < speed < np.inf
        self.steps_per_second = float(speed or 0) if known else None
        self.hands = Hands.of(spec, self.steps_per_second)
        self._pulse = new_pulse() if pulse is None else pulse
        self._kinds = [self.monitor.shown.index(text) for text in spec.target.kinds]
        asks = "legal_actions" if self.controls.discrete else "legal_values"
        self._legal = getattr(game, asks, None) if spec.game.masks else None
        self.may_mask = self._legal is not None
        self._why_done = getattr(game, "why_done", lambda: (True, False))
        self._started = False
        self.masked = False
        """Whether the game has ever given a set of legal actions."""
        if spec.game.masks and not self.controls.discrete and getattr(game, "legal_actions", None):
            raise GameError("legal_actions() needs a Discrete action space. Use legal_values().")

    def play(self, job: Job, watcher: Watcher | None = None) -> Played:
        """Raises `GameFault` if the game does, `SpecError` if an expression does, and
        `GameError` if the game breaks its contract. A pool makes a result of a `GameFault`."""
        with self.running(job.seed):
            if job.start and not job.start.state:
                job = job._replace(start=self._saved_again(job, job.start))
            return self._play(job, watcher)

    @contextlib.contextmanager
    def running(self, seed: int) -> Iterator[None]:
        """Around the calls of a run: what the game raises becomes one of the errors of `play`."""
        try:
            yield
        except (Exception, SystemExit) as error:
            if problem := self.monitor.explain(error):
                raise problem from None
            if fault := from_exception(error, self.spec):
                told = error.step if isinstance(error, EngineFault) else None
                step = step_of(self._pulse) if told is None else told
                raise GameFault(fault._replace(step=step, seed=seed)) from error
            cause = error if isinstance(error, BreakplayError) else describe_exception(error)
            message = f"The game failed in a run with seed {seed}: {cause}"
            raise GameError(without_secrets(message, self.spec)) from error

    def legal(self) -> Legal | None:
        """What may be played now, unless there is no mask or the spec ignores it."""
        legal = legal_now(self.game) if self.may_mask else None
        self.masked |= legal is not None
        return legal

    def as_played(self, job: Job) -> Inputs:
        return job.inputs if job.exact else self.hands.shake(job.inputs, job.seed)

    def beat(self) -> None:
        """For long work between runs, which is not to be taken for a hang."""
        self._pulse[BEATS] += 1

    def _saved_again(self, job: Job, lost: Save) -> Save | None:
        prefix = Job(0, job.seed, self.as_played(job)[: lost.step], None, True, None, lost.step)
        return next(iter(self._play(prefix, None).saves), None)

    def _begin(self, seed: int, step: int) -> None:
        pulse = self._pulse
        pulse[BEATS] += 1
        pulse[ORIGIN], pulse[SEED] = pulse[BEATS] - step, seed

    def reset(self, seed: int) -> State:
        self._begin(seed, 0)
        # Many games draw from the global generators and never seed them.
        random.seed(seed)
        np.random.seed(seed)
        state = self.game.reset(seed)
        self._started = True
        if not isinstance(state, Mapping):
            old = f" {OLD_GYM}" * hasattr(self.game, "observation_space")
            raise GameError(
                f"reset() must return a dict of values, but returned {state!r:.80}."
                + (_NOT_AN_ENV if isinstance(state, tuple) and len(state) == 2 else old)
            )
        return _with_named_keys(state)[0]

    def _play(self, job: Job, watcher: Watcher | None) -> Played:
        game, read, pulse, legal = self.game, self.monitor.read, self._pulse, self._legal
        near, gap = array("d"), array("d")
        if job.start is None:
            memory, score = self.monitor.new_memory(), 0.0
            state = self.reset(job.seed)
            played: dict[int, Any] = {}  # By step, the rows that a mask has changed.
            usual = frozenset(state if self.spec.game.sometimes else ())
            reading = read(state, 0.0, False, 0.0, 0.0, memory)
            if watcher:
                watcher(None, state, 0.0, reading)
        else:
            if not self._started:
                self.reset(job.seed)
            saved, memory, score, played, usual = pickle.loads(job.start.state)
            near.frombytes(job.start.near)
            gap.frombytes(job.start.gap)
            self._begin(job.seed, job.start.step)
            game.restore(saved)
            state = {}
        step = skipped = len(gap)
        sampler = None
        if job.layout:
            sampler = Sampler(job.layout, len(job.inputs) - skipped, self.monitor.width)
        every = job.save_every
        states: list[tuple[int, bytes, int]] = []
        ending: Ending = "limit"
        group: tuple[Any, ...] = ()
        final: dict[str, str | int] = {}
        reported: set[Any] | None = set() if self.spec.game.sometimes else None
        inputs, omens, fault = self.as_played(job), job.omens, None
        discrete, low = self.controls.discrete, int(self.controls.low[0])
        readable = self.controls.readable if self.monitor.reads_action else None
        last, size = None, -1
        for action in self._actions(job, inputs[skipped:], skipped):
            if omens and (fault := _foreseen(omens, (step + 1, inputs[step], state))):
                ending, fault = fault.kind, fault._replace(step=step + 1, seed=job.seed)
                # A save does not hold the state's values, so a run from this one would not stop.
                states = [kept for kept in states if kept[0] < step]
                break
            pulse[BEATS] += 1
            if legal and (enabled := legal()) is not None:
                self.masked = True
                if not len(enabled) if discrete else is_blocked(enabled):
                    ending = "done"
                    break
                if discrete:
                    action = played[step] = enabled[(action - low) % len(enabled)]
                else:
                    played[step] = chosen(self.controls, enabled, inputs[step].tolist())
                    action = self.controls.action(played[step])
            if readable:
                last = readable(action)
            outcome = game.step(action)
            try:
                state, reward, done = outcome
                _ = state.get
                if reward.__class__ is not float:
                    reward = float(reward) if reward.__class__ is int else as_reward(reward)
                if len(state) != size:
                    state, size = _with_named_keys(state)
            except (TypeError, ValueError, AttributeError):
                old = f" {OLD_GYM}" * (isinstance(outcome, tuple) and len(outcome) == 4)
                raise GameError(
                    f"step() must return (dict of values, reward, done), not {outcome!r:.80}.{old}"
                ) from None
            step += 1
            if reported is not None:
                reported.update(state)
            score += reward
            if done:
                now = state, reward, float(step), score, memory, last
                reading = self.monitor.read_last(*now, self._why_done())
            else:
                reading = read(state, reward, False, float(step), score, memory, last)
            unwanted, abandon, numbers, shown = reading
            near.append(numbers[0])
            gap.append(numbers[1])
            if sampler:
                sampler.add(numbers, state)
            if watcher:
                watcher(action, state, reward, reading)
            if unwanted is True:
                group = tuple(group_value(shown[index]) for index in self._kinds)
                ending = "hit"
                final = _final(state) if sampler else {}
                break
            if abandon is True or done:
                ending = "abandoned" if abandon is True else "done"
                break
            if every and step % every == 0:
                saved = pickle.dumps((game.save(), memory, score, played, usual))
                states.append((step, saved, len(saved)))

        values = sampler.rows() if sampler else None
        result = Result(
            job.id, ending, np.frombuffer(near), np.frombuffer(gap), values, skipped, group, final,
            fault, fault is not None,
            _rows_played(inputs[:step], played) if self.masked else None,
            tuple(sorted(map(str, reported - usual))[:50]) if reported else (),
        )  # fmt: skip
        return Played(result, saves_of(states, near.tobytes(), gap.tobytes()))

    def _actions(self, job: Job, inputs: Inputs, skipped: int) -> Iterable[Any]:
        """All that is left of a run, known before its next step. It may end sooner."""
        actions = self.controls.actions(inputs)
        expect = getattr(self.game, "expect", None)
        # An engine that played ahead would run into the very fault that an omen is to avoid.
        if expect is None or self._legal or job.drawn or job.omens:
            return actions
        return _announced(actions, expect, skipped, job.save_every)


def _rows_played(inputs: Inputs, changed: dict[int, Any]) -> Inputs:
    rows = inputs.copy()
    rows[list(changed)] = np.array(list(changed.values())).reshape(-1, rows.shape[1])
    return rows


def _with_named_keys(state: State) -> tuple[State, int]:
    """With Enum keys as their names; and its size if it has none, to spare later steps the look."""
    if not any(issubclass(kind, Enum) for kind in set(map(type, state))):
        return state, len(state)
    named = {plain_key(key): value for key, value in state.items()}
    texts = {
        key.value: state[key] for key in state if isinstance(key, Enum) and isinstance(key, str)
    }
    return texts | named, -1


def _announced(
    actions: list[Any], expect: Callable[[list[Any]], None], skipped: int, save_every: int
) -> Iterator[Any]:
    """The actions, told to `expect` as far as the next save, where the game must stand still."""
    first = 0
    while first < len(actions):
        count = save_every - (skipped + first) % save_every if save_every else len(actions)
        expect(actions[first : first + count])
        yield from actions[first : first + count]
        first += count


def _foreseen(omens: Iterable[Omen], moment: Any) -> Fault | None:
    return next((omen.fault for omen in omens if omen.holds(moment)), None)


def saves_of(states: list[tuple[int, bytes, int]], near: bytes, gap: bytes) -> list[Save]:
    return [Save(at, state, size, near[: 8 * at], gap[: 8 * at]) for at, state, size in states]


# Jobs and results cross a pipe for each run, where numpy's own pickling of their small arrays
# would cost as much as several steps of a fast game.
_Packed = tuple[tuple[int, ...], str, bytes]


def _packed(numbers: NDArray[Any]) -> _Packed:
    return numbers.shape, numbers.dtype.char, numbers.tobytes()


def _unpacked(packed: _Packed) -> NDArray[Any]:
    shape, dtype, data = packed
    return np.ndarray(shape, dtype, bytearray(data))


def _job(id_: int, seed: int, inputs: _Packed, *rest: Any) -> Job:
    return Job(id_, seed, _unpacked(inputs), *rest)


def _played(
    id_: int,
    ending: Ending,
    near: _Packed,
    gap: _Packed,
    values: _Packed | None,
    rest: list[Any],
    states: list[tuple[int, bytes, int]],
) -> Played:
    table = None if values is None else _unpacked(values)
    result = Result(id_, ending, _unpacked(near), _unpacked(gap), table, *rest)
    return Played(result, saves_of(states, near[2], gap[2]))


def _final(state: State) -> dict[str, str | int]:
    kinds = (str, int, np.integer, np.bool_, Enum)
    items = ((str(name), plain(v)) for name, v in state.items() if isinstance(v, kinds))
    return {name: v[:100] if isinstance(v, str) else v for name, v in islice(items, 50)}


def group_value(value: Any) -> Any:
    """A `kinds` value that can be hashed, and written as JSON."""
    value = plain(value)
    if isinstance(value, Named) and value.name:
        return value.name if value.choices else int(value)
    if isinstance(value, float):
        return (
            None if not np.isfinite(value) else int(value) if value.is_integer() else float(value)
        )
    if isinstance(value, list):
        return tuple(map(group_value, value))
    if isinstance(value, set | frozenset):
        return tuple(sorted(str(plain(item)) for item in value))
    return value if value is None or isinstance(value, int) else str(value)
