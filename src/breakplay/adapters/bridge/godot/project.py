"""A project's folder, and the Godot that can run it."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

from breakplay.errors import BreakplayError, GameError

_PROGRAMS = ("godot4", "godot", "Godot", "godot3-server", "godot3")
_ON_A_MAC = "/Applications/Godot.app/Contents/MacOS/Godot"
_VERSION_SECONDS = 30


class Project:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self._settings = (folder / "project.godot").read_text("utf-8-sig", "replace")
        except OSError:
            self._settings = ""

    @classmethod
    def named_by(cls, command: list[str], folder: Path) -> Project:
        has_path = "--path" in command[:-1]
        return cls(folder / command[command.index("--path") + 1] if has_path else folder)

    @property
    def exists(self) -> bool:
        return bool(self._settings)

    @property
    def major(self) -> int:
        """The version of Godot that it is for."""
        return 4 if self._number("config_version", 4) > 4 else 3

    @property
    def ticks_per_second(self) -> int:
        return self._number("common/physics_(?:fps|ticks_per_second)", 60)

    def _number(self, key: str, default: int) -> int:
        found = re.search(rf"^{key}\s*=\s*(\d+)", self._settings, re.MULTILINE)
        return int(found[1]) if found else default


@cache
def major_of(command: tuple[str, ...], folder: Path) -> int:
    """The version of the Godot that a command starts."""
    try:
        said = subprocess.run(
            [*command, "--version"],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_VERSION_SECONDS,
        ).stdout
    except (OSError, subprocess.TimeoutExpired) as error:
        raise GameError(f"cannot ask {Path(command[0]).name} for its version: {error}") from None
    if not (found := re.search(rb"^(\d+)\.\d", said, re.MULTILINE)):
        raise GameError(f"{Path(command[0]).name} --version does not give a version of Godot.")
    return int(found[1])


def program_for(project: Project) -> str:
    """As a spec would name it."""
    if os.environ.get("GODOT"):
        return "${env:GODOT}"
    for name in (*_PROGRAMS, _ON_A_MAC):
        if (path := shutil.which(name)) and major_of((path,), Path()) == project.major:
            return name
    raise BreakplayError(
        f"{project.folder} is a project of Godot {project.major}, and that is not on the PATH as "
        '"godot". Put it there, or set the environment variable GODOT to its program.'
    )
