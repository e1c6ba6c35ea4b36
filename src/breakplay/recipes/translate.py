"""A game's controls by name, so that a recipe survives a patch that moves them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import islice, permutations
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from breakplay.core.controls import Controls, _Part
from breakplay.core.names import plain_key
from breakplay.recipes.sequence import Sequence

_Recipe = TypeVar("_Recipe")
_MOST_GUESSES, _MOST_NAMES = 24, 20_000


class Slot(NamedTuple):
    """One number of an action."""

    name: str
    """With the keys of the dicts that hold it. Empty if it has none."""
    low: float
    high: float
    values: list[str]
    """The name of each value from `low`, if it is a choice with names."""

    @property
    def is_anonymous(self) -> bool:
        return not (self.name or self.values)


class Translation(NamedTuple, Generic[_Recipe]):
    """A recipe's actions in today's controls."""

    guesses: list[_Recipe]
    """Exactly one if there is no `doubt`. Otherwise, ways in which it might be played now."""
    doubt: str = ""
    is_whole: bool = True
    """Whether every control that the recipe uses is still there."""


def slots_of(controls: Controls) -> list[Slot]:
    slots = []
    bounds = zip(controls.low.tolist(), controls.high.tolist(), strict=True)
    for (name, names), (low, high) in zip(_names(controls._root, ()), bounds, strict=True):
        numbers = range(int(low), int(high) + 1) if names and high - low < _MOST_NAMES else ()
        slots.append(Slot(name, low, high, [names.get(n, str(n)) for n in numbers]))
    return slots


def _names(part: _Part, keys: tuple[str, ...]) -> Iterator[tuple[str, dict[int, str]]]:
    if isinstance(part, tuple):
        for item in part:
            yield from _names(item, keys)
    elif isinstance(part, dict):
        for key, item in part.items():
            yield from _names(item, (*keys, str(plain_key(key))))
    elif part.kind == "Discrete":
        yield ".".join(keys), part.names
    else:
        for index in range(part.columns.stop - part.first):
            own = part.names[index]
            yield ".".join((*keys, own) if isinstance(own, str) else keys), {}


def translate(actions: list[Any], then: list[Slot], controls: Controls) -> Translation[Sequence]:
    """`actions` were written for the controls `then`. Raises `ValueError` if they do not fit."""
    now = slots_of(controls)
    old = np.array([list(_numbers(action)) for action in actions], np.float64)
    if old.shape != (len(actions), len(then)):
        raise ValueError("its actions do not fit its controls")
    places = _places(then, now)
    gone, new = list[tuple[int, float | None]](), list[tuple[int, float | None]]()
    rows, doubts = np.tile(controls.rest, (len(old), 1)), []
    for index, (slot, column) in enumerate(zip(then, old.T, strict=True)):
        if (place := places.get(index)) is None:
            gone += [(index, None)] * bool((column != np.clip(0, slot.low, slot.high)).any())
            continue
        today = now[place]
        if slot.values and today.values:
            moves = _places_of_names(slot.values, today.values)
            for value in np.unique(column).tolist():
                if (moved := moves.get(int(value - slot.low))) is None:
                    gone.append((index, value))
                rows[column == value, place] = today.low + (moved or 0)
            unmatched = set(range(len(today.values))) - set(moves.values())
            new += [(place, today.low + value) for value in sorted(unmatched)]
            continue
        rows[:, place] = column.clip(today.low, today.high)
        if slot.values:
            doubts.append("the game no longer names its actions")
        if (slot.low, slot.high) != (today.low, today.high):
            doubts.append(
                f"{_words(then, index, None)} went from {slot.low:g} to {slot.high:g}, and now "
                f"goes from {today.low:g} to {today.high:g}"
            )
    new += [(place, None) for place in range(len(now)) if place not in places.values()]
    if sum(slot.is_anonymous for slot in then) != sum(slot.is_anonymous for slot in now):
        doubts += ["the number of controls without a name has changed"] * any(
            slot.is_anonymous for slot in then
        )
    if gone:
        missing = ", ".join(_words(then, *item) for item in gone)
        added = ", ".join(_words(now, *item) for item in new)
        doubts.insert(0, f"the game no longer has {missing}{added and f', and now has {added}'}")
    guesses = []
    for stand_ins in islice(permutations(new, len(gone)), _MOST_GUESSES):
        guess = rows.copy()
        for (index, was), (place, value) in zip(gone, stand_ins, strict=True):
            column = old[:, index]
            if was is None and value is None:
                guess[:, place] = column.clip(now[place].low, now[place].high)
            elif value is not None:
                guess[column == was if was is not None else column != 0, place] = value
        guesses.append(guess)
    whole = [np.where(controls.whole, guess.round(), guess) for guess in guesses or [rows]]
    return Translation([*map(Sequence, whole)], "; ".join(doubts), not gone)


def _places(then: list[Slot], now: list[Slot]) -> dict[int, int]:
    """For each old slot, the new one: of its name and, among those, with most of its values."""
    pairs = sorted(
        (-len(set(old.values) & set(new.values)), index, place)
        for index, old in enumerate(then)
        for place, new in enumerate(now)
        if old.name.lower() == new.name.lower() or (not old.name and index == place)
    )
    places: dict[int, int] = {}
    taken = set[int]()
    for _, index, place in pairs:
        if index not in places and place not in taken:
            places[index] = place
            taken.add(place)
    return places


def _places_of_names(then: list[str], now: list[str]) -> dict[int, int]:
    """Equal names are paired in their order."""
    free: dict[str, list[int]] = {}
    for place, name in reversed(list(enumerate(now))):
        free.setdefault(name.lower(), []).append(place)
    return {i: free[name.lower()].pop() for i, name in enumerate(then) if free.get(name.lower())}


def _words(slots: list[Slot], index: int, value: float | None) -> str:
    slot = slots[index]
    if value is not None and 0 <= value - slot.low < len(slot.values):
        return f'the action "{slot.values[int(value - slot.low)]}"'
    if value is not None:
        return f"the action {value:g}"
    if slot.name:
        return f'the control "{slot.name}"'
    return f"control {index}" if len(slots) > 1 else "the action"


def _numbers(action: Any) -> Iterator[Any]:
    if isinstance(action, Mapping | list | tuple):
        for item in action.values() if isinstance(action, Mapping) else action:
            yield from _numbers(item)
    else:
        yield action
