"""The remote store for a team's matches."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from breakplay.server import archive, serving
from breakplay.server.secret import authorization
from breakplay.server.store import Store

PORT = 8770


def run_collector(
    out: str | Path = "collected",
    secret: str | None = None,
    *,
    host: str = serving.LOOPBACK,
    port: int = PORT,
    max_mb: float = archive.LARGEST_MB,
    on_ready: Callable[[str], None] = lambda url: None,
    on_log: Callable[[str], None] = lambda line: None,
) -> None:
    """Keep uploaded matches in `out`, and hand them out again, until Ctrl-C.

    `secret` defaults to the variable BREAKPLAY_SECRET. `on_ready` gets the address, and `on_log`
    a line for each match stored and each request refused.
    """
    serving.require_extra("The collector")
    from breakplay.server.collector_app import Collector

    expected, largest = authorization(secret), archive.size_limit(max_mb)
    # Bind first: a second start by mistake must not clear the uploads that the first is taking.
    with serving.bind(host, port) as listener:
        collector = Collector(Store(Path(out)), expected, largest, on_log)
        on_ready(serving.url_of(listener))
        serving.serve(collector.app, listener, ws="none", lifespan="off")
