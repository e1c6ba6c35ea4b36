"""Read a spec and list everything that is wrong with it."""

from __future__ import annotations

import keyword
import tomllib
from collections.abc import Iterator, Mapping
from graphlib import CycleError
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from breakplay.core.files import read_text
from breakplay.core.shapes import toml_too_deep
from breakplay.errors import SpecError, suggest
from breakplay.spec import syntax
from breakplay.spec.adapter import ADAPTERS, Adapter, adapter_for
from breakplay.spec.model import MapTable, PlayerTable, SearchTable, Spec, TargetTable, watch_order
from breakplay.spec.paths import relative_path
from breakplay.spec.table import AnyTable, Table, explain

MAX_SPEC_BYTES = 64 * 1024
MAX_WATCHED = 100
MAX_NESTING = 20
MOST_LISTED = 30
"""Problems of one table. A file with more is of another kind, and hints take time."""

_TABLES: dict[str, type[Table]] = {
    "game": Adapter,
    "target": TargetTable,
    "map": MapTable,
    "player": PlayerTable,
    "search": SearchTable,
}


def load_spec(path: str | Path) -> Spec:
    """The checked spec in a TOML file. Raises `BreakplayError` with every problem in it."""
    path = Path(path)
    text = read_text(path, MAX_SPEC_BYTES)
    if toml_too_deep(text, MAX_NESTING):
        raise SpecError(f"{path.name}: nested over {MAX_NESTING} levels deep.")
    try:
        tables = tomllib.loads(text)
    except RecursionError:
        raise SpecError(f"{path.name}: nested over {MAX_NESTING} levels deep.") from None
    except ValueError as error:
        if path.suffix in (".json", ".py"):
            raise SpecError(
                f"{path.name}: not a spec. A spec is a TOML file with [game] and [target] tables."
            ) from None
        raise SpecError(
            f"{path.name}: not valid TOML: {error}. Text and expressions need straight quotes, "
            "and Windows paths need / or single quotes."
        ) from None
    return spec_from_tables(tables, path.name, path.resolve().parent)


def spec_from_tables(tables: Mapping[str, Any], name: str, folder: Path) -> Spec:
    """The checked spec for parsed tables. Game files are looked for in `folder`."""
    if _too_deep(tables, MAX_NESTING):
        raise SpecError(f"{name}: nested over {MAX_NESTING} levels deep.")
    problems: list[str] = []
    known = [*_TABLES, "watch", "never", "reach"]
    for key, value in islice(tables.items(), MOST_LISTED):
        if key not in known:
            problems.append(f"[{key:.60}]: unknown table.{_home_of(key) or suggest(key, known)}")
        elif not isinstance(value, dict):
            problems.append(f"[{key}]: must be a table. Write [{key}] on a line of its own.")
    raw = {key: tables.get(key, {}) for key in known if isinstance(tables.get(key, {}), dict)}
    game = _game(raw["game"], problems) if "game" in raw else None
    problems += _watch_problems(raw.get("watch", {}))
    target = _checked(TargetTable, "target", raw, problems)
    search = _checked(SearchTable, "search", raw, problems)
    player = _checked(PlayerTable, "player", raw, problems) if raw.get("player") else None
    table = _checked(MapTable, "map", raw, problems)
    problems += _search_problems(raw.get("search", {}))
    problems += _property_problems(raw)
    if "unwanted" in raw.get("target", {}) and "steps" not in raw["target"]:
        problems.append("[target] steps: missing. For example: steps = 100")
    problems += _map_problems(table) if table else ()
    if problems or not (game and target and search and table):
        raise SpecError(*(f"{name}, {problem}" for problem in problems))
    if table.picture:
        table = table.model_copy(update={"picture": relative_path(table.picture, folder)})
    game, properties = game.with_relative_paths(folder), (raw["never"], raw["reach"])
    return Spec(name, folder, game, raw["watch"], target, search, player, *properties, table)


def _too_deep(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_too_deep(item, levels - 1) for item in items)


def _keys(table: str) -> list[str]:
    return [*(ADAPTERS if table == "game" else ()), *_TABLES[table].model_fields]


def _home_of(key: str) -> str:
    homes = [name for name in _TABLES if key in _keys(name)]
    return f' "{key}" belongs in [{homes[0]}].' if homes else ""


def _checked(
    model: type[AnyTable], table: str, raw: Mapping[str, Any], problems: list[str]
) -> AnyTable | None:
    if table not in raw:
        return None
    try:
        return model.model_validate(raw[table])
    except ValidationError as invalid:
        for error in invalid.errors()[:MOST_LISTED]:
            if (key := str(error["loc"][0])) in model.model_fields:
                message = explain(error, model).replace("a valid string", "in quotes", 1)
            else:
                message = f"unknown key.{_home_of(key) or suggest(key, _keys(table))}"
            problems.append(f"[{table}] {key:.60}: {message}")
    return None


def _game(table: Mapping[str, Any], problems: list[str]) -> Adapter | None:
    kinds = [kind for kind in ADAPTERS if table.get(kind) is not None]
    keys = {key: value for key, value in table.items() if key in kinds[:1] or key not in ADAPTERS}
    game = _checked(adapter_for(kinds[0]) if kinds else Adapter, "game", {"game": keys}, problems)
    if not kinds:
        problems.append(f"[game]: names no game. Give one of: {', '.join(ADAPTERS)}.")
    elif len(kinds) > 1:
        problems.append(f"[game]: names {' and '.join(kinds)}. Keep exactly one.")
    return game


def _watch_problems(watch: Mapping[str, Any]) -> Iterator[str]:
    if len(watch) > MAX_WATCHED:
        yield f"[watch]: has {len(watch)} names. The limit is {MAX_WATCHED}."
        return
    readable = {}
    for name, text in watch.items():
        where = f"[watch] {name:.60}"
        if not name.isidentifier() or keyword.iskeyword(name):
            yield f"{where}: not a usable name. Use letters, digits and _, as in boss_hp."
        elif name in syntax.BUILT_IN:
            yield f'{where}: this name is built in. Choose another, such as "my_{name}".'
        if not isinstance(text, str):
            yield f'{where}: should be an expression in quotes. For example: {name} = "x + 1"'
            continue
        try:
            syntax.parse(text)
            readable[name] = text
        except ValueError as error:
            yield f"{where}: {error}"
    try:
        watch_order(readable)
    except CycleError as error:
        loop = error.args[1]
        yield (
            f"[watch] {loop[0]}: is defined by itself ({' -> '.join(loop)}). "
            "Give it a name that differs from the values it reads."
        )


def _property_problems(raw: Mapping[str, Any]) -> Iterator[str]:
    for kind in ("never", "reach"):
        if len(table := raw.get(kind, {})) > MAX_WATCHED:
            yield f"[{kind}]: has {len(table)} names. The limit is {MAX_WATCHED}."
            continue
        for name, text in table.items():
            try:
                if not isinstance(text, str):
                    raise ValueError('should be a condition in quotes. For example: "y > 16"')
                syntax.parse_condition(text)
            except ValueError as error:
                yield f"[{kind}] {name:.60}: {error}"


def _map_problems(table: MapTable) -> Iterator[str]:
    if isinstance(table.cell, list) and len(table.cell) != len(table.position):
        yield "[map] cell: needs one number, or one for each axis of position."
    if table.bounds and not table.picture:
        yield '[map] bounds: there is no picture to place. For example: picture = "level.png"'


def _search_problems(search: Mapping[str, Any]) -> Iterator[str]:
    for part, whole in (("flag_hits", "k"), ("keep_hits", "reruns")):
        count, most = search.get(part), search.get(whole, SearchTable.model_fields[whole].default)
        if isinstance(count, int) and isinstance(most, int) and count > most:
            yield f"[search] {part}: {count} is more than {whole} = {most}. Use {most} or less."
