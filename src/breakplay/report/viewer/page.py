"""The viewer's page. Its matches are inside it, or else it asks a server for them."""

from __future__ import annotations

import base64
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from breakplay.core.files import check_output, write_output
from breakplay.core.privacy import without_paths
from breakplay.errors import BreakplayError
from breakplay.ghosts.matches.loading import Sources, sources_of
from breakplay.report.templating import asset, csp_hash
from breakplay.report.viewer import menu
from breakplay.report.viewer.menu import Clip, MenuFacts
from breakplay.report.viewer.packing import pack

LARGEST_PAGE = 200_000_000
"""Bytes of matches in one file. A browser reads all of it before it shows anything."""

_SCRIPTS = "text unpack replay heat figures stage timeline panels playback menu app"


def write_viewer(
    matches: Sources,
    path: str | Path,
    *,
    clips: Iterable[Clip] = (),
    columns: str | Path | None = None,
    report: str | None = None,
) -> list[MenuFacts]:
    """Write one HTML file that plays `matches` offline, and return a summary of each.

    `matches` are `Match` objects, their folders, or folders of them; `columns` is as for
    `load_match`. One that cannot be opened is listed with its `error`. Raises `BreakplayError`
    if none can be opened, a clip does not fit its match, or the file cannot be written. It
    replaces no file but a page of breakplay's. `report` names a file beside it to link back to.
    """
    path = Path(path)
    if path.suffix.lower() not in (".html", ".htm"):
        raise BreakplayError(
            f"The viewer is a web page: give it a name ending in .html, not {path}."
        )
    check_output(path, "page")
    entries = menu.list_entries(sources_of(matches), columns)
    summaries: dict[str, MenuFacts] = {}
    packed: dict[int, str] = {}
    for index, entry in enumerate(entries.values()):
        match, summaries[entry.name] = entry.read()
        if match is not None:
            packed[index] = base64.b64encode(pack(match)).decode()
        if sum(map(len, packed.values())) > LARGEST_PAGE:
            raise BreakplayError(
                f"One page holds {LARGEST_PAGE / 1e6:g} MB of matches, and the first {index + 1} "
                f"of these {len(entries)} pass that. Name fewer, or view them without --out."
            )
    if not packed:
        raise menu.nothing_opens(summaries.values())
    checked = [menu.checked_clip(clip, entries, summaries) for clip in clips]
    write_output(path, render(list(summaries.values()), checked, packed, report))
    return list(summaries.values())


def render(
    matches: Sequence[MenuFacts],
    clips: Sequence[Mapping[str, Any]] = (),
    packed: Mapping[int, str] | None = None,
    report: str | None = None,
) -> bytes:
    """With no `packed` matches, the page fetches them from where it was served."""
    import jinja2

    served = packed is None
    style = asset("templates/page.css") + asset("viewer/assets/viewer.css")
    parts = "\n".join(asset(f"viewer/assets/{name}.js") for name in _SCRIPTS.split())
    script = f'"use strict";\n{{\n{parts}}}\n'
    policy = {
        "default-src": "'none'",
        "img-src": "data:",
        "style-src": csp_hash(style),
        "script-src": csp_hash(script),
        "connect-src": "'self'" if served else "'none'",
        "base-uri": "'none'",
        "form-action": "'none'",
    }
    template = jinja2.Template(
        asset("viewer/assets/viewer.html"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    page: str = template.render(
        policy="; ".join(map(" ".join, policy.items())),
        style=style,
        script=script,
        contents={"matches": list(map(_shareable, matches)), "clips": clips, "served": served},
        packed=packed or {},
        report=report,
    )
    return page.encode()


def _shareable(summary: MenuFacts) -> MenuFacts:
    """Warnings and errors name files as the user did, which may be by their whole paths."""
    shared, here = dict(summary), Path.cwd()
    if "error" in summary:
        shared["error"] = without_paths(summary["error"], here)
    if "warnings" in summary:
        shared["warnings"] = [without_paths(text, here) for text in summary["warnings"]]
    return shared
