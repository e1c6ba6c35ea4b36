"""From a game as a user would name it to a spec's [game] table."""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from breakplay.errors import BreakplayError, did_you_mean
from breakplay.findings.files import relative_folder
from breakplay.games import BUNDLED
from breakplay.spec.model import GAME_KINDS

_HOW = (
    "Name a Gymnasium id (CartPole-v1), an Atari ROM (pong), a function or class "
    f"(my_game.py:make), a bundled game ({', '.join(BUNDLED)}), an HTML file, or a command."
)


class Named(NamedTuple):
    kind: str
    value: str | list[str]
    """With its files seen from the spec's folder."""
    file: Path
    """Where the spec goes."""


def identify(game: str | Sequence[str], kind: str | None, out: Path | None) -> Named:
    words = [game] if isinstance(game, str) else list(game)
    if not words or not words[0].strip():
        raise BreakplayError(f"No game was named. {_HOW}")
    if kind is not None and kind not in GAME_KINDS:
        raise BreakplayError(f'There is no kind "{kind}". Use one of: {", ".join(GAME_KINDS)}.')
    name = words[0]
    kind = kind or ("command" if len(words) > 1 else _kind(name))
    if kind == "command":
        words = words if len(words) > 1 or os.path.isfile(name) else _split(name)  # noqa: PTH113
        script = next((word for word in reversed(words) if _is_file(word)), words[0])
        file = _spec_file(out, Path(script).stem)
        return Named(kind, [_moved(word, file) for word in words], file)
    if len(words) > 1:
        raise BreakplayError(f"A game of the kind {kind} has one name, not {len(words)}.")
    source, _, member = name.rpartition(":")
    if kind == "python" and source.endswith(".py"):
        file = _spec_file(out, Path(source).stem)
        return Named(kind, f"{_seen_from(file, source)}:{member}", file)
    if kind == "gymnasium" and source:
        return _own_environment(source, member, out)
    if kind == "browser" and "://" not in name:
        page = Path(name)
        file = _spec_file(out, page.resolve().parent.name if page.stem == "index" else page.stem)
        return Named(kind, _seen_from(file, name), file)
    stem = re.sub(r"[-_]v\d+$", "", (source if kind == "python" else name).rstrip("/"))
    return Named(kind, name, _spec_file(out, re.split(r"[/.]", stem)[-1]))


def _kind(name: str) -> str:
    source, _, member = name.rpartition(":")
    if re.search(r"^https?://|\.html?$", name, re.IGNORECASE) and (
        " " not in name or _is_file(name)
    ):
        return "browser"
    if name in BUNDLED:
        return "bundled"
    if re.fullmatch(r"[\w./-]+-v\d+", member):
        return "gymnasium"
    if member.isidentifier() and (source.endswith(".py") or re.fullmatch(r"[\w.]+", source)):
        return "python"
    if name.endswith(".py") and (" " not in name or _is_file(name)):
        raise BreakplayError(
            f'Say what in {name} makes the game, as in "{name}:make", or give the id that it '
            f'registers, as in "{name}:MyGame-v0".'
        )
    if name.endswith(".toml"):
        raise BreakplayError(f"{name} is a spec, and init takes a game. {_HOW}")
    if name in (roms := _roms()):
        return "atari"
    if " " in name or shutil.which(name):
        return "command"
    if name[0].isupper() and name.isalnum() and name.lower() not in (*roms, *BUNDLED):
        return "gymnasium"
    atari = "" if roms else ' Atari games need the "atari" extra.'
    raise BreakplayError(
        f'There is no game "{name}".{did_you_mean(name, [*BUNDLED, *roms])} {_HOW}{atari}'
    )


def _roms() -> list[str]:
    try:
        from ale_py import roms
    except ImportError:
        return []
    return list(roms.get_all_rom_ids())


def _own_environment(source: str, env_id: str, out: Path | None) -> Named:
    """The module that registers it is imported from the spec's folder, unless it is installed."""
    module = Path(source if source.endswith(".py") else f"{source}.py")
    stem = module.stem.rpartition(".")[2]
    if not _is_file(str(module)):
        return Named("gymnasium", f"{source}:{env_id}", _spec_file(out, stem))
    file = _spec_file(out or module.parent, stem)
    if file.resolve().parent != module.resolve().parent:
        raise BreakplayError(
            f"The spec must be beside {module}, which registers {env_id}. Choose another --out, "
            f'or name its class, as in "{module}:MyEnv".'
        )
    return Named("gymnasium", f"{module.stem}:{env_id}", file)


def _split(command: str) -> list[str]:
    try:
        words = shlex.split(command, posix=os.name != "nt")
    except ValueError as error:
        raise BreakplayError(f"Cannot read the command {command!r:.100}: {error}.") from None
    return [word.strip('"') for word in words] if os.name == "nt" else words


def _spec_file(out: Path | None, stem: str) -> Path:
    if out is not None and not out.is_dir():
        return out
    plain = re.sub(r"[^\w-]+", "_", stem).strip("_-").lower()[:60]
    return (out or Path()) / f"{plain or 'game'}.toml"


def _is_file(word: str) -> bool:
    return os.path.isfile(word)  # noqa: PTH113 (a Path raises for a word that is too long)


def _seen_from(spec: Path, path: str) -> str:
    return relative_folder(Path(path).resolve(), spec.parent)


def _moved(word: str, spec: Path) -> str:
    """A command runs in its spec's folder, so words that name files here have to follow."""
    here = spec.resolve().parent == Path.cwd().resolve()
    if here or os.path.isabs(word) or not os.path.exists(word):  # noqa: PTH110, PTH117
        return word
    moved = _seen_from(spec, word)
    return moved if "/" in moved else f"./{moved}"
