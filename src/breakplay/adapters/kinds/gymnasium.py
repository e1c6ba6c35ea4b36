"""`gymnasium = "my_envs:Boss-v0"`: a registered environment."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field

from breakplay.core.loading import make_importable, module_files
from breakplay.errors import BreakplayError
from breakplay.spec.adapter import Adapter
from breakplay.spec.paths import is_file, spec_file
from breakplay.spec.table import Text

if TYPE_CHECKING:
    from breakplay.core import Game


class GymnasiumAdapter(Adapter):
    gymnasium: Text = Field(examples=['"my_envs:Boss-v0"'])

    def open(self, folder: Path) -> Game:
        from breakplay.adapters.gym import GymGame, make_env

        make_importable(folder)
        return GymGame(make_env(self.gymnasium, self.options))

    def marker_files(self) -> list[str]:
        return module_files(self.gymnasium)

    def outside_program(self, is_in_project: bool) -> None:
        return None

    def source_module(self) -> str:
        return self.gymnasium.partition(":")[0]

    @classmethod
    def described(cls) -> str:
        return "a Gymnasium id (CartPole-v1)"

    @classmethod
    def recognises(cls, name: str) -> bool:
        return bool(re.fullmatch(r"[\w./-]+-v\d+", name.rpartition(":")[2]))

    @classmethod
    def might_be(cls, name: str) -> bool:
        return name[0].isupper() and name.isalnum()

    @classmethod
    def from_name(cls, words: list[str], out: Path | None) -> tuple[Any, Path]:
        """The module that registers it is imported from the spec's folder, unless installed."""
        source, _, env_id = words[0].rpartition(":")
        if not source:
            return super().from_name(words, out)
        module = Path(source if source.endswith(".py") else f"{source}.py")
        stem = module.stem.rpartition(".")[2]
        if not is_file(str(module)):
            return words[0], spec_file(out, stem)
        file = spec_file(out or module.parent, stem)
        if file.resolve().parent != module.resolve().parent:
            raise BreakplayError(
                f"The spec must be beside {module}, which registers {env_id}. Choose another "
                f'--out, or name its class, as in "{module}:MyEnv".'
            )
        return f"{module.stem}:{env_id}", file
