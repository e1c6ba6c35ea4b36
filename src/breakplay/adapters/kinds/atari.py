"""`atari = "pong"`: a ROM of the Arcade Learning Environment."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field

from breakplay.spec.adapter import Adapter
from breakplay.spec.table import Text

if TYPE_CHECKING:
    from breakplay.core import Game


class AtariAdapter(Adapter):
    atari: Text = Field(examples=['"ice_hockey"'])

    reads_folder = False

    def open(self, folder: Path) -> Game:
        from breakplay.adapters.atari import AtariGame

        return AtariGame(self.atari, self.options)

    def hash_seed_matters(self) -> bool:
        return False

    def outside_program(self, is_in_project: bool) -> None:
        return None

    @classmethod
    def described(cls) -> str:
        extra = "" if cls.known_names() else '; Atari games need the "atari" extra'
        return f"an Atari ROM (pong{extra})"

    @classmethod
    def known_names(cls) -> list[str]:
        try:
            from ale_py import roms
        except ImportError:
            return []
        return list(roms.get_all_rom_ids())
