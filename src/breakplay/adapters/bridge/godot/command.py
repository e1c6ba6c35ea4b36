"""The command that starts a project with the script that drives it."""

from __future__ import annotations

import os
import shlex
import sys
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from breakplay.adapters.bridge.godot.importing import keep_imported
from breakplay.adapters.bridge.godot.options import GodotOptions
from breakplay.adapters.bridge.godot.project import Project, major_of
from breakplay.errors import GameError
from breakplay.spec.table import checked_options

DATA_VARIABLES = (
    "BREAKPLAY_DATA",
    "XDG_DATA_HOME",
    "APPDATA",
    *["HOME"] * (sys.platform == "darwin"),
)
"""Godot puts user:// under one of the others. The script empties it only inside the first."""
_WINDOWED = ("--rendering-method", "gl_compatibility", "--windowed", "--audio-driver", "Dummy")


class Driven(NamedTuple):
    command: list[str]
    options: dict[str, Any]
    """For the script."""
    major: int
    windowed: list[str] | None
    """The command for a process that can draw, if there are to be pictures."""


def drives(command: list[str], folder: Path, wanted: Any) -> bool:
    """Whether to add our script. The option `godot`, `wanted`, decides, or else the command."""
    if wanted is not None:
        return wanted is not False
    program = Path(command[0]).name
    is_godot = (
        program.lower().startswith("godot") or program == Path(os.environ.get("GODOT", "")).name
    )
    # A project with a client of its own sets its own pace.
    has_client = "--fixed-fps" in command and Project.named_by(command, folder).major >= 4
    return is_godot and not has_client and not {"-s", "--script"} & set(command)


def driven(
    command: list[str], folder: Path, wanted: Any, others: dict[str, Any], sometimes: list[str]
) -> Driven:
    """It imports the project, if that is needed."""
    for name in others.keys() & GodotOptions.model_fields.keys():
        raise GameError(f'the option "{name}" belongs in [game.options.godot].')
    settings = checked_options(GodotOptions, {} if wanted in (None, True) else wanted, "godot")
    # What follows "--" is for the game, and not for Godot.
    split = next((n for n, word in enumerate(command) if word in ("--", "++")), len(command))
    command, rest = [word for word in command[:split] if word != "--headless"], command[split:]
    project, major = Project.named_by(command, folder), major_of(tuple(command), folder)
    if "--main-pack" not in command:
        _make_ready(command, folder, project, major)
    if major < 4 and (settings.axes or settings.mouse or settings.puppet or settings.settings):
        raise GameError("the options axes, mouse, puppet and settings need Godot 4.")
    script = files("breakplay") / "clients" / ("breakplay.gd" if major < 4 else "godot4/main.gd")
    # One physics step to each frame, with no waiting for the clock.
    command += ["--fixed-fps", str(project.ticks_per_second), "-s", str(script)]
    # Godot's handler turns every crash into SIGABRT, which would make them one finding.
    command.append("--disable-crash-handler")
    return Driven(
        [*command, "--no-window" if major < 4 else "--headless", *rest],
        {**others, "godot": {**settings.model_dump(), "sometimes": sometimes}},
        major,
        [*command, *_WINDOWED, *rest] if major >= 4 and settings.pictures else None,
    )


def _make_ready(command: list[str], folder: Path, project: Project, major: int) -> None:
    if not project.exists:
        raise GameError(
            f"there is no project.godot in {project.folder}. Name the project's folder, seen from "
            'the spec: ["godot", "--path", "my_game"].'
        )
    if project.major != major:
        raise GameError(
            f"the project is for Godot {project.major}, and "
            f"{Path(command[0]).name} is Godot {major}."
        )
    if major >= 4:
        keep_imported(command, folder, project.folder)
    # Godot 3 does not always exit after an import.
    elif not (project.folder / ".import").is_dir() and any(project.folder.rglob("?*.import")):
        importing = shlex.join([command[0], "--path", str(project.folder), "--editor", "--quit"])
        raise GameError(f"the project's assets have not been imported. Run once: {importing}")
