"""`bundled = "soccer"`: a game that comes with breakplay, imported by name like any other."""

from __future__ import annotations

import importlib
from pathlib import Path
from typing import TYPE_CHECKING, cast

from pydantic import Field

from breakplay.core.loading import load_callable
from breakplay.spec.adapter import Adapter
from breakplay.spec.table import Text

if TYPE_CHECKING:
    from breakplay.core import Game

_PACKAGE = "breakplay.bundled"


class BundledAdapter(Adapter):
    bundled: Text = Field(examples=['"soccer"'])

    def open(self, folder: Path) -> Game:
        open_bundled = importlib.import_module(_PACKAGE).open_bundled
        return cast("Game", open_bundled(self.bundled, self.options, folder, load_callable))

    def hash_seed_matters(self) -> bool:
        return False

    def outside_program(self, is_in_project: bool) -> None:
        return None

    @classmethod
    def described(cls) -> str:
        return f"a bundled game ({', '.join(cls.known_names())})"

    @classmethod
    def known_names(cls) -> list[str]:
        return list(importlib.import_module(_PACKAGE).BUNDLED)
