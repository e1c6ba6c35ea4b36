"""The viewer on loopback. It lists folders at each visit, and sends a match when it is chosen."""

from __future__ import annotations

import contextlib
import functools
import json
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from breakplay.errors import BreakplayError
from breakplay.ghosts.matches.loading import Sources, sources_of
from breakplay.report.viewer import menu
from breakplay.report.viewer.menu import MenuEntry, MenuFacts
from breakplay.report.viewer.packing import pack
from breakplay.report.viewer.page import render
from breakplay.server import serving

if TYPE_CHECKING:
    from starlette.applications import Starlette

_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Resource-Policy": "same-origin",
}


def run_viewer(
    matches: Sources,
    *,
    port: int = 0,
    columns: str | Path | None = None,
    on_ready: Callable[[str, list[str]], None] = lambda url, names: print(url),
) -> None:
    """Serve the menu and the player until Ctrl+C. Port 0 takes a free one.

    `matches` and `columns` are as for `write_viewer`. `on_ready` gets the address and the names
    in the menu. Raises `BreakplayError` if no match can be opened or the port is taken.
    """
    serving.require_extra("Serving the viewer (with --out it is a file, and needs nothing)")
    catalog = MatchCatalog(matches, columns)
    token = secrets.token_urlsafe(16)
    app, listener = viewer_app(catalog, token), serving.bind(port=port)
    with listener, contextlib.suppress(KeyboardInterrupt):
        on_ready(f"{serving.url_of(listener)}/{token}/", list(catalog.entries))
        serving.serve(app, listener)


class MatchCatalog:
    """The matches on offer. A request picks one by its name in the menu, never by a path."""

    def __init__(self, matches: Sources, columns: str | Path | None = None) -> None:
        self._list = functools.partial(menu.list_entries, sources_of(matches), columns)
        self._summaries: dict[MenuEntry, tuple[object, MenuFacts]] = {}
        self.entries = self._list()
        if all("error" in self.summary(entry) for entry in self.entries.values()):
            raise menu.nothing_opens(map(self.summary, self.entries.values()))

    def page(self) -> bytes:
        # If a folder has gone, its matches stay in the menu and say so.
        with contextlib.suppress(BreakplayError):
            self.entries = self._list()
        return render([{"name": name} for name in self.entries])

    def summary(self, entry: MenuEntry) -> MenuFacts:
        stamp = _stamp(entry)
        if entry not in self._summaries or self._summaries[entry][0] != stamp:
            self._summaries[entry] = (stamp, entry.read()[1])
        return self._summaries[entry][1]


def _stamp(entry: MenuEntry) -> object:
    """Changes when the match's files do, as while it is being recorded."""
    if not isinstance(entry.source, Path):
        return None
    try:
        files = {file.name: file.stat() for file in entry.source.iterdir()}
    except OSError:
        return object()
    return {name: (status.st_size, status.st_mtime_ns) for name, status in files.items()}


def viewer_app(catalog: MatchCatalog, token: str) -> Starlette:
    """All of it is under /TOKEN/, since the machine's other users can reach the port too."""
    from starlette.applications import Starlette
    from starlette.exceptions import HTTPException
    from starlette.middleware import Middleware
    from starlette.middleware.trustedhost import TrustedHostMiddleware
    from starlette.requests import Request
    from starlette.responses import Response
    from starlette.routing import Route

    def admit(request: Request) -> None:
        given = request.path_params.get("token", "").encode(errors="replace")
        if not secrets.compare_digest(given, token.encode()):
            raise HTTPException(403, "Use the whole link that breakplay view printed.", _HEADERS)

    def asked(request: Request) -> MenuEntry:
        admit(request)
        if entry := catalog.entries.get(request.query_params.get("name", "")):
            return entry
        raise HTTPException(404, "That match is not in the menu. Reload the page.", _HEADERS)

    def page(request: Request) -> Response:
        admit(request)
        return Response(catalog.page(), headers=_HEADERS, media_type="text/html")

    def summary(request: Request) -> Response:
        body = json.dumps(catalog.summary(asked(request)))
        return Response(body, headers=_HEADERS, media_type="application/json")

    def samples(request: Request) -> Response:
        match, about = asked(request).read()
        if match is None:
            raise HTTPException(422, about["error"].encode(errors="replace").decode(), _HEADERS)
        return Response(pack(match), headers=_HEADERS, media_type="application/octet-stream")

    # Any site can point its own name at 127.0.0.1, and could then read the matches as its own.
    hosts = Middleware(TrustedHostMiddleware, allowed_hosts=[serving.LOOPBACK, "localhost"])
    routes = [
        Route("/", page),
        Route("/{token}/", page),
        Route("/{token}/summary", summary),
        Route("/{token}/match", samples),
    ]
    return Starlette(routes=routes, middleware=[hosts])
