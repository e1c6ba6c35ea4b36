"""The collector's HTTP interface. docs/collector.md describes it for other clients."""

from __future__ import annotations

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import asdict

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from breakplay.errors import BreakplayError
from breakplay.server import archive
from breakplay.server.store import Store

MOST_UPLOADS = 8
PATIENCE = 30.0
"""Seconds of silence after which an upload loses its place."""

_Handler = Callable[[Request], Awaitable[Response]]


class Collector:
    def __init__(
        self, store: Store, authorization: bytes, largest: int, log: Callable[[str], None]
    ) -> None:
        self._store, self._authorization, self._largest = store, authorization, largest
        self._log = log
        self._uploads = 0
        self.app = Starlette(
            routes=[
                Route("/v1/matches", self._guarded(self._list)),
                Route("/v1/matches", self._guarded(self._receive), methods=["POST"]),
                Route("/v1/matches/{id}", self._guarded(self._send)),
                Route("/", _greet),
            ]
        )

    def _guarded(self, handler: _Handler) -> _Handler:
        async def guarded(request: Request) -> Response:
            given = request.headers.get("authorization", "").encode("latin-1")
            if not secrets.compare_digest(given, self._authorization):
                return self._refuse(request, 401, "The secret is wrong.")
            try:
                return await handler(request)
            except archive.TooLarge as error:
                return self._refuse(request, 413, f"{error} Raise the collector's --max-mb.")
            except archive.Garbled as error:
                return self._refuse(request, 422, str(error))
            except BreakplayError as error:
                return self._refuse(request, 400, str(error))
            except (ClientDisconnect, TimeoutError):
                return self._refuse(request, 408, "The upload stopped before its end.")
            except OSError as error:
                return self._refuse(request, 507, f"The collector's disk failed: {error.strerror}.")

        return guarded

    def _refuse(self, request: Request, status: int, cause: str) -> Response:
        self._log(f"Refused {request.client.host if request.client else 'a client'}: {cause}")
        challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
        return JSONResponse({"error": cause}, status, challenge)

    async def _list(self, request: Request) -> Response:
        summaries = await run_in_threadpool(self._store.summaries)
        return JSONResponse({"matches": [asdict(summary) for summary in summaries]})

    async def _send(self, request: Request) -> Response:
        id = request.path_params["id"]
        if not await run_in_threadpool(self._store.holds, id):
            return JSONResponse({"error": "It has no sound copy of that match."}, 404)
        body = b""
        if request.method == "GET":
            body = (await run_in_threadpool(archive.pack, self._store.folder / id)).body
        return Response(body, media_type="application/octet-stream", headers={"ETag": f'"{id}"'})

    async def _receive(self, request: Request) -> Response:
        if (size := int(request.headers.get("content-length", 0))) > self._largest:
            raise archive.TooLarge(size, self._largest)
        if self._uploads >= MOST_UPLOADS:
            return self._refuse(request, 503, f"It is busy with {MOST_UPLOADS} other uploads.")
        self._uploads += 1
        try:
            with archive.staging(self._store.folder) as staged:
                unpacker = archive.Unpacker(staged, self._largest)
                async with asyncio.timeout(PATIENCE) as limit:
                    async for chunk in request.stream():
                        unpacker.feed(chunk)
                        limit.reschedule(asyncio.get_running_loop().time() + PATIENCE)
                summary, new = await run_in_threadpool(self._store.take, staged, unpacker.finish())
        finally:
            self._uploads -= 1
        if new:
            self._log(f"Stored {summary.id}: {summary.name!r}, {summary.seconds:.0f} s.")
        return JSONResponse({"id": summary.id, "new": new}, 201 if new else 200)


async def _greet(request: Request) -> Response:
    text = "This is a breakplay collector. See what it holds with: breakplay matches ADDRESS\n"
    return Response(text, media_type="text/plain")
