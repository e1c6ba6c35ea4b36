"""Where a finding's game is, and whether the finding may start it."""

from __future__ import annotations

import contextlib
import os
import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from breakplay.errors import BreakplayError
from breakplay.findings.files import relative_folder
from breakplay.findings.finding import Finding
from breakplay.spec import Spec, load_spec, spec_from_tables
from breakplay.spec.model import GameTable

_MOST_FOLDERS = 5000
_NOT_SEARCHED = {"__pycache__", "node_modules", "site-packages"}


def stored_spec(finding: Finding) -> Spec:
    """The spec that a finding holds, in the folder that it names. Not for starting the game."""
    folder = (finding.file.resolve().parent / finding.spec_folder).resolve()
    return spec_from_tables(finding.spec, finding.file.name, folder)


def spec_of(finding: Finding) -> Spec:
    """The spec that a finding holds, in the folder where its game is now.

    A folder with a spec for the same game comes first. Inside a repository, nothing outside it is
    looked at. Raises `BreakplayError` if the finding would start a program that is not the
    project's own code and that no spec of the project names: it may be a stranger's file.
    """
    spec, here = stored_spec(finding), finding.file.resolve().parent
    root = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), None)
    near = [spec.folder, here, *(here.parents if root else here.parents[:2]), Path.cwd()]
    near = [folder for folder in dict.fromkeys(near) if not root or folder.is_relative_to(root)]
    if folder := _named_in(near, spec) or _named_in(_under(root or _project(here)), spec):
        return replace(spec, folder=folder)
    signs = _signs(spec.game)
    holding = [f for f in near if any(_is_inside(root, f / name) for name in signs)]
    if program := _program(spec.game, is_local=bool(holding)):
        raise BreakplayError(
            f"{finding.file} would start this, and no spec in the project names it:\n  {program}\n"
            "If you trust it, pass a spec that names it with --spec."
        )
    if not holding and signs and (spec.game.browser or signs[0].endswith(".py")):
        where = "in this repository" if root else "near it or in the working folder"
        raise BreakplayError(
            f"{finding.file}: its game, {signs[0]}, is not {where}. Name a spec with --spec."
        )
    return replace(spec, folder=holding[0] if holding else here)


def game_in_words(spec: Spec) -> str:
    """Such as "python: game.py:Boss (levels/game.py)", as seen from the working folder."""
    folder = relative_folder(spec.folder, Path.cwd())
    file = next((name for name in _signs(spec.game) if _is_inside(None, spec.folder / name)), None)
    if file:
        return f"{spec.game} ({relative_folder(spec.folder / file, Path.cwd())})"
    return f"{spec.game} (in {folder})" if spec.game.command else str(spec.game)


def _project(here: Path) -> Path:
    return Path.cwd() if here.is_relative_to(Path.cwd()) else here


def _named_in(folders: Iterable[Path], wanted: Spec) -> Path | None:
    """The first folder with a spec for the same target or, failing that, for the same game."""
    same_game = None
    for folder in folders:
        for spec in _specs_in(folder):
            if _launch(spec) == _launch(wanted):
                if spec.target.unwanted.split() == wanted.target.unwanted.split():
                    return folder
                same_game = same_game or folder
    return same_game


def _specs_in(folder: Path) -> Iterator[Spec]:
    with contextlib.suppress(OSError):
        for file in sorted(folder.glob("*.toml")):
            with contextlib.suppress(BreakplayError):
                yield load_spec(file)


def _launch(spec: Spec) -> tuple[object, ...]:
    """All that decides which program runs."""
    game = spec.tables()["game"]
    chromium = spec.game.browser and spec.game.options.get("chromium")
    return spec.game.kind, game[spec.game.kind], chromium


def _under(top: Path) -> Iterator[Path]:
    for name, inside, _ in islice(os.walk(top), _MOST_FOLDERS):
        inside[:] = sorted(n for n in inside if not n.startswith(".") and n not in _NOT_SEARCHED)
        yield Path(name)


def _is_inside(root: Path | None, path: Path) -> bool:
    # A Path would raise for a name that is too long for a file.
    exists = os.path.exists(path)  # noqa: PTH110
    return exists and (not root or Path(os.path.normpath(path)).is_relative_to(root))


def _program(game: GameTable, is_local: bool) -> str | None:
    """What the table would start, if that could be anything on the machine."""
    if game.command:
        return shlex.join(game.command)
    if game.browser and "chromium" in game.options:
        return str(game.options["chromium"])
    if game.python and not is_local and not game.python.rpartition(":")[0].endswith(".py"):
        return f"{game.python}, with the options {game.options}"
    return None


def _signs(game: GameTable) -> list[str]:
    """Files by which the game's folder is known."""
    if game.browser:
        return [] if "://" in game.browser else [re.split(r"[?#]", game.browser)[0], game.browser]
    source = (game.python or game.gymnasium or "").rpartition(":")[0]
    if source.endswith(".py"):
        return [source]
    module = source.replace(".", "/")
    return [f"{module}.py", f"{module}/__init__.py"] if module else []
