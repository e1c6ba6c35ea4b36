"""Finds the agent that a user named, and checks its parameters."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from breakplay.errors import BreakplayError, did_you_mean
from breakplay.ghosts.agents.adaptive import Adaptive, Plain, Still
from breakplay.ghosts.agents.controller import AgentError, MakeAgent, describe_failure

Value = bool | int | float | str
Range = tuple[float, float] | list[Value]
"""A pair is the lowest and the highest, and a list holds the choices."""
Load = Callable[[str, Path], Any]
"""Finds "file.py:name" as seen from a folder."""

BUNDLED: dict[str, Callable[..., Any]] = {"adaptive": Adaptive, "plain": Plain, "still": Still}


class TunedOn(NamedTuple):
    """Play that a tuning's search saw."""

    fingerprint: list[str]
    share: float
    """Of the match, from its start."""


@dataclass(frozen=True)
class Choice:
    agent: str | Callable[..., Any] = "adaptive"
    """One of `BUNDLED`, "file.py:name", or the function or class itself."""
    values: Mapping[str, Value] = field(default_factory=dict)
    folder: Path = Path()
    is_world: bool = False
    """Whether it is a user's world, which moves a bot of its own. That may be a spec, too."""
    tuned_on: tuple[TunedOn, ...] = ()

    @property
    def spec(self) -> Path | None:
        is_spec = self.is_world and str(self.agent).lower().endswith(".toml")
        return self.folder / str(self.agent) if is_spec else None

    @property
    def title(self) -> str:
        return f"The {'world' if self.is_world else 'agent'} {self.name}"

    @property
    def bundled(self) -> bool:
        return isinstance(self.agent, str) and self.agent in BUNDLED and not self.is_world

    @property
    def name(self) -> str:
        if isinstance(self.agent, str):
            return self.agent
        return f"{getattr(self.agent, '__module__', '')}:{getattr(self.agent, '__name__', 'agent')}"


@dataclass(frozen=True)
class Declared:
    values: dict[str, Value]
    """Those chosen, and the defaults of the rest."""
    ranges: dict[str, Range]


def maker(choice: Choice, load: Load) -> tuple[MakeAgent, Declared]:
    """Imports the user's code. Raises `BreakplayError` if the agent or a value is wrong."""
    make = _find(choice, load)
    ranges = _ranges(getattr(make, "parameters", {}), choice.title)
    try:
        accepted = list(inspect.signature(make).parameters.values())[1:]
    except (TypeError, ValueError):  # Compiled code may have no signature.
        accepted = []
    named = {p.name: p.default for p in accepted if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
    takes_any = any(p.kind is p.VAR_KEYWORD for p in accepted)
    for name, value in choice.values.items():
        if name not in named and name not in ranges and not takes_any:
            known = [*dict.fromkeys([*ranges, *named])]
            hint = did_you_mean(name, known) or f" It has: {', '.join(known) or 'none'}."
            raise BreakplayError(f'{choice.title} has no parameter "{name}".{hint}')
        _check(name, value, ranges.get(name))
    defaults = {name: value for name, value in named.items() if _is_value(value)}
    return partial(make, **choice.values), Declared(defaults | dict(choice.values), ranges)


def _find(choice: Choice, load: Load) -> Any:
    agent = choice.agent
    if not isinstance(agent, str):
        return agent
    if choice.bundled:
        return BUNDLED[agent]
    if choice.is_world and not (":" in agent or choice.spec):
        raise BreakplayError(
            f'There is no world "{agent}". Name your own as "my_world.py:World" or by its spec, '
            "or use tanks or duel."
        )
    if ":" not in agent and not choice.spec:
        hint = did_you_mean(agent, BUNDLED) or (
            ' Use adaptive, plain, still, your own as "my_bot.py:make", or an agent.json.'
        )
        raise BreakplayError(f'There is no agent "{agent}".{hint}')
    try:
        return load(agent, choice.folder)
    except (Exception, SystemExit) as error:
        raise AgentError(f"{choice.title} did not load: {describe_failure(error)}") from None


def _is_value(value: object) -> bool:
    return type(value) in (bool, int, str) or (isinstance(value, float) and math.isfinite(value))


def _is_number(value: object) -> bool:
    return _is_value(value) and not isinstance(value, bool | str)


def _ranges(declared: Any, title: str) -> dict[str, Range]:
    def sound(span: Any) -> bool:
        if isinstance(span, tuple):
            return len(span) == 2 and all(map(_is_number, span)) and span[0] < span[1]
        return isinstance(span, list) and bool(span) and all(map(_is_value, span))

    if not isinstance(declared, Mapping) or not all(
        isinstance(name, str) and sound(span) for name, span in declared.items()
    ):
        raise BreakplayError(
            f"{title}: parameters must give each name (low, high) or a list of choices, "
            f'as in {{"range": (1.0, 8.0), "style": ["shy", "bold"]}}, not {declared!r:.100}.'
        )
    return dict(declared)


def _check(name: str, value: Any, span: Range | None) -> None:
    if isinstance(span, tuple):
        sound, wanted = _is_number(value) and span[0] <= value <= span[1], "from {:g} to {:g}"
        wanted = wanted.format(*span)
    elif span:
        sound, wanted = value in span, f"one of {', '.join(map(str, span))}"
    else:
        sound, wanted = _is_value(value), "a finite number, text, true or false"
    if not sound:
        raise BreakplayError(f"{name} must be {wanted}, not {value!r:.40}.")
