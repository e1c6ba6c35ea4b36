"""How templates are filled. Users' text is escaped in every one, and holds no absolute path."""

from __future__ import annotations

import base64
import hashlib
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING

from breakplay.core.privacy import without_paths

if TYPE_CHECKING:
    import jinja2


def environment_for(*packages: str) -> jinja2.Environment:
    import jinja2

    return jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(name) for name in packages]),
        autoescape=True,
        finalize=_shareable,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def asset(name: str) -> str:
    """A style sheet, script or template, by its path under `breakplay/report`."""
    return resources.files("breakplay.report").joinpath(name).read_text(encoding="utf-8")


def csp_hash(source: str) -> str:
    """What a content security policy lists to allow this inline style or script."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _shareable(value: object) -> object:
    """Markup, which is a subclass of `str`, and pictures are ours and pass as they are."""
    text = str(value) if isinstance(value, Path) else value
    if type(text) is str and ("/" in text or "\\" in text) and not text.startswith("data:image/"):
        return without_paths(text, Path.cwd())
    return value
