"""A path to one of the script's values, such as `player.rect.x`. It is parsed, and never run."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

_LONGEST = 300
FORMS = "a path such as player.rect.x, enemies[0].hp, state['lives'], len(enemies) or ship.alive()"


class ValuePath(NamedTuple):
    root: str
    steps: tuple[Callable[[Any], Any], ...]


def parsed(text: str) -> ValuePath:
    """Raises `ValueError`."""
    try:
        if len(text) <= _LONGEST:
            return _path(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, ValueError, RecursionError):
        pass
    raise ValueError(f"should be {FORMS}, not {text!r:.60}.")


def _path(node: ast.expr) -> ValuePath:
    step: Callable[[Any], Any]
    match node:
        case ast.Name(name):
            return ValuePath(name, ())
        case ast.Attribute(inner, name) if not name.startswith("__"):
            step = operator.attrgetter(name)
        case ast.Subscript(inner, key):
            step = operator.itemgetter(ast.literal_eval(key))
        case ast.Call(ast.Name("len"), [inner], []):
            step = len
        case ast.Call(ast.Attribute() as inner, [], []):
            step = operator.call
        case _:
            raise ValueError
    root, steps = _path(inner)
    return ValuePath(root, (*steps, step))
