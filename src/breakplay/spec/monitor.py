"""A spec's expressions as one function that is called at every step."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from breakplay.core.names import Named, word_code
from breakplay.errors import SpecError
from breakplay.spec import runtime
from breakplay.spec.compiler import Compiler
from breakplay.spec.properties import MapColumns, stage_code
from breakplay.spec.syntax import parse

if TYPE_CHECKING:
    from breakplay.core import State
    from breakplay.spec.model import Spec

Reading: TypeAlias = tuple[Any, Any, tuple[float, ...], tuple[Any, ...]]
"""`unwanted`, `abandon`, the numbers, and the values that `Monitor.shown` names.

The first two are True only where they hold. The numbers are `near` (NaN without one), the
distance to `unwanted` holding, the score, and then whatever else marks progress.
"""

_FILE = "<spec>"


class Monitor:
    """`read(state, reward, done, step, score, memory, action, terminated, truncated)` gives a
    `Reading`. The last three may be left out.

    `step`, `reward` and `score` are floats. `memory` is a list from `new_memory`, one to a run,
    which the call updates; a shallow copy of it is a full copy.
    """

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        code = Compiler()
        shown: dict[str, str] = {}
        numbers: dict[str, str] = {}
        for name in spec.watch_order():
            code.key = f"[watch] {name}"
            term = code.define(name, parse(spec.watch[name]))
            shown[name] = term.code
            otherwise = f"word({name!r}, {term.code})" if spec.sees else "NAN"
            number = _if_numeric(term.code, otherwise) if term.type == "any" else term.code
            numbers.setdefault(number, name)
        target = spec.target
        code.key = "[target] unwanted"
        unwanted = parse(target.unwanted)
        hit, gap = code.truth(unwanted), code.distance(unwanted)
        code.key = "[target] abandon"
        abandoned = target.abandon
        if not spec.has_target and spec.map.abandon:
            code.key, abandoned = "[map] abandon", spec.map.abandon
        abandon = code.truth(parse(abandoned)) if abandoned else "False"
        code.key = "[target] near"
        near = code.number(parse(target.near)) if target.near else "NAN"
        code.key = "[target] kinds"
        shown.update({text: code.value(parse(text)).code for text in target.kinds})
        score = _if_numeric(code.name("score").code)
        progress = list(dict.fromkeys([*numbers, *code.signals]))
        if not spec.has_target:
            progress = list(numbers)
            self.map_columns = _add_map_columns(spec, code, progress)
        self.labels: dict[str, str] = {}
        """The words for each `stage_code` that has been read since this was last cleared."""
        self.words: set[tuple[str, str]] = set()
        """Likewise each [watch] name with a text that it had, if the player sees."""

        self.shown = tuple(shown)
        self.names = (None, None, "score", *map(numbers.get, progress))
        """Of a reading's numbers, where they have one."""
        self.width = len(self.names)
        self._memory = code.memory
        self._keys = [key for _, key in code.lines]
        values = "".join(f"{variable}, " for variable in shown.values())
        row = ", ".join([near, gap, score, *progress])
        source = "\n    ".join(
            [
                "def read(state, reward, done, step, score, memory, "
                "action=None, terminated=False, truncated=False):",
                *(line for line, _ in code.lines),
                f"return {hit}, {abandon}, ({row}), ({values})",
            ]
        )
        scope = {**runtime_scope(), "reported": set(spec.game.sometimes), "labels": self.labels}
        scope["word"] = self._word
        exec(compile(source, _FILE, "exec"), scope)  # Generated from checked trees alone.
        self.read: Callable[..., Reading] = scope["read"]
        self.reads_action = code.reads_action
        read = spec.read_by(target.unwanted) - spec.watch.keys()
        self._ends_count = "done" not in read or not read.isdisjoint(("truncated", "step"))

    def read_last(
        self,
        state: State,
        reward: float,
        step: float,
        score: float,
        memory: list[Any],
        action: Any,
        why: tuple[bool, bool],
    ) -> Reading:
        """The reading of a step that ended the game. `why` is `terminated` and `truncated`.

        Where only a time limit ended it, `unwanted` must hold without that too, unless it reads
        `truncated` or `step`.
        """
        before = list(memory)
        reading = self.read(state, reward, True, step, score, memory, action, *map(bool, why))
        if why[0] or self._ends_count:
            return reading
        unwanted, _, numbers, shown = self.read(state, reward, False, step, score, before, action)
        # Its numbers as well, or the search would take the time limit for progress.
        return reading if unwanted is True else (unwanted, reading[1], numbers, shown)

    def _word(self, name: str, value: Any) -> float:
        if not isinstance(value, str):
            return math.nan
        self.words.add((name, str(value)))
        return word_code(value)

    def new_memory(self) -> list[Any]:
        return list(self._memory)

    def explain(self, error: BaseException) -> SpecError | None:
        """The error as a problem of the spec, if it came out of `read`."""
        trace = error.__traceback__
        while trace and trace.tb_frame.f_code.co_filename != _FILE:
            trace = trace.tb_next
        if trace is None:
            return None
        key = self._keys[min(trace.tb_lineno - 2, len(self._keys) - 1)]
        step = trace.tb_frame.f_locals["step"]
        return SpecError(f"{self._spec.name}, {key}: at step {step:.0f}, {error}")


def _add_map_columns(spec: Spec, code: Compiler, row: list[str]) -> MapColumns:
    """`row` is what follows a reading's first three numbers."""

    def add(key: str, text: str, compiled: Callable[[Any], str]) -> int:
        code.key = key
        row.append(compiled(parse(text)))
        return len(row) + 2

    def as_stage(tree: Any) -> str:
        return f"stage_code({code.value(tree).code}, labels)"

    table, terminated = spec.map, add("", "0", lambda _: "terminated is True")
    properties = [(f"[{item.kind}] {item.name}", item.expression) for item in spec.properties()]
    return MapColumns(
        terminated,
        tuple(add("[map] position", text, code.number) for text in table.position),
        tuple(add("[map] stage", text, as_stage) for text in table.stage),
        add("[map] prefer", table.prefer, code.number) if table.prefer else None,
        tuple(add(*item, lambda tree: f"{code.truth(tree)} is True") for item in properties),
        tuple(add(*item, code.distance) for item in properties),
    )


def _if_numeric(code: str, otherwise: str = "NAN") -> str:
    return f"({code} if {code}.__class__ in NUMERIC else {otherwise})"


def runtime_scope() -> dict[str, Any]:
    helpers = ("NAN", "FAR", "load", "number", "truth", "keep", "flat", "index", "compare")
    return {
        "__builtins__": {f.__name__: f for f in (float, int, bool, abs, min, max, slice)},
        "NUMERIC": (float, bool, Named),
        "inf": math.inf,
        "sqrt": math.sqrt,
        "stage_code": stage_code,
        **{name: getattr(runtime, name) for name in helpers},
        **{f"f_{name}": f for name, f in (runtime.ON_NUMBERS | runtime.ON_VALUES).items()},
    }
