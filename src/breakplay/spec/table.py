"""Checked TOML tables, and what a user is told about a wrong one."""

from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from breakplay.errors import GameError, suggest

Text = Annotated[str, Field(min_length=1)]


class Table(BaseModel):
    """Each field has an example, which errors quote. A validator's error is a whole sentence."""

    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, allow_inf_nan=False)


AnyTable = TypeVar("AnyTable", bound=Table)


def explain(error: Any, model: type[Table]) -> str:
    """What is wrong with a value, from one of pydantic's errors about a key of `model`."""
    if error["type"] == "value_error":
        return str(error["ctx"]["error"])
    key, wrong = error["loc"][0], error["msg"].removeprefix("Input ")
    wrong = wrong[0].lower() + wrong[1:]
    wrong += "" if ", not " in wrong else f", not {error['input']!r:.60}"
    wrong = "missing" if error["type"] == "missing" else wrong.replace(" after validation", "")
    return f"{wrong}. For example: {key} = {(model.model_fields[key].examples or [''])[0]}"


def checked_options(model: type[AnyTable], given: Any, name: str = "") -> AnyTable:
    """[game.options], or the table `name` in it. Raises `GameError` with every problem."""
    if not isinstance(given, dict):
        where = f"[game.options.{name}]"
        raise GameError(f"the option {name} must be a table, {where}, not {given!r:.60}.")

    def problem(error: Any) -> str:
        path = ".".join(f"{key:.60}" for key in (name, *error["loc"]) if key and type(key) is str)
        if (key := str(error["loc"][0])) not in model.model_fields:
            return f'there is no option "{path}".{suggest(key, model.model_fields)}'
        return f"option {path}: {explain(error, model)}"

    try:
        return model.model_validate(given)
    except ValidationError as invalid:
        raise GameError("\n".join(dict.fromkeys(map(problem, invalid.errors())))) from None
