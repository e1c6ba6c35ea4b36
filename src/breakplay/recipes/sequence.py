"""A recipe that is a fixed list of inputs."""

from __future__ import annotations

import collections.abc
import contextlib
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

from breakplay.core.controls import Controls, Inputs, plain
from breakplay.core.masks import chosen, is_blocked
from breakplay.core.recipe import WORST_SLIP, InputLimits, Pass, Recipe, Screen
from breakplay.core.result import Packed, packed, unpacked
from breakplay.recipes import simplify
from breakplay.recipes.holds import filled, held_inputs, hold_bounds, hold_starts, holds, splice


class Sequence:
    """A row of numbers for each step. In a game with masks, they are indices of legal actions."""

    __slots__ = ("rows",)
    watches = False

    def __init__(self, rows: Inputs) -> None:
        self.rows = rows

    @classmethod
    def of(cls, actions: collections.abc.Sequence[Any], controls: Controls) -> Sequence:
        """Raises `BreakplayError` for an action that is not in the game's action space."""
        return cls(controls.inputs(actions))

    @classmethod
    def random(cls, controls: Controls, rng: np.random.Generator, steps: int) -> Sequence:
        """Random inputs, each held for a while, as a player gives them."""
        return cls(held_inputs(controls, rng, steps))

    @classmethod
    def restless(cls, controls: Controls, rng: np.random.Generator, steps: int) -> Sequence:
        """As `random`, but with a new input at each step of the first half."""
        rows = held_inputs(controls, rng, steps)
        rows[: steps // 2] = controls.sample(rng, steps // 2)
        return cls(rows)

    def __reduce__(self) -> tuple[Any, ...]:
        return _sequence, (packed(self.rows), type(self))

    @property
    def steps(self) -> int:
        return len(self.rows)

    @property
    def key(self) -> bytes:
        return self.rows.tobytes()

    @property
    def bounds(self) -> list[int]:
        """The step at which each hold starts, and then the length."""
        return list(hold_bounds(self.rows).tolist())

    def actions(self, controls: Controls) -> list[Any]:
        """As JSON holds them."""
        return list(plain(controls.actions(self.rows)))

    def labels(self, controls: Controls) -> list[str]:
        return controls.labels(self.rows)

    def start(self, screen: Screen, skipped: int = 0, memory: Any = None) -> Playback:
        return Playback(self.rows, screen, skipped, memory or {})

    def prefix(self, steps: int) -> bytes:
        return self.rows[:steps].tobytes()

    def lasting(self, steps: int) -> Sequence:
        return Sequence(self.rows[:steps] if steps <= len(self.rows) else filled(self.rows, steps))

    def fitted(self, limits: InputLimits) -> Sequence:
        return self if limits.allow_anything else Sequence(playable(limits, self.rows))

    def shaken(self, limits: InputLimits, seed: int) -> Sequence:
        """Each change comes early or late by its own normal error. None is lost or overtaken."""
        if not limits.jitter:
            return self
        starts, steps = hold_starts(self.rows), np.arange(self.steps)
        # An error for each step, so that on one seed an edit leaves the other changes as they were.
        errors = np.random.default_rng([seed, 2]).standard_normal(self.steps)[starts]
        moved = starts + (errors.clip(-WORST_SLIP, WORST_SLIP) * limits.jitter).round().astype(int)
        moved[0] = 0
        order = np.arange(len(starts))
        moved = np.maximum.accumulate(moved - order) + order
        return Sequence(self.rows.take(starts[moved.searchsorted(steps, "right") - 1], axis=0))

    def complexity(self, controls: Controls) -> float:
        return simplify.complexity(controls, self.rows)

    def passes(self, controls: Controls, bold: bool = False, masked: bool = False) -> list[Pass]:
        every = simplify.passes(controls, self.rows, bold, masked)
        return [partial(_simpler, edits) for edits in every]

    def then(self, recipe: Recipe, screen: Screen) -> Sequence:
        """With the action that `recipe` would play next, which is not played."""
        controller = recipe.start(screen, self.steps)
        with contextlib.suppress(Exception):  # Asking for the mask may be what fails.
            next(iter(controller.actions()))
        whole = controller.played(self.steps + 1) or recipe
        assert isinstance(whole, Sequence)
        return Sequence(np.vstack((self.rows, whole.rows[self.steps : self.steps + 1])))

    def with_other_inputs(
        self, start: int, stop: int, controls: Controls, rng: np.random.Generator
    ) -> Sequence:
        """With random held inputs in a stretch, which differ at every step if any can."""
        own = self.rows[start:stop]
        rows = own.copy()
        for _ in range(20):
            if not (same := (rows == own).all(axis=1)).any():
                break
            rows[same] = held_inputs(controls, rng, stop - start)[same]
        return Sequence(splice(self.rows, start, stop, rows))

    def resembles(self, other: Sequence, controls: Controls) -> bool:
        """Whether `other` has half of its inputs too, whenever and for however long."""
        rows, _ = holds(self.rows)
        kept = [(abs(other.rows - row) <= _slack(controls)).all(axis=1).any() for row in rows]
        # Waiting is in most recipes, so it shows little.
        weights = np.where((rows == controls.rest).all(axis=1), 0.5, 1.0)
        return bool(np.average(kept, weights=weights) >= 0.5)

    def is_within(self, other: Sequence, controls: Controls) -> bool:
        """Whether `other` presses, at some time, all that this presses."""
        needed, slack = np.unique(self.rows, axis=0), _slack(controls)
        pressed = abs(needed - controls.rest) > slack
        if not pressed.any():
            pressed[:] = True
        return all(
            (abs(other.rows - row) <= slack)[:, slots].all(axis=1).any()
            for row, slots in zip(needed, pressed, strict=True)
            if slots.any()
        )


class Playback:
    """A sequence in the middle of a run. `memory` has, by step, each row that a mask changed."""

    see = None

    def __init__(self, rows: Inputs, screen: Screen, skipped: int, memory: dict[int, Any]) -> None:
        self._rows, self._screen, self._skipped, self.memory = rows, screen, skipped, memory

    def actions(self) -> Iterable[Any]:
        actions = self._screen.controls.actions(self._rows[self._skipped :])
        return self._legal(actions) if self._screen.may_mask else actions

    def played(self, steps: int) -> Sequence | None:
        if not self.memory:
            return None
        rows = self._rows.copy()
        rows[list(self.memory)] = np.array(list(self.memory.values())).reshape(-1, rows.shape[1])
        return Sequence(rows[:steps])

    def _legal(self, actions: list[Any]) -> Iterator[Any]:
        ask, controls = self._screen.legal, self._screen.controls
        low = int(controls.low[0])
        for step, action in enumerate(actions, self._skipped):
            if (legal := ask()) is not None:
                if is_blocked(legal):
                    return
                if controls.discrete and (values := legal[0]):
                    action = self.memory[step] = values[(action - low) % len(values)]
                else:
                    self.memory[step] = chosen(controls, legal, self._rows[step].tolist())
                    action = controls.action(self.memory[step])
            yield action


class Indexing(Sequence):
    """Real actions for a game with masks. What its run has `played` is their indices.

    An action that is not legal in its turn is read as an index. The last is not played, since it
    may crash, and those after the game's end stay as they are.
    """

    __slots__ = ()

    @classmethod
    def like(cls, actions: Sequence) -> Indexing:
        return cls(actions.rows)

    def start(self, screen: Screen, skipped: int = 0, memory: Any = None) -> Playback:
        return _Indexer(self.rows.copy(), screen, 0, {})


class _Indexer(Playback):
    def actions(self) -> Iterator[Any]:
        controls = self._screen.controls
        for step, row in enumerate(self._rows, 1):
            action = row.tolist()
            if (legal := self._screen.legal()) is not None:
                if is_blocked(legal):
                    return
                for slot, values in enumerate(legal):
                    if values is not None and action[slot] in values:
                        row[slot] = controls.low[slot] + list(values).index(action[slot])
                action = chosen(controls, legal, row.tolist())
            if step < len(self._rows):
                yield controls.action(action)

    def played(self, steps: int) -> Sequence:
        return Sequence(self._rows)


def playable(limits: InputLimits, rows: Inputs) -> Inputs:
    """With each change put off until it can be made. A prefix does not depend on the rest."""
    if limits.allow_anything:
        return rows
    listed, made = rows.tolist(), [0]
    free = limits.next_change(made)
    for step in range(1, len(listed)):
        if step >= free and listed[step] != listed[made[-1]]:
            made.append(step)
            free = limits.next_change(made)
    return rows[made].repeat(np.diff([*made, len(listed)]), axis=0)


def _simpler(edits: simplify.Edits, sequence: Sequence) -> Iterator[Sequence]:
    return (Sequence(splice(sequence.rows, *edit)) for edit in edits(sequence.rows))


def _slack(controls: Controls) -> Inputs:
    """How far apart two values of each control may be, and still count as one input."""
    return np.where(controls.choice, 0.0, (controls.high - controls.low) / 4)


def _sequence(rows: Packed, kind: type[Sequence]) -> Sequence:
    return kind(unpacked(*rows))
