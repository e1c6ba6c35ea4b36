"""`pygame = "main.py"`: an unmodified pygame script, with its own loop."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field

from breakplay.spec.adapter import Adapter, option_lines
from breakplay.spec.paths import is_file, relative_path, seen_from, spec_file
from breakplay.spec.table import Text

if TYPE_CHECKING:
    from breakplay.core import Game

_USUAL_NAMES = ("main", "__main__", "game", "run", "run_game")
_OFFERS = {
    "start": '["return", 60]  # Keys to press and frames to wait before each run, as for a menu.',
    "done": '"game_over"  # A value that is true when the run is over.',
}


class PygameAdapter(Adapter):
    pygame: Text = Field(examples=['"main.py"'])

    has_engine = True

    def open(self, folder: Path) -> Game:
        from breakplay.adapters.pygame.game import PygameGame

        return PygameGame(self, folder)

    def use_temporary_folder(self, temporary: Path) -> None:
        tempfile.tempdir = str(temporary)  # What the game saves goes there.

    def repeat_advice(self) -> str:
        return (
            "Each run of a pygame script is a fresh start. Look for threads, the network, and "
            "sets of objects, whose order follows their addresses."
        )

    def with_relative_paths(self, folder: Path) -> Self:
        return self.model_copy(update={"pygame": relative_path(self.pygame, folder)})

    def marker_files(self) -> list[str]:
        return [self.pygame]

    def source_files(self, folder: Path) -> dict[str, Path]:
        return {"script": (folder / self.pygame).parent}

    def for_cluster(self, folder: Path) -> tuple[Self, list[Path]]:
        home = (folder / self.pygame).resolve().parent
        return self, [folder] if home.is_relative_to(folder) else [folder, home]

    @classmethod
    def described(cls) -> str:
        return "a pygame script"

    @classmethod
    def recognises(cls, name: str) -> bool:
        script = _script_in(name)
        if not (script.endswith((".py", ".pyw")) and is_file(script)):
            return False
        from breakplay.adapters.pygame.source import uses_pygame

        return uses_pygame(Path(script))

    @classmethod
    def from_name(cls, words: list[str], out: Path | None) -> tuple[Any, Path]:
        script = Path(_script_in(words[0]))
        stem = script.resolve().parent.name if script.stem in _USUAL_NAMES else script.stem
        file = spec_file(out, stem)
        return seen_from(file, str(script)), file

    def chosen_options(self, game: Any) -> tuple[dict[str, Any], list[str]]:
        from breakplay.adapters.pygame.starter import chosen_options

        chosen, warnings = chosen_options(game, self.options.get("pygame", {}))
        return {**self.options, "pygame": chosen}, warnings

    def starter_lines(self, chosen: dict[str, Any], toml: Callable[[Any], str]) -> Iterator[str]:
        return option_lines("pygame", chosen, _OFFERS, toml)


def _script_in(name: str) -> str:
    """A folder stands for the script in it that has a usual name."""
    scripts = (os.path.join(name, f"{stem}.py") for stem in _USUAL_NAMES)  # noqa: PTH118
    return next(filter(is_file, scripts), name)
