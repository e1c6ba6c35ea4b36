"""The connection to breakplay."""

from __future__ import annotations

import json
import os
import socket
from typing import Any

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Link:
    def __init__(self) -> None:
        self._token = os.environ["BREAKPLAY_TOKEN"]
        self._socket = socket.create_connection(("127.0.0.1", int(os.environ["BREAKPLAY_PORT"])))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.unread = b""

    def send(self, message: dict[str, Any]) -> None:
        """Raises `ConnectionError` once breakplay has hung up, as `peek` does."""
        self._socket.sendall(f"{self._token} {_encode(message)}\n".encode())

    def peek(self) -> dict[str, Any]:
        while b"\n" not in self.unread:
            if not (data := self._socket.recv(1 << 16)):
                raise ConnectionError
            self.unread += data
        request: dict[str, Any] = json.loads(self.unread.partition(b"\n")[0])
        return request

    def drop(self) -> None:
        """Be done with the request that `peek` gave."""
        self.unread = self.unread.partition(b"\n")[2]
