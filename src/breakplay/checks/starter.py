"""A first spec for a game, from a look at it."""

from __future__ import annotations

import json
import keyword
import math
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from breakplay.adapters.bridge.godot import is_named as is_godot
from breakplay.checks import webpage
from breakplay.checks.checkup import counted
from breakplay.checks.inventory import Inventory, Value, describe_actions
from breakplay.checks.naming import identify
from breakplay.checks.rig import OutOfTime, Rig
from breakplay.errors import BreakplayError, GameError
from breakplay.spec import Spec, spec_from_tables, syntax

_RUNS, _SECONDS, _SHARE = 50, 60.0, 0.1
_MOST_LISTED = 60
_LONGEST_COMMENT = 200


@dataclass(frozen=True)
class Starter:
    """The spec that `init_spec` wrote, and what it saw of the game."""

    file: Path
    actions: list[str]
    """The action space, and then its actions or their bounds."""
    values: dict[str, str]
    """What random play showed of each value, in words."""
    unwanted: str
    warnings: list[str]

    def listing(self) -> list[str]:
        """The actions and values, as lines that hold only printable characters."""
        shown = list(self.values.items())[:_MOST_LISTED]
        width = min(max((len(name) for name, _ in shown), default=0), 30)
        lines = ["Actions:", *(f"  {line}" for line in self.actions), "Values in random play:"]
        lines += [f"  {name:<{width}}  {seen}" for name, seen in shown]
        lines += [f"  and {len(self.values) - len(shown):,} more"] * (len(self.values) > len(shown))
        return [
            "".join(c if c.isprintable() else repr(c)[1:-1] for c in line)[:_LONGEST_COMMENT]
            for line in lines
        ]


def init_spec(
    game: str | Sequence[str],
    *,
    out: str | Path | None = None,
    options: Mapping[str, Any] | None = None,
    steps: int = 100,
    kind: str | None = None,
) -> Starter:
    """Play a game at random, and write a commented spec for it. It never replaces a file.

    `game` is a Gymnasium id, an Atari ROM, "file.py:name", a bundled game, an HTML file or a
    command. `kind` is the spec's key for it, where that cannot be told from the name.

    The game runs in a spawned process, so a script must call this under
    `if __name__ == "__main__":`.
    """
    kind, value, file = identify(game, kind, None if out is None else Path(out))
    taken = BreakplayError(f"{file} exists already. Choose another --out, or remove it.")
    try:
        if file.exists() or file.is_symlink():
            raise taken
        # Now, because a path that leads out of a folder needs that folder.
        file.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BreakplayError(f"Cannot write {file}: {error.strerror}.") from None
    table = {kind: value, **({"options": dict(options)} if options else {})}
    tables = {"game": table, "target": {"unwanted": "False", "steps": steps}}
    folder = file.resolve().parent
    actions, seen, warnings, page = _look(spec_from_tables(tables, file.name, folder))
    if page:
        table = {kind: value}
        warnings += [webpage.NO_VALUES] * (not page["values"])
    chosen = _chosen(seen)
    values = {
        name: f"{value}{' (in some runs)' * (value.root in seen.sometimes)}"
        f"{'' if _readable(value.root) else ' (expressions cannot read this name)'}"
        for name, value in seen.values.items()
    }
    starter = Starter(file, actions, values, f"{chosen.name} > {_above(chosen.high)}", warnings)
    text = "\n".join(_lines(starter, table, page, steps, seen, chosen)) + "\n"
    spec_from_tables(tomllib.loads(text), file.name, folder)
    try:
        with file.open("x", encoding="utf-8", newline="\n") as written:
            written.write(text)
    except OSError as error:
        cannot = BreakplayError(f"Cannot write {file}: {error.strerror}.")
        raise (taken if isinstance(error, FileExistsError) else cannot) from None
    return starter


def _look(spec: Spec) -> tuple[list[str], Inventory, list[str], dict[str, Any]]:
    """The actions, the values, any warnings, and the options of a browser game."""
    rig, seen = Rig(spec, _SECONDS), Inventory()
    actions: list[str] = []
    page: dict[str, Any] = {}
    try:
        with rig.process() as process:
            page = process.call(webpage.options_in_use) if spec.game.browser else {}
            for run in process.survey(process.affordable_length(), _RUNS, _SHARE):
                seen.add(run.take)
                actions = actions or process.call(describe_actions)
    except OutOfTime:
        if not actions:
            raise GameError(f"The game did not get through a run in {_SECONDS:g} s.") from None
    except GameError as error:
        if not actions:
            raise
        warning = f"Random play ended after {counted(seen.runs, 'run')}. {error}"
        return actions, seen, [warning], page
    return actions, seen, [], page


def _readable(name: str) -> bool:
    """Python reads some letters as others, and the built-in names hide the game's own."""
    if not name.isidentifier() or keyword.iskeyword(name) or len(name) > 60:
        return False
    built_in = name in syntax.BUILT_IN and name != "score"
    return not built_in and syntax.names(syntax.parse(name)) == [name]


def _chosen(seen: Inventory) -> Value:
    """A number that play can raise: the score if it can, and not a mere clock if there is more."""

    def usable(value: Value) -> bool:
        if value.words or value.items or len(value.peaks) < seen.runs or not _readable(value.root):
            return False
        return value.name == value.root or ("..." not in value.name and "None" not in value.name)

    def rank(value: Value) -> tuple[bool, ...]:
        return (
            len(set(value.peaks)) == 1,
            value.low == value.high,
            value.name != "score",
            value.root == "obs",
            value.name != value.root,
        )

    fallback = Value("step", "step", 0, seen.steps)
    return min(filter(usable, seen.values.values()), key=rank, default=fallback)


def _above(number: float) -> str:
    """A short number that is no lower."""
    if number == int(number) and abs(number) < 1e15:
        return str(int(number))
    unit = 10.0 ** (math.floor(math.log10(abs(number))) - 2) if abs(number) > 1e-300 else 1.0
    return f"{(math.floor(number / unit) + 1) * unit:.4g}"


def _lines(
    starter: Starter,
    game: Mapping[str, Any],
    page: Mapping[str, Any],
    steps: int,
    seen: Inventory,
    chosen: Value,
) -> Iterator[str]:
    yield "# A first spec. Say in [target] what must not happen, and then run"
    yield "# `breakplay check` and `breakplay hunt` on this file."
    yield "#"
    yield from (f"# {line}" for line in starter.listing())
    yield "# Built in: reward, score, step, done."
    yield "# Over time: prev(x), start(x), ever(c), count(c), streak(c)."
    yield ""
    yield "[game]"
    yield from (f"{key} = {_toml(value)}" for key, value in game.items())
    if "options" not in game and not page:
        yield "# options = {}  # Passed to the game."
    yield "# timeout = 10  # Seconds for one step or reset before it counts as a hang."
    if "options" not in game and is_godot(game.get("command", [""])):
        yield ""
        yield "# [game.options.godot]"
        yield '# values = { x = "Player:position:x" }  # In place of those listed above.'
        yield '# start = [":new_game()"]  # Called after each reset, to get past a menu.'
        yield "# frames = 4  # To a step."
    if page:
        yield from webpage.option_lines(page, _toml)
    yield ""
    yield "[watch]  # Named values, for the target, the plots and the search."
    yield f"# gain = {_toml(f'{chosen.name} - start({chosen.name})')}"
    yield ""
    yield "[target]"
    yield f"# A placeholder: more than was seen in {counted(seen.runs, 'random run')}."
    yield f"unwanted = {_toml(starter.unwanted)}"
    yield f"steps = {steps}  # The longest sequence."
    yield f"# near = {_toml(f'-{chosen.name}')}  # How far from unwanted; lower is nearer."
    yield '# abandon = "reward < 0"  # The run is a miss, and ends.'
    yield "# rate = 0.8  # How often a sequence must work to count."


def _toml(value: Any) -> str:
    if isinstance(value, Mapping):
        pairs = (f"{_key(str(key))} = {_toml(item)}" for key, item in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    if value is None or (isinstance(value, str) and any("\ud800" <= c <= "\udfff" for c in value)):
        raise BreakplayError(f"A spec cannot hold {value!r:.60}.")
    text = json.dumps(value, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in text)


def _key(key: str) -> str:
    return key if key.isascii() and key.isidentifier() else _toml(key)
