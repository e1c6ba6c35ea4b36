"""Names for a script's values, made from their paths."""

from __future__ import annotations

import re
from collections.abc import Iterable

from breakplay.spec import syntax


def named(paths: Iterable[str], taken: Iterable[str] = ()) -> dict[str, str]:
    """`player_x` for `self.player.rect.x`, and `enemies_count` for `len(enemies)`."""
    names: dict[str, str] = {}
    for path in paths:
        words = re.findall(r"\w+", path.removeprefix("len(")) + ["count"] * path.startswith("len(")
        short = [word for word in words[:-1] if word not in ("self", "rect")] + words[-1:]
        for name in ("_".join(short), "_".join(words), "_".join(("the", *words))):
            is_free = name not in (*names, *taken)
            if is_free and syntax.is_free(name):
                names[name] = path
                break
    return names
