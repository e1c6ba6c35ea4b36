"""How templates are filled. Users' text is escaped in every one, and holds no absolute path."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from breakplay.core.privacy import without_paths

if TYPE_CHECKING:
    import jinja2


def environment_for(package: str) -> jinja2.Environment:
    import jinja2

    return jinja2.Environment(
        loader=jinja2.PackageLoader(package),
        autoescape=True,
        finalize=_shareable,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def _shareable(value: object) -> object:
    """Markup, which is a subclass of `str`, and pictures are ours and pass as they are."""
    text = str(value) if isinstance(value, Path) else value
    if type(text) is str and ("/" in text or "\\" in text) and not text.startswith("data:image/"):
        return without_paths(text, Path.cwd())
    return value
