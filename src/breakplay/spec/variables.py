"""`${env:NAME}` in a spec's [game] options and command: text from an environment variable.

A `Spec` holds only the reference. The value is put in where the game is opened, so nothing that is
made from a spec can store it.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import Any

from breakplay.errors import GameError
from breakplay.spec.adapter import Adapter
from breakplay.spec.model import Spec

_REFERENCE = re.compile(r"\$\{env:([^{}]*)\}")


def resolved(table: Adapter) -> Adapter:
    """With each reference replaced by its value. Raises `GameError` if a variable has none."""
    if missing := [name for name in _names(table) if not os.environ.get(name)]:
        raise GameError(
            f"the spec reads the environment variable {', '.join(missing):.200}, which is not set "
            "or is empty. Set it wherever the game runs."
        )
    return _substituted(table, lambda found: os.environ[found[1]])


def secrets_of(spec: Spec) -> list[str]:
    """The values of the variables that the spec reads and that are set, longest first."""
    values = {os.environ.get(name, "") for name in _names(spec.game)} - {""}
    return sorted(values, key=lambda value: (-len(value), value))


def without_secrets(text: str, spec: Spec) -> str:
    """With each such value, plain or as `repr` escapes it, replaced by its reference."""
    forms = {
        form: f"${{env:{name}}}"
        for name in _names(spec.game)
        if (value := os.environ.get(name))
        for form in (value, repr(value)[1:-1])
    }
    pattern = "|".join(map(re.escape, sorted(forms, key=len, reverse=True)))
    return re.sub(pattern, lambda found: forms[found[0]], text) if forms else text


def _names(table: Adapter) -> list[str]:
    names: dict[str, str] = {}
    _substituted(table, lambda found: names.setdefault(found[1], ""))
    return list(names)


def _substituted(table: Adapter, replacement: Callable[[re.Match[str]], str]) -> Adapter:
    def walk(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: walk(item) for key, item in value.items()}
        if isinstance(value, list):
            return [walk(item) for item in value]
        return _REFERENCE.sub(replacement, value) if isinstance(value, str) else value

    return table.model_copy(update={k: walk(getattr(table, k)) for k in table.keys_with_variables})
