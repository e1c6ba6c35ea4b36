"""`python = "my_game.py:make"`: a function or class that makes a game or an environment."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field

from breakplay.core.loading import load_callable, module_files
from breakplay.errors import BreakplayError
from breakplay.spec.adapter import Adapter
from breakplay.spec.paths import is_file, last_part, relative_path, seen_from, spec_file
from breakplay.spec.table import Text

if TYPE_CHECKING:
    from breakplay.core import Game


class PythonAdapter(Adapter):
    python: Text = Field(examples=['"my_game.py:make"'])

    def open(self, folder: Path) -> Game:
        from breakplay.adapters.opening import as_game

        options = dict(self.options)
        seating = options.pop("pettingzoo", None)  # For the adapter, and not for the game.
        return as_game(load_callable(self.python, folder)(**options), seating, folder, self.masks)

    def with_relative_paths(self, folder: Path) -> Self:
        changed: dict[str, Any] = {"python": _relative(self.python, folder)}
        seating = self.options.get("pettingzoo")
        if isinstance(seating, dict) and isinstance(others := seating.get("others"), str):
            seating = {**seating, "others": _relative(others, folder)}
            changed["options"] = {**self.options, "pettingzoo": seating}
        return self.model_copy(update=changed)

    def marker_files(self) -> list[str]:
        return module_files(self.python)

    def outside_program(self, is_in_project: bool) -> str | None:
        if is_in_project or self.python.rpartition(":")[0].endswith(".py"):
            return None
        return f"{self.python}, with the options {self.options}"

    def source_module(self) -> str:
        return self.python.partition(":")[0]

    def for_cluster(self, folder: Path) -> tuple[Self, list[Path]]:
        source, _, name = self.python.rpartition(":")
        if not source.endswith(".py"):
            return self, [folder]
        file = (folder / source).resolve()
        moved = self.model_copy(update={"python": _relative(f"{file}:{name}", folder)})
        return moved, [folder] if folder in file.parents else [folder, file.parent]

    @classmethod
    def described(cls) -> str:
        return "a function or class (my_game.py:make)"

    @classmethod
    def recognises(cls, name: str) -> bool:
        if name.endswith(".py") and (" " not in name or is_file(name)):
            raise BreakplayError(
                f'Say what in {name} makes the game, as in "{name}:make", or give the id that it '
                f'registers, as in "{name}:MyGame-v0".'
            )
        source, _, member = name.rpartition(":")
        return member.isidentifier() and bool(re.fullmatch(r".*\.py|[\w.]+", source))

    @classmethod
    def from_name(cls, words: list[str], out: Path | None) -> tuple[Any, Path]:
        source, _, member = words[0].rpartition(":")
        if not source.endswith(".py"):
            return words[0], spec_file(out, last_part(source))
        file = spec_file(out, Path(source).stem)
        return f"{seen_from(file, source)}:{member}", file


def _relative(reference: str, folder: Path) -> str:
    source, colon, name = reference.rpartition(":")
    return f"{relative_path(source, folder)}{colon}{name}"
