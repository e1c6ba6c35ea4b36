"""Putting our own code in front of a library's."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any


class Hooked:
    """Not a function, since that would become a method if the game kept it in a class."""

    def __init__(self, first: Callable[[], object], real: Callable[..., Any]) -> None:
        self._first, self.__wrapped__ = first, real

    def __call__(self, *given: Any, **named: Any) -> Any:
        self._first()
        return self.__wrapped__(*given, **named)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__dict__.get("__wrapped__"), name)


def before(first: Callable[[], object], owner: Any, *names: str) -> None:
    """Call `first` before each of these functions that this version of the library has."""
    for name in names:
        if hasattr(owner, name):
            setattr(owner, name, Hooked(first, getattr(owner, name)))


def replace(owner: Any, **members: Any) -> None:
    """Those that this version of the library has."""
    for name, member in members.items():
        if hasattr(owner, name):
            setattr(owner, name, member)
