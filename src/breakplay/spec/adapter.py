"""The registry of adapters, and all that the rest of breakplay may ask about a kind of game."""

from __future__ import annotations

import json
import pkgutil
import shlex
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self, cast

from pydantic import AfterValidator, Field

from breakplay.spec.paths import last_part, spec_file
from breakplay.spec.table import Table

if TYPE_CHECKING:
    from breakplay.core import Game

ADAPTERS = {
    "browser": "breakplay.adapters.kinds.browser:BrowserAdapter",
    "bundled": "breakplay.adapters.kinds.bundled:BundledAdapter",
    "gymnasium": "breakplay.adapters.kinds.gymnasium:GymnasiumAdapter",
    "pygame": "breakplay.adapters.kinds.pygame:PygameAdapter",
    "python": "breakplay.adapters.kinds.python:PythonAdapter",
    "atari": "breakplay.adapters.kinds.atari:AtariAdapter",
    "command": "breakplay.adapters.kinds.command:CommandAdapter",
}
"""Each [game] key and its class, in the order in which `init` asks them to recognise a name."""


def adapter_for(kind: str) -> type[Adapter]:
    return cast("type[Adapter]", pkgutil.resolve_name(ADAPTERS[kind]))


def _storable(options: dict[str, Any]) -> dict[str, Any]:
    """A finding holds the options as JSON, and must replay the very same game."""
    try:
        json.dumps(options, allow_nan=False)
    except (TypeError, ValueError):
        raise ValueError(
            "a finding cannot hold dates, inf or nan. Put a date in quotes; write 1e300 for inf."
        ) from None
    return options


Options = Annotated[dict[str, Any], AfterValidator(_storable)]


class Adapter(Table):
    """A spec's [game] table.

    A subclass adds one field, named as its key in `ADAPTERS`, and `open`. The rest has defaults.
    Loading a spec imports its module, so heavy imports belong inside `open`. `folder` is always
    the spec's folder.
    """

    options: Options = Field({}, examples=["{ level = 2 }"])
    timeout: float = Field(10.0, gt=0, examples=["10"])
    memory: int = Field(4096, ge=100, le=2**24, examples=["4096"])
    steps_per_second: float | None = Field(None, gt=0, le=1e6, examples=["60"])
    sometimes: list[str] = Field([], examples=['["clipped"]'])
    masks: bool = Field(True, examples=["false"])
    seed: int | None = Field(None, ge=0, lt=2**31, examples=["1"])

    has_engine: ClassVar[bool] = False
    """Whether the game runs in a process of its own, whose hangs the adapter reports itself."""
    reads_folder: ClassVar[bool] = True
    """Whether files in the spec's folder can be part of the game."""
    keys_with_variables: ClassVar[tuple[str, ...]] = ("options",)
    """The keys in which `${env:NAME}` is replaced before `open`."""
    takes_words: ClassVar[bool] = False
    """Whether `init` takes several words for the game's name."""

    @property
    def kind(self) -> str:
        return next(key for key in type(self).model_fields if key not in Adapter.model_fields)

    @property
    def value(self) -> Any:
        return getattr(self, self.kind)

    def __str__(self) -> str:
        value = self.value
        return f"{self.kind}: {shlex.join(value) if isinstance(value, list) else value}"

    def open(self, folder: Path) -> Game:
        """Start the game in this process. A `GameError` is shown as the reason why it did not."""
        raise NotImplementedError

    def prepare(self, folder: Path) -> None:
        """Slow work that `open` would otherwise do against its time limit. It comes first."""

    def repeat_advice(self) -> str:
        """Where to look if runs do not repeat, if the user did not write the reset."""
        return ""

    def use_temporary_folder(self, temporary: Path) -> None:
        """Called in a worker before `open`. The folder is removed even if the worker is killed."""

    def hash_seed_matters(self) -> bool:
        """Whether the user's Python runs. If so, checks start the game under other hash seeds."""
        return True

    # Where the game's files are.

    def with_relative_paths(self, folder: Path) -> Self:
        """The same game without absolute paths, as findings and reports store it."""
        return self

    def marker_files(self) -> list[str]:
        """Relative paths, any of which shows that a folder holds the game."""
        return []

    def outside_program(self, is_in_project: bool) -> str | None:
        """What `open` would start, if that could be anything on the machine.

        A finding may be a stranger's file, so it starts such a program only if a spec in the
        project names it. `is_in_project` says that one of `marker_files` is in the project.
        """
        return None if is_in_project else str(self)

    def source_module(self) -> str:
        """The game's module, whose package is watched for changes even if it is installed."""
        return ""

    def source_files(self, folder: Path) -> dict[str, Path]:
        """Files and folders to watch for changes besides the spec's, each under a stable name."""
        return {}

    def for_cluster(self, folder: Path) -> tuple[Self, list[Path]]:
        """The table as a cluster's workers open it, and the folders that they are sent."""
        return self, [folder] if self.reads_folder else []

    # What `breakplay init` asks.

    @classmethod
    def described(cls) -> str:
        """How to name such a game, as in "an Atari ROM (pong)", or "" if it takes --kind."""
        return ""

    @classmethod
    def known_names(cls) -> list[str]:
        return []

    @classmethod
    def recognises(cls, name: str) -> bool:
        return name in cls.known_names()

    @classmethod
    def might_be(cls, name: str) -> bool:
        """Asked only about a name that no adapter recognises."""
        return False

    @classmethod
    def from_name(cls, words: list[str], out: Path | None) -> tuple[Any, Path]:
        """The key's value, with its files seen from the new spec, and that spec's path."""
        return words[0], spec_file(out, last_part(words[0]))

    def chosen_options(self, game: Any) -> tuple[dict[str, Any], list[str]]:
        """All options, if the open game had to choose some for itself, and any warnings.

        If they are not its own, the game is opened with them and asked again.
        """
        return {}, []

    def starter_lines(self, chosen: dict[str, Any], toml: Callable[[Any], str]) -> Iterable[str]:
        """Lines of a first spec to follow its [game] table. They must write `chosen`."""
        return ()


def option_lines(
    table: str, chosen: dict[str, Any], offers: dict[str, str], toml: Callable[[Any], str]
) -> Iterator[str]:
    """`chosen` as TOML, with `offers` as comments in its `table`, and that table's values last."""
    own = dict(chosen[table])
    values = own.pop("values", {})
    if others := {name: value for name, value in chosen.items() if name != table}:
        yield "\n[game.options]"
        yield from (f"{toml(name)} = {toml(value)}" for name, value in others.items())
    yield f"\n[game.options.{table}]"
    yield from (f"{name} = {toml(value)}" for name, value in own.items())
    yield from (f"# {name} = {offer}" for name, offer in offers.items() if name not in own)
    if values:
        yield f"\n[game.options.{table}.values]  # Read after each step. Keep those that matter."
        yield from (
            f"{name if name.isascii() and name.isidentifier() else toml(name)} = {toml(source)}"
            for name, source in values.items()
        )
