"""`command = ["godot", "--path", "."]`: another program, which speaks the bridge protocol."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field

from breakplay.core.files import repository_of
from breakplay.errors import BreakplayError
from breakplay.spec.adapter import Adapter, option_lines
from breakplay.spec.paths import is_file, relative_path, seen_from, spec_file

if TYPE_CHECKING:
    from breakplay.core import Game

_GODOT_OFFERS = {
    "frames": "4  # To a step.",
    "start": '[":new_game()"]  # Called after each reset, to get past a menu.',
    "done": '"Player:dead"  # True when the run is over.',
}
_GODOT_ADVICE = (
    "In a Godot project, look for state in a material, a mesh or a C# class, for threads, and for "
    "waiting on a sound. restart = true under [game.options.bridge] gives each run a new process."
)


class CommandAdapter(Adapter):
    command: list[str] = Field(min_length=1, examples=['["godot", "--path", "."]'])

    has_engine = True
    takes_words = True
    keys_with_variables = ("options", "command")

    def open(self, folder: Path) -> Game:
        from breakplay.adapters.bridge import BridgeGame, launch_of
        from breakplay.adapters.bridge.godot import camera

        launch = launch_of(self, folder)
        if launch.windowed and camera.can_draw():
            return camera.FilmedGame(launch, launch.windowed)
        return BridgeGame(launch)

    def prepare(self, folder: Path) -> None:
        if self._project(folder):
            from breakplay.adapters.bridge import launch_of

            launch_of(self, folder)

    def repeat_advice(self) -> str:
        return _GODOT_ADVICE * ("godot" in self.options or "--path" in self.command)

    def use_temporary_folder(self, temporary: Path) -> None:
        tempfile.tempdir = str(temporary)  # The engine's saved games go there.

    def hash_seed_matters(self) -> bool:
        return any(Path(w).name.startswith("py") or w.endswith(".py") for w in self.command)

    def with_relative_paths(self, folder: Path) -> Self:
        program, *words = (_relative(word, folder) for word in self.command)
        if Path(program).is_absolute() and shutil.which(Path(program).name) == program:
            program = Path(program).name
        return self.model_copy(update={"command": [program, *words]})

    def outside_program(self, is_in_project: bool) -> str:
        return shlex.join(self.command)

    def source_files(self, folder: Path) -> dict[str, Path]:
        files = {f"command {n}": folder / word for n, word in enumerate(self.command)}
        files = {name: file for name, file in files.items() if is_file(str(file))}
        return files | ({"project": project} if (project := self._project(folder)) else {})

    @classmethod
    def described(cls) -> str:
        return "a Godot project's folder, or a command"

    @classmethod
    def recognises(cls, name: str) -> bool:
        return " " in name or bool(shutil.which(name) or _project_at(name))

    @classmethod
    def from_name(cls, words: list[str], out: Path | None) -> tuple[Any, Path]:
        if len(words) == 1 and (folder := _project_at(words[0])):
            from breakplay.adapters.bridge.godot.project import Project, program_for

            file = spec_file(out, folder.resolve().name)
            return [program_for(Project(folder)), "--path", seen_from(file, str(folder))], file
        words = words if len(words) > 1 or is_file(words[0]) else _split(words[0])
        file = spec_file(out, Path(next(filter(is_file, reversed(words)), words[0])).stem)
        return [_moved(word, file) for word in words], file

    def chosen_options(self, game: Any) -> tuple[dict[str, Any], list[str]]:
        from breakplay.adapters.bridge.godot.starter import chosen_options

        given = self.options.get("godot")
        given, warnings = given if isinstance(given, dict) else {}, list[str]()
        if game.launch.godot >= 4 and "values" not in given:
            game.reset(0)
            given, warnings = chosen_options(game.survey(), given)
        return {**self.options, "godot": given} if game.launch.godot else {}, warnings

    def starter_lines(self, chosen: dict[str, Any], toml: Callable[[Any], str]) -> Iterator[str]:
        return option_lines("godot", chosen, _GODOT_OFFERS, toml) if chosen else iter(())

    def _project(self, folder: Path) -> Path | None:
        """The folder of the Godot project that the command may be about."""
        has_path = "--path" in self.command[:-1]
        path = self.command[self.command.index("--path") + 1] if has_path else "."
        return _project_at(str(folder / path))


def _project_at(name: str) -> Path | None:
    folder = Path(name).parent if Path(name).name == "project.godot" else Path(name)
    return folder if is_file(str(folder / "project.godot")) else None


def _relative(word: str, folder: Path) -> str:
    """A path, alone or after "--flag=". One that lies outside the project stays as it is."""
    path = re.sub(r"^--?[\w-]+=", "", word)
    if (seen := relative_path(path, folder)) == path:
        return word
    home = folder.resolve()
    if not Path(os.path.normpath(home / seen)).is_relative_to(repository_of(home) or home):
        return word
    # Without "./", a program would be looked for on the PATH.
    return word.removesuffix(path) + (seen if seen.split("/")[0] in (".", "..") else f"./{seen}")


def _split(command: str) -> list[str]:
    try:
        words = shlex.split(command, posix=os.name != "nt")
    except ValueError as error:
        raise BreakplayError(f"Cannot read the command {command!r:.100}: {error}.") from None
    return [word.strip('"') for word in words] if os.name == "nt" else words


def _moved(word: str, spec: Path) -> str:
    """A command runs in its spec's folder, so words that name files here have to follow."""
    here = spec.resolve().parent == Path.cwd().resolve()
    if here or os.path.isabs(word) or not os.path.exists(word):  # noqa: PTH110, PTH117
        return word
    moved = seen_from(spec, word)
    return moved if "/" in moved else f"./{moved}"
