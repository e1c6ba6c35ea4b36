"""Expressions that are not the spec's own, such as a plan's, as one function."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from breakplay.spec import syntax
from breakplay.spec.compiler import Compiler
from breakplay.spec.model import watch_order
from breakplay.spec.monitor import runtime_scope


class Readout:
    """`read(state, reward, step, score, memory, action)` gives each test's truth, then each number,
    then each value. It raises TypeError for a value of the wrong type. `memory` is as a monitor's.
    """

    def __init__(
        self,
        watch: Mapping[str, str],
        tests: Sequence[str] = (),
        numbers: Sequence[str] = (),
        values: Sequence[str] = (),
    ) -> None:
        code, needed = Compiler(), {name for t in (*tests, *numbers, *values) for name in _names(t)}
        order = watch_order(watch) if watch else []
        for name in reversed(order):
            needed.update(_names(watch[name]) if name in needed else ())
        for name in order:
            if name in needed:
                code.define(name, _parsed(watch[name]))
        results = [code.truth(_parsed(text)) for text in tests]
        results += [code.number(_parsed(text)) for text in numbers]
        results += [code.value(_parsed(text)).code for text in values]
        source = "\n    ".join(
            [
                "def read(state, reward, step, score, memory, action):",
                "done = terminated = truncated = False",
                *(line for line, _ in code.lines),
                f"return ({''.join(f'{result}, ' for result in results)})",
            ]
        )
        scope = {**runtime_scope(), "reported": set()}
        exec(compile(source, "<plan>", "exec"), scope)  # Generated from checked trees alone.
        self.read: Callable[..., tuple[Any, ...]] = scope["read"]
        self.memory, self.reads_action = code.memory, code.reads_action


@lru_cache(4096)
def values_in(text: str) -> tuple[str, ...]:
    """The values that an expression reads, each with its indices, such as `obs[3]`."""
    return tuple(dict.fromkeys(_values(_parsed(text))))


def is_within(value: str, whole: str) -> bool:
    """Whether the one is the other, or an item of it."""
    return value == whole or value.startswith(f"{whole}[")


def _values(node: ast.AST) -> Iterator[str]:
    base, keys = node, list[ast.expr]()
    while isinstance(base, ast.Subscript):
        keys.append(base.slice)
        base = base.value
    if isinstance(base, ast.Name) and not any(syntax.names(key) for key in keys):
        yield ast.unparse(node)
        return
    for child in node.args if isinstance(node, ast.Call) else ast.iter_child_nodes(node):
        yield from _values(child)


_parsed = lru_cache(4096)(syntax.parse)


@lru_cache(4096)
def _names(text: str) -> list[str]:
    return syntax.names(_parsed(text))
