"""Reads values from the running script, and finds those that it has."""

from __future__ import annotations

import contextlib
import enum
import numbers
import os
import sys
import sysconfig
from collections import deque
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import islice
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any, cast

import numpy as np

import pygame
from breakplay.clients.pygame.paths import ValuePath

_MOST_ITEMS, _MOST_DEPTH = 1000, 8
_MOST_FOUND, _MOST_VISITED, _DEEPEST_FOUND, _SHORT = 400, 3000, 4, 3
_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_OURS = str(Path(__file__).parent)
_SIMPLE = (int, float, bool, str)
_RECTS = tuple(getattr(pygame, name) for name in ("Rect", "FRect") if hasattr(pygame, name))


class Scopes:
    """Where a path may begin: the locals of the script's running functions, the innermost first;
    their modules' globals; and the script's other modules, by name."""

    def __init__(self, script: Path) -> None:
        self._folder = f"{script.parent}{os.sep}"
        self._frames: list[FrameType] = []
        self.is_own = cache(self._is_own)

    def look(self, frames: Iterator[FrameType]) -> None:
        """Frames are kept, so that their last values can be read once they have ended."""
        is_own = self.is_own
        self._frames = [f for f in frames if is_own(f.f_code.co_filename)] or self._frames

    def all(self) -> list[Mapping[str, Any]]:
        frames = self._frames
        return [*(f.f_locals for f in frames), *(f.f_globals for f in frames)]

    def module(self, name: str) -> ModuleType | None:
        module = sys.modules.get(name)
        return module if self.is_own(getattr(module, "__file__", None) or "<") else None

    def _is_own(self, file: str) -> bool:
        whole = os.path.abspath(file)  # noqa: PTH100
        if file.startswith("<") or whole.startswith(_OURS):
            return False
        inside = whole.removeprefix(self._folder)
        return "-packages" not in inside if inside != whole else not whole.startswith(_LIBRARIES)


def stack() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back


def read(paths: Mapping[str, ValuePath], scopes: Scopes) -> dict[str, Any]:
    """Without those that lead nowhere now."""
    state, places = {}, scopes.all()
    for name, (root, steps) in paths.items():
        starts = [place[root] for place in places if root in place]
        for value in starts or filter(None, [scopes.module(root)]):
            try:
                for step in steps:
                    value = step(value)
                state[name] = value if type(value) in _SIMPLE else _plain(value, 0)
                break
            except Exception:  # Another function's `self` may have it.
                continue
    return state


def _plain(value: Any, depth: int) -> Any:
    """As JSON can hold it. Other objects have no value that repeats from run to run."""
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, np.generic | np.ndarray) and value.size <= _MOST_ITEMS:
        value = value.tolist()
    if isinstance(value, _SIMPLE):
        return value
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, (*_RECTS, pygame.Vector2, pygame.Vector3, pygame.Color)):
        return [*cast("Any", value)]
    is_small = isinstance(value, list | tuple | deque | dict) and len(value) <= _MOST_ITEMS
    if is_small and depth < _MOST_DEPTH:
        if isinstance(value, dict):
            items = ((_plain(key, _MOST_DEPTH), item) for key, item in value.items())
            return {str(key): _plain(item, depth + 1) for key, item in items if key is not None}
        return [_plain(item, depth + 1) for item in value]
    is_sized = isinstance(value, list | tuple | deque | dict | set | pygame.sprite.AbstractGroup)
    return len(value) if is_sized else None


def found(scopes: Scopes) -> dict[str, Any]:
    """The numbers, flags and short texts within a few steps of any scope, by their paths."""
    roots = (item for place in scopes.all() for item in list(place.items()))
    queue = deque((name, value, 0) for name, value in roots if _is_variable(name))
    values: dict[str, Any] = {}
    seen: dict[int, Any] = {}
    while queue and len(values) < _MOST_FOUND and len(seen) < _MOST_VISITED:
        path, value, depth = queue.popleft()
        if isinstance(value, (*_SIMPLE, enum.Enum, np.number)):
            if not isinstance(value, str) or len(value) < 40:
                values.setdefault(path, _plain(value, 0))
        elif id(value) not in seen and depth < _DEEPEST_FOUND:
            seen[id(value)] = value
            with contextlib.suppress(Exception):  # The game's own objects may do anything.
                queue += ((inner, item, depth + 1) for inner, item in _members(path, value, scopes))
    return values


def _members(path: str, value: Any, scopes: Scopes) -> Iterator[tuple[str, Any]]:
    if isinstance(value, (*_RECTS, pygame.Vector2, pygame.Vector3)):
        yield from (
            (f"{path}.{axis}", getattr(value, axis)) for axis in "xyz" if hasattr(value, axis)
        )
    elif isinstance(value, list | tuple | deque | set | pygame.sprite.AbstractGroup):
        if not isinstance(value, tuple):
            yield f"len({path})", len(value)
        if isinstance(value, list | tuple | deque):
            first = islice(value, _SHORT if len(value) <= _SHORT else 1)
            yield from ((f"{path}[{index}]", item) for index, item in enumerate(first))
    elif isinstance(value, dict):
        items = islice(value.items(), _MOST_FOUND // 10)
        yield from ((f"{path}[{key!r}]", item) for key, item in items if type(key) is str)
    else:
        kind = value if isinstance(value, type) else type(value)
        home = value.__name__ if isinstance(value, ModuleType) else kind.__module__
        if scopes.module(home) or isinstance(value, pygame.sprite.Sprite) or home == "types":
            names = dict.fromkeys(
                (*getattr(value, "__dict__", ()), *getattr(kind, "__slots__", ()))
            )
            names |= dict.fromkeys(["rect"] * isinstance(value, pygame.sprite.Sprite))
            yield from ((f"{path}.{n}", getattr(value, n, None)) for n in names if _is_variable(n))


def _is_variable(name: Any) -> bool:
    """Not private, and not a constant of pygame's."""
    is_constant = name in vars(pygame.constants)
    return isinstance(name, str) and name.isidentifier() and name[0] != "_" and not is_constant
