"""Keeps each bot's own modules apart, so that two checkouts of one bot can be compared."""

from __future__ import annotations

import contextlib
import sys
import sysconfig
from collections.abc import Hashable, Iterator
from pathlib import Path
from types import ModuleType

_SHARED = (sysconfig.get_path("stdlib"), str(Path(__file__).parents[2]))
_kept: dict[Hashable, tuple[dict[str, ModuleType], list[str]]] = {}
"""For each bot, its modules and its `sys.path`."""


@contextlib.contextmanager
def own_modules(bot: Hashable) -> Iterator[None]:
    """What is imported meanwhile, unless it is installed, is seen only within this, by this bot."""
    others, path = _taken_out(), sys.path[:]
    modules, sys.path[:] = _kept.get(bot, ({}, path))
    sys.modules.update(modules)
    try:
        yield
    finally:
        _kept[bot], sys.path[:] = (_taken_out(), sys.path[:]), path
        sys.modules.update(others)


def _taken_out() -> dict[str, ModuleType]:
    names = [name for name, module in list(sys.modules.items()) if _is_users(name, module)]
    return {name: sys.modules.pop(name) for name in names}


def _is_users(name: str, module: ModuleType) -> bool:
    """A compiled module stays, since it cannot be loaded twice."""
    members = getattr(module, "__dict__", {})
    file = members.get("__file__")
    if not file and type(members.get("__path__")).__name__ == "_NamespacePath":
        file = f"{next(iter(vars(members['__path__'])['_path']), '')}/__init__.py"
    if not isinstance(file, str) or not file.endswith(".py") or name.startswith("__"):
        return False
    return "-packages" not in file and not file.startswith(_SHARED)
