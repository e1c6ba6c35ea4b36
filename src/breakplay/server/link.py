"""Requests to a collector. Its answers are capped and checked like any other input."""

from __future__ import annotations

import contextlib
import ipaddress
import json
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

import httpx

from breakplay.errors import BreakplayError
from breakplay.server.parcel import Garbled, Refused
from breakplay.server.secret import VARIABLE, authorization

T = TypeVar("T")
_LONGEST_PAUSE = 3.0
_PASSING = (408, 422, 429)


class _Passing(Exception):
    """A failure that another try may not meet."""


class Link:
    def __init__(
        self, url: str, secret: str | None, retries: int, on_retry: Callable[[str], None]
    ) -> None:
        address = parse_address(url)
        if retries < 0:
            raise BreakplayError(f"--retries must be 0 or more, not {retries}.")
        self.url, self._retries, self._on_retry = str(address).rstrip("/"), retries, on_retry
        self._client = httpx.Client(
            # No compression, so that the size that arrives is the size that is kept.
            headers={b"Authorization": authorization(secret), b"Accept-Encoding": b"identity"},
            timeout=httpx.Timeout(60, connect=5),
            trust_env=not _is_loopback(address.host),  # A proxy cannot reach this machine's own.
        )

    def close(self) -> None:
        self._client.close()

    def retrying(self, attempt: Callable[[], T]) -> T:
        tries = 0
        while True:
            tries += 1
            try:
                return attempt()
            except (_Passing, Garbled, httpx.RequestError) as error:
                cause = f"{str(error).rstrip('.') or type(error).__name__}."
                if isinstance(error, httpx.ConnectError):
                    cause = f"Cannot connect: {cause}"
            if tries > self._retries:
                count = f" {tries} times" if tries > 1 else ""
                raise BreakplayError(f"The collector at {self.url} failed{count}. {cause}")
            self._on_retry(f"{self.url}: {cause} Retry {tries} of {self._retries}.")
            time.sleep(min(0.1 * 2 ** min(tries, 10), _LONGEST_PAUSE))

    @contextlib.contextmanager
    def request(
        self, method: str, path: str = "", body: bytes | None = None
    ) -> Iterator[httpx.Response]:
        """Redirects are not followed: the secret goes only where the user sent it."""
        with self._client.stream(method, f"{self.url}/v1/matches{path}", content=body) as response:
            status = response.status_code
            if status == 401:
                raise BreakplayError(
                    f"The collector at {self.url} says that the secret is wrong. "
                    f"Check {VARIABLE} or --secret."
                )
            if not response.is_success and method != "HEAD":
                answer = self.read_json(response, 1 << 16)
                cause = answer.get("error") if isinstance(answer, dict) else None
                if status in _PASSING or response.is_server_error:
                    raise _Passing(f"{cause or f'It answers HTTP {status}.'!s:.500}")
                if cause or status == 413:
                    cause = cause or "The match is too large for a proxy on the way."
                    raise Refused(f"The collector at {self.url} refused. {cause!s:.500}")
                raise self.stranger(f"it answers HTTP {status}")
            yield response

    def stranger(self, why: str) -> BreakplayError:
        return BreakplayError(f"{self.url} is not a breakplay collector: {why}.")

    @staticmethod
    def read_json(response: httpx.Response, limit: int) -> object:
        """None if it is too long, or not JSON."""
        data = bytearray()
        for chunk in response.iter_raw():
            data += chunk
            if len(data) > limit:
                return None
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(data)
        return None


def parse_address(url: str) -> httpx.URL:
    with contextlib.suppress(httpx.InvalidURL, ValueError):
        address = httpx.URL(url.strip())
        address.host.encode("idna")
        plain = not (address.userinfo or address.query or address.fragment)
        port = 0 < (80 if address.port is None else address.port) < 65536
        if address.scheme in ("http", "https") and address.host and plain and port:
            return address
    # The address is not repeated, as it may hold a password.
    raise BreakplayError(
        "A collector's address looks like http://127.0.0.1:8770, with no password or query in it."
    )


def _is_loopback(host: str) -> bool:
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
