"""A Godot project, started with the script that drives it."""

from __future__ import annotations

import re
import shlex
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from breakplay.errors import GameError
from breakplay.spec.table import Table, Text, checked_options

ONLY_3 = (
    "breakplay's script drives Godot 3 projects only. A Godot 4 project needs a client of its own: "
    "see docs/csharp.md or docs/bridge.md."
)
DATA_VARIABLES = ("XDG_DATA_HOME", "APPDATA", "BREAKPLAY_DATA")
"""Godot puts user:// under one of the first two. The script empties it only inside the third."""


def _matching(pattern: str, form: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"should be {form}, not {text!r:.60}.")
        return text

    return AfterValidator(check)


_SOURCES = '"Node:property", "Node:method()" or "#group"'
_Source = Annotated[str, _matching(r"#.+|[^:]*(:[^:()]+)+|[^:]*:\w+\(\)", _SOURCES)]
_Call = Annotated[str, _matching(r"[^:]*:\w+\(\)", '"Node:method()"')]


class _GodotOptions(Table):
    values: dict[str, _Source] = Field({}, max_length=1000, examples=['{ x = "Ball:position:x" }'])
    done: _Source | None = Field(None, examples=['"Player:dead"'])
    buttons: list[Text] | None = Field(None, min_length=1, examples=['["left", "jump"]'])
    actions: list[Text] | None = Field(None, min_length=1, examples=['["none", "left+jump"]'])
    frames: int = Field(1, ge=1, le=3600, examples=["4"])
    scene: Text | None = Field(None, examples=['"res://level_2.tscn"'])
    start: list[_Call] = Field([], examples=['[":new_game()"]'])
    warm_up: int = Field(0, ge=0, le=100_000, examples=["120"])
    script_errors: bool = Field(True, examples=["false"])


def is_named(command: list[str]) -> bool:
    return Path(command[0]).name.lower().startswith("godot")


def drives(command: list[str], folder: Path, wanted: Any) -> bool:
    """Whether to add our script. The option `godot`, `wanted`, decides, or else the name."""
    if wanted is not None:
        return wanted is not False
    if not is_named(command) or {"-s", "--script"} & set(command):
        return False
    return not _is_newer(_settings_text(_project(command, folder)))


def driven(
    command: list[str], folder: Path, wanted: Any, others: dict[str, Any], sometimes: list[str]
) -> tuple[list[str], dict[str, Any]]:
    """The command with the script added, and the options for that script."""
    for name in others.keys() & _GodotOptions.model_fields.keys():
        raise GameError(f'the option "{name}" belongs in [game.options.godot].')
    settings = checked_options(_GodotOptions, {} if wanted in (None, True) else wanted, "godot")
    project = _project(command, folder)
    text = _settings_text(project)
    if _is_newer(text):
        raise GameError(ONLY_3)
    if "--main-pack" not in command:
        _check_project(command, project, text)
    found = re.search(r"^common/physics_fps=(\d+)", text, re.MULTILINE)
    script = files("breakplay") / "clients" / "breakplay.gd"
    # One physics step to each frame, with no waiting for the clock.
    added = ["--fixed-fps", found[1] if found else "60", "--no-window", "-s", str(script)]
    # Godot's handler turns every crash into SIGABRT, which would make them one finding.
    added.append("--disable-crash-handler")
    options = {**others, "godot": {**settings.model_dump(), "sometimes": sometimes}}
    return [*command, *added], options


def _project(command: list[str], folder: Path) -> Path:
    return folder / command[command.index("--path") + 1] if "--path" in command[:-1] else folder


def _settings_text(project: Path) -> str:
    try:
        return (project / "project.godot").read_text("utf-8", "replace")
    except OSError:
        return ""


def _is_newer(settings: str) -> bool:
    found = re.search(r"^config_version=(\d+)", settings, re.MULTILINE)
    return bool(found and int(found[1]) > 4)


def _check_project(command: list[str], project: Path, settings: str) -> None:
    if not settings:
        raise GameError(
            f"there is no project.godot in {project}. Name the project's folder, seen from the "
            'spec: ["godot", "--path", "my_game"].'
        )
    # Importing writes to the project, which is for its owner to do.
    if not (project / ".import").is_dir() and any(project.rglob("?*.import")):
        importing = shlex.join([command[0], "--path", str(project), "--editor", "--quit"])
        raise GameError(f"the project's assets have not been imported. Run once: {importing}")
