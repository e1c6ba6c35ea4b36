"""The room on a socket: its page, its WebSockets and its clock."""

from __future__ import annotations

import asyncio
import contextlib
import secrets
import socket
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from starlette.applications import Starlette
from starlette.requests import HTTPConnection, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from breakplay.bundled.tanks.rules import RATE
from breakplay.server.arena.messages import LARGEST_MESSAGE
from breakplay.server.arena.room import AWAY, REFUSED, Room, Visitor
from breakplay.server.serving import make_server

BACKLOG = 160
"""Messages that may wait for one page: five seconds' worth."""
_CATCH_UP = 0.25
"""Seconds. After a longer stall the match goes on from where it was, and does not race."""
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Outbox:
    """A `Connection` whose messages wait here, so that a slow page holds up only itself."""

    def __init__(self) -> None:
        self._waiting: asyncio.Queue[str | None] = asyncio.Queue()
        self.goodbye: asyncio.Future[tuple[int, str]] = asyncio.Future()

    def send(self, text: str) -> None:
        if self._waiting.qsize() >= BACKLOG:
            self.hang_up(AWAY, "Your connection fell too far behind.")
        elif not self.goodbye.done():
            self._waiting.put_nowait(text)

    def hang_up(self, code: int, reason: str) -> None:
        if not self.goodbye.done():
            self.goodbye.set_result((code, reason))
            self._waiting.put_nowait(None)

    async def deliver(self, websocket: WebSocket) -> None:
        # A connection that has closed under us shows as any of these.
        with contextlib.suppress(WebSocketDisconnect, RuntimeError, OSError):
            while (text := await self._waiting.get()) is not None:
                await websocket.send_text(text)
            await websocket.close(*self.goodbye.result())


def make_app(room: Room, token: str) -> Starlette:
    files = {
        path.name: (path.read_bytes(), _TYPES[path.suffix])
        for path in (Path(__file__).parent / "page").iterdir()
        if path.suffix in _TYPES
    }

    def invited(connection: HTTPConnection) -> bool:
        given = connection.query_params.get("token", "")
        return secrets.compare_digest(given.encode(errors="replace"), token.encode())

    async def page(request: Request) -> Response:
        name = request.path_params.get("name", "index.html")
        if name not in files:
            return PlainTextResponse("There is no such page.", 404, _HEADERS)
        if name == "index.html" and not invited(request):
            why = (
                "This link's token is missing or out of date. Use the link that the arena printed."
            )
            return PlainTextResponse(why, 403, _HEADERS)
        return Response(files[name][0], headers=_HEADERS, media_type=files[name][1])

    async def play(websocket: WebSocket) -> None:
        if not (invited(websocket) and _from_our_page(websocket)):
            await websocket.close(REFUSED)  # Before accept(), this answers 403.
            return
        await websocket.accept()
        outbox = Outbox()
        visitor = room.enter(outbox)
        reading = asyncio.create_task(_read(websocket, room, visitor))
        writing = asyncio.create_task(outbox.deliver(websocket))
        ends: list[asyncio.Future[Any]] = [reading, writing, outbox.goodbye]
        try:
            await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
            room.leave(visitor)
            if outbox.goodbye.done():
                await asyncio.wait([writing], timeout=1)
        finally:
            room.leave(visitor)
            reading.cancel()
            writing.cancel()

    return Starlette(routes=[Route("/", page), Route("/{name}", page), WebSocketRoute("/ws", play)])


def _from_our_page(websocket: WebSocket) -> bool:
    """Browsers always name the page's origin. Other clients need not, and still need the token."""
    origin = websocket.headers.get("origin")
    try:
        return origin is None or urlsplit(origin).netloc == websocket.headers.get("host")
    except ValueError:
        return False


async def _read(websocket: WebSocket, room: Room, visitor: Visitor) -> None:
    while (message := await websocket.receive())["type"] == "websocket.receive":
        room.receive(visitor, message.get("text") or "")
        await asyncio.sleep(0)  # A burst that is already buffered must not hold up a tick.


async def serve_room(
    room: Room, listener: socket.socket, token: str, done: Callable[[], bool]
) -> None:
    """Tick the room in real time until `done()` or a signal."""
    server = make_server(
        make_app(room, token),
        hang_up=lambda: room.close("The arena has closed."),
        lifespan="off",
        ws_max_size=LARGEST_MESSAGE,
        ws_per_message_deflate=False,
    )
    serving = asyncio.create_task(server.serve([listener]))
    due = time.perf_counter()
    try:
        while not (done() or server.should_exit or serving.done()):
            room.tick()
            due = max(due + 1 / RATE, time.perf_counter() - _CATCH_UP)
            await asyncio.sleep(due - time.perf_counter())
    finally:
        server.should_exit = True
        await serving
