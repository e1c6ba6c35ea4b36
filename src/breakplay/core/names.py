"""Enums and other keys of a game's own types, as plain values.

Those types may exist only in the game's process, so they can be neither stored nor sent.
"""

from __future__ import annotations

import zlib
from collections.abc import Mapping
from enum import Enum, EnumMeta
from typing import Any

import numpy as np


def plain_key(key: Any) -> Any:
    """An Enum as its name, numbers, text and tuples as such, and all else as its text."""
    if isinstance(key, Enum):
        return key.name or str(key.value)
    if isinstance(key, np.generic):
        key = key.item()
    if isinstance(key, tuple):
        return tuple(map(plain_key, key))
    for kind in (bool, int, float, str):
        if isinstance(key, kind):
            return kind(key)
    return None if key is None else str(key)


def word_code(text: str) -> int:
    """The number that stands for a text among a run's values."""
    return zlib.crc32(text.encode(errors="replace")) % 1009


def item_at(items: Any, key: Any) -> Any:
    """`items[key]`, where `key` may be the plain form of a dict's key. Raises `LookupError`."""
    if not isinstance(items, Mapping) or key in items:
        return items[key]
    for own, item in items.items():
        if own.__class__ not in (str, int) and plain_key(own) == key:
            return item
    raise KeyError(key)


def names_by_action(names: Any, actions: range) -> dict[int, str]:
    """The names of a Discrete space, from a list, a dict by number, or an Enum class."""
    if isinstance(names, EnumMeta):
        members: list[Any] = list(names)
        if all(isinstance(member.value, int) for member in members):
            named = {member.value: member.name for member in members if member.value in actions}
            # Values from 1, as `auto()` gives them, are not the actions of a space from 0.
            if len(named) == min(len(members), len(actions)):
                return named
            members.sort(key=lambda member: member.value)
        names = members
    if isinstance(names, Mapping):
        numbered = ((key, name) for key, name in names.items() if isinstance(key, int | np.integer))
        return {int(key): str(plain_key(name)) for key, name in numbered if int(key) in actions}
    listed = names if isinstance(names, list | tuple) else ()
    return {action: str(plain_key(name)) for action, name in zip(actions, listed, strict=False)}


class Named(float):
    """A number that is also equal to its name, as expressions read an action or an IntEnum."""

    name: str | None
    choices: tuple[str, ...] | None = None
    """For an action: all names. Case does not matter, and any other text is an error."""

    @classmethod
    def of(cls, number: float, name: str | None, choices: tuple[str, ...] | None = None) -> Named:
        named = cls(number)
        named.name, named.choices = name, choices
        return named

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, str):
            return float(self) == other
        if other == self.name or self.choices is None or other in self.choices:
            return other == self.name
        if other.lower() not in map(str.lower, self.choices):
            known = f"There are: {', '.join(self.choices):.300}" if self.choices else "Use numbers"
            raise TypeError(f'no action is named "{other:.60}". {known}.')
        return other.lower() == (self.name or "").lower()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(float(self))


class NamedText(str):
    """A text Enum's value, which is also equal to its name."""

    name: str

    def __eq__(self, other: object) -> bool:
        return other in (str(self), self.name) if isinstance(other, str) else False

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(str(self))


def readable_enum(member: Enum) -> Any:
    """Its name. One that is a number or text stays equal to that as well."""
    if isinstance(member, int | float):
        return Named.of(member, member.name)
    if not isinstance(member, str):
        return plain_key(member)
    text = NamedText(member.value)
    text.name = member.name
    return text
