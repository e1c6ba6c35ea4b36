"""The tables of [game] options that are meant for the bridge, and not for the game."""

from __future__ import annotations

from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from breakplay.errors import GameError, did_you_mean

_T = TypeVar("_T", bound=BaseModel)


def checked(model: type[_T], name: str, table: Any) -> _T:
    """The option `name`. Each field of `model` has an example, which an error quotes."""
    where, fields = f"[game.options.{name}]", model.model_fields
    if not isinstance(table, dict):
        raise GameError(f"the option {name} must be a table, {where}, not {table!r:.60}.")
    try:
        return model.model_validate(table)
    except ValidationError as invalid:
        error = invalid.errors()[0]
    key = str(error["loc"][0])
    if key not in fields:
        hint = did_you_mean(key, fields) or f" There are: {', '.join(fields)}."
        raise GameError(f'{where} has no key "{key:.60}".{hint}')
    wrong = error["msg"].removeprefix("Input ").removeprefix("Value error, ")
    raise GameError(
        f"{where} {key}: {wrong[0].lower()}{wrong[1:]}, not {error['input']!r:.60}. "
        f"For example: {key} = {(fields[key].examples or [''])[0]}"
    )
