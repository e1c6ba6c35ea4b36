"""The one way to listen on a port and run a web application, quietly."""

from __future__ import annotations

import asyncio
import errno
import importlib.util
import ipaddress
import os
import socket
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from breakplay.errors import BreakplayError, missing_extra

if TYPE_CHECKING:
    import uvicorn

LOOPBACK = "127.0.0.1"


def require_extra(need: str) -> None:
    """Call this before importing the server's libraries."""
    for name in ("starlette", "uvicorn", "websockets", "httpx"):
        if importlib.util.find_spec(name) is None:
            raise missing_extra(need, "server")


def bind(host: str = LOOPBACK, port: int = 0) -> socket.socket:
    """A listening socket; port 0 takes a free one. Clients can connect at once, and wait."""
    if not 0 <= port <= 65535:
        raise BreakplayError(f"A port is a number from 0 to 65535, not {port}.")
    try:
        # asyncio turns off Nagle's delay only on sockets that name TCP as their protocol.
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, proto=socket.IPPROTO_TCP)
    except (OSError, UnicodeError) as error:
        raise BreakplayError(f'Cannot listen on "{host}": {error}.') from None
    family, kind, protocol, _, address = min(found, key=lambda one: one[0] != socket.AF_INET)
    listener = socket.socket(family, kind, protocol)
    try:
        if os.name == "posix":  # On Windows this would let two servers share the port.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen(128)
    except OSError as error:
        listener.close()
        if error.errno == errno.EADDRINUSE:
            raise BreakplayError(
                f"Port {port} on {host} is in use. Pick another with --port, or 0 for any free one."
            ) from None
        raise BreakplayError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    return listener


def url_of(listener: socket.socket) -> str:
    """The address to give to clients, with no slash at its end."""
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def make_server(
    app: Any, hang_up: Callable[[], None] | None = None, **options: Any
) -> uvicorn.Server:
    """For a caller with its own event loop: `await server.serve([listener])`, and set
    `server.should_exit` to stop. `options` go to `uvicorn.Config`.

    On stopping, uvicorn closes each WebSocket with "service restart". `hang_up` is called before
    that, and the app has a second to close them in its own words.
    """
    import uvicorn

    class Server(uvicorn.Server):
        async def main_loop(self) -> None:
            await super().main_loop()
            if hang_up:
                hang_up()
                if self.server_state.tasks:
                    await asyncio.wait(self.server_state.tasks, timeout=1)

    quiet: dict[str, Any] = {
        "log_config": None,
        "log_level": "error",
        "access_log": False,  # Addresses can hold tokens.
        "server_header": False,
        "proxy_headers": False,
        "timeout_graceful_shutdown": 2,
    }
    return Server(uvicorn.Config(app, **quiet | options))


def serve(app: Any, listener: socket.socket, **options: Any) -> None:
    """Serve until Ctrl+C, which then raises `KeyboardInterrupt`."""
    with listener:
        make_server(app, **options).run([listener])
