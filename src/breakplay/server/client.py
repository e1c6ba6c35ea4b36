"""Requests to a collector. Its answers are capped and checked like any other input."""

from __future__ import annotations

import contextlib
import ipaddress
import json
import os
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

import httpx

from breakplay.errors import BreakplayError
from breakplay.server.archive import Garbled, Refused
from breakplay.server.secret import VARIABLE, authorization

T = TypeVar("T")
_LONGEST_PAUSE = 3.0
_TRANSIENT = (408, 422, 429)
_PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
_SYSTEM = "the system's proxy settings"
_TLS_FILES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "SSLKEYLOGFILE")


class _Transient(Exception):
    """A failure that another try may not meet."""


class CollectorClient:
    def __init__(
        self, url: str, secret: str | None, retries: int, on_retry: Callable[[str], None]
    ) -> None:
        address = parse_address(url)
        if retries < 0:
            raise BreakplayError(f"--retries must be 0 or more, not {retries}.")
        self.url, self._retries, self._on_retry = str(address).rstrip("/"), retries, on_retry
        self._client = _client(address, authorization(secret))

    def close(self) -> None:
        self._client.close()

    def retrying(self, attempt: Callable[[], T]) -> T:
        tries = 0
        while True:
            tries += 1
            try:
                return attempt()
            except (_Transient, Garbled, httpx.RequestError) as error:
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
        with contextlib.closing(self._send(method, path, body)) as response:
            status = response.status_code
            if status == 401:
                raise BreakplayError(
                    f"The collector at {self.url} says that the secret is wrong. "
                    f"Check {VARIABLE} or --secret."
                )
            if not response.is_success and method != "HEAD":
                answer = self.read_json(response, 1 << 16)
                cause = answer.get("error") if isinstance(answer, dict) else None
                if status in _TRANSIENT or response.is_server_error:
                    raise _Transient(f"{cause or f'It answers HTTP {status}.'!s:.500}")
                if cause or status == 413:
                    cause = cause or "The match is too large for a proxy on the way."
                    raise Refused(f"The collector at {self.url} refused. {cause!s:.500}")
                raise self.stranger(f"it answers HTTP {status}")
            yield response

    def _send(self, method: str, path: str, body: bytes | None) -> httpx.Response:
        request = self._client.build_request(method, f"{self.url}/v1/matches{path}", content=body)
        try:
            return self._client.send(request, stream=True)
        except httpx.RequestError:
            raise
        except Exception:
            # httpx lets through what sockets and SOCKS raise about a proxy's host, port or answer.
            if not _named(_PROXIES):
                raise
            raise _bad_proxy() from None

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


def _client(address: httpx.URL, credentials: bytes) -> httpx.Client:
    """Raises `BreakplayError` if the environment has settings that cannot be used."""
    direct = _is_loopback(address.host)  # A proxy cannot reach this machine's own.
    try:
        return httpx.Client(
            # No compression, so that the size that arrives is the size that is kept.
            headers={b"Authorization": credentials, b"Accept-Encoding": b"identity"},
            timeout=httpx.Timeout(60, connect=5),
            verify=httpx.create_ssl_context(trust_env=address.scheme == "https" or not direct),
            trust_env=not direct,
        )
    except OSError as error:
        raise BreakplayError(
            f"The certificate settings cannot be used: {error.strerror or error}. "
            f"Check {_named(_TLS_FILES) or 'the installation of certifi'}."
        ) from None
    except ImportError:
        raise BreakplayError(
            'A SOCKS proxy needs another package. Run pip install "httpx[socks]", or check '
            f"{_named(_PROXIES) or _SYSTEM}."
        ) from None
    except (ValueError, httpx.InvalidURL):
        raise _bad_proxy() from None


def _bad_proxy() -> BreakplayError:
    # Neither the address nor httpx's words are repeated, as they may hold a password.
    return BreakplayError(
        f"The proxy settings cannot be used. Check {_named(_PROXIES) or _SYSTEM}. A proxy's "
        "address looks like http://proxy.example:3128, or starts with https:// or socks5://."
    )


def _named(variables: tuple[str, ...]) -> str:
    """Those that are set, as they are spelt."""
    return ", ".join(sorted(n for n in os.environ if n.upper() in variables and os.environ[n]))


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
