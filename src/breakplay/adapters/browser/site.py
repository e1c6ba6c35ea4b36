"""Chromium's only way out: a proxy that serves the game's folder and refuses all else.

A proxy sees every request, from workers, WebSockets and the browser itself too, and unlike
Playwright's routes it leaves the cache on, which is what makes a reset cheap.
"""

from __future__ import annotations

import contextlib
import mimetypes
import os
import re
import shutil
import socket
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from breakplay.adapters.browser.options import origin_of
from breakplay.errors import GameError, did_you_mean

_HOME = "http://game.localhost"  # A secure context, and the same in every worker.
_TYPES = mimetypes.MimeTypes()  # Python's own table: Windows may call .js plain text.
_TYPES.add_type("application/wasm", ".wasm")


class Site:
    """`url` is the game's page, and `origins` what Chromium may reach without the proxy."""

    def __init__(self, page: str, folder: Path, origins: list[str]) -> None:
        self.origins, root = list(origins), None
        if "://" in page:
            if not re.match("https?://", page, re.IGNORECASE):
                raise GameError(f'"{page:.80}" should be an HTML file or an http(s) address.')
            try:
                self.origins.append(origin_of(page))
            except ValueError as error:
                raise GameError(str(error)) from None
            self.url = page
        else:
            file, query = _page_file(page, folder)
            self.url, root = f"{_HOME}/{quote(file.name)}{query}", file.parent
        self._server = _Server(root)
        self.port: int = self._server.server_address[1]
        threading.Thread(target=self._server.serve_forever, args=(0.1,), daemon=True).start()

    def missing(self) -> list[str]:
        """The last few files that the page asked for in vain."""
        return list(dict.fromkeys(self._server.missing.copy()))

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()


def _page_file(page: str, folder: Path) -> tuple[Path, str]:
    name = page if os.path.exists(folder / page) else re.split("[?#]", page)[0]  # noqa: PTH110
    file = (folder / name).resolve()
    file = file / "index.html" if file.is_dir() else file
    if not file.is_file():
        hint = did_you_mean(file.name, (other.name for other in file.parent.glob("*.htm*")))
        raise GameError(f"there is no file {file}.{hint}")
    if file.suffix.lower() not in (".html", ".htm"):
        raise GameError(f"{file.name} is not an HTML file. Name the page that runs the game.")
    return file, page[len(name) :]


def served(root: Path, path: str) -> Path | None:
    """The file for a URL's path. Hidden files, and links that lead out, are not served."""
    parts = [part for part in re.split(r"[/\\]", unquote(path)) if part]
    with contextlib.suppress(OSError, ValueError, RuntimeError):
        file = root.joinpath(*parts)
        file = (file / "index.html" if file.is_dir() else file).resolve()
        hidden = any(part.startswith(".") for part in (*parts, *file.relative_to(root).parts))
        return file if file.is_file() and not hidden else None
    return None


class _Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, root: Path | None) -> None:
        super().__init__(("127.0.0.1", 0), _Request)
        self.root = root
        self.missing: deque[str] = deque(maxlen=5)

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A reset drops whatever the page was still loading."""


class _Request(BaseHTTPRequestHandler):
    server: _Server
    connection: socket.socket
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        root, path = self.server.root, urlsplit(self.path).path
        if root is None or not self.path.startswith(f"{_HOME}/"):
            self.close_connection = True  # No answer, so that the page sees a network error.
        elif file := served(root, path):
            with file.open("rb") as content:
                kind, packing = _TYPES.guess_type(file.name)
                is_build = packing in ("gzip", "br") and kind != "application/x-tar"
                size, kind = os.fstat(content.fileno()).st_size, kind or "application/octet-stream"
                self._begin(200, kind, size, packing if is_build else None)
                if self.command == "GET":
                    shutil.copyfileobj(content, self.wfile)
        else:
            self.server.missing.extend([path[:200]] * (path != "/favicon.ico"))
            self._begin(404, "text/plain", 0)

    do_HEAD = do_GET  # Other methods, CONNECT among them, get "not implemented".

    def _begin(self, status: int, kind: str, length: int, packing: str | None = None) -> None:
        self.send_response(status)
        if packing:  # As for Unity's game.wasm.br, which the browser is to unpack.
            self.send_header("Content-Encoding", packing)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(length))
        self.send_header("Cache-Control", "max-age=31536000, immutable")
        self.end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Nothing: it would be taken for the game's output."""
