"""`browser = "index.html"`: an unmodified HTML5 game, from a file or a URL."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pydantic import Field

from breakplay.spec.adapter import Adapter
from breakplay.spec.paths import is_file, relative_path, seen_from, spec_file
from breakplay.spec.table import Text

if TYPE_CHECKING:
    from breakplay.core import Game

_NO_VALUES = (
    "No values were found among the page's global variables. Name some under "
    "[game.options.values]; docs/browser.md shows how to reach those in modules and closures."
)
_OFFERS = {
    "actions": '{ left = "ArrowLeft", leap = "ArrowRight+Space", buy = "click #buy" }'
    "  # In place of keys.",
    "ready": '"game.loaded"  # JavaScript: a run waits until this holds.',
    "start": '["Enter"]  # Pressed before each run, as to leave a title screen.',
    "done": '"lives === 0"  # JavaScript: the game is over.',
    "restart": '"newGame()"  # JavaScript that spares each run a load of the page.',
    "frames": "4  # In one step, at 60 a second.",
}


class BrowserAdapter(Adapter):
    browser: Text = Field(examples=['"index.html"'])

    has_engine = True

    def open(self, folder: Path) -> Game:
        from breakplay.adapters.browser import BrowserGame

        return BrowserGame(self.browser, self.options, folder, self.timeout)

    def use_temporary_folder(self, temporary: Path) -> None:
        os.environ["TMPDIR"] = str(temporary)  # The browser's profile goes there.

    def hash_seed_matters(self) -> bool:
        return False

    def with_relative_paths(self, folder: Path) -> Self:
        return self.model_copy(update={"browser": relative_path(self.browser, folder)})

    def marker_files(self) -> list[str]:
        return [] if "://" in self.browser else [re.split(r"[?#]", self.browser)[0], self.browser]

    def outside_program(self, is_in_project: bool) -> str | None:
        return str(self.options["chromium"]) if "chromium" in self.options else None

    @classmethod
    def described(cls) -> str:
        return "an HTML file"

    @classmethod
    def recognises(cls, name: str) -> bool:
        is_page = re.search(r"^https?://|\.html?$", name, re.IGNORECASE)
        return bool(is_page) and (" " not in name or is_file(name))

    @classmethod
    def from_name(cls, words: list[str], out: Path | None) -> tuple[Any, Path]:
        if "://" in words[0]:
            return super().from_name(words, out)
        page = Path(words[0])
        file = spec_file(out, page.resolve().parent.name if page.stem == "index" else page.stem)
        return seen_from(file, words[0]), file

    def chosen_options(self, game: Any) -> tuple[dict[str, Any], list[str]]:
        keys = {} if "actions" in self.options else {"keys": game.action_names}
        return {**keys, **self.options, "values": game.values}, [] if game.values else [_NO_VALUES]

    def starter_lines(self, chosen: dict[str, Any], toml: Callable[[Any], str]) -> Iterator[str]:
        yield "\n[game.options]"
        yield from (f"{name} = {toml(value)}" for name, value in chosen.items() if name != "values")
        yield from (f"# {name} = {offer}" for name, offer in _OFFERS.items() if name not in chosen)
        yield "\n[game.options.values]  # JavaScript, read after each step. Keep those that matter."
        yield from (f"{name} = {toml(text)}" for name, text in chosen["values"].items())
        if not chosen["values"]:
            yield '# x = "player.x"'
