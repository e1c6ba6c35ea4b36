"""The collect command."""

from __future__ import annotations

import contextlib
from functools import partial
from pathlib import Path

import breakplay
from breakplay.cli import display


def collect(
    *,
    out: Path = Path("collected"),
    secret: str | None = None,
    host: str = "127.0.0.1",
    port: int = 8770,
    max_mb: float = 64,
    json: bool = False,
) -> int:
    """Keep the matches that a team's arenas upload, until Ctrl-C.

    Parameters
    ----------
    out
        The folder for the matches.
    secret
        The shared secret. By default BREAKPLAY_SECRET, which other users of the machine cannot see.
    host
        The address to listen on. 0.0.0.0 lets in other machines.
    port
        0 takes any free one.
    max_mb
        The largest match to take, in megabytes.
    json
        Print one JSON object, when it is ready.
    """

    def ready(url: str) -> None:
        text = f"Collecting into {out} at {url}\nCtrl-C stops it."
        display.show({"url": url, "folder": out} if json else text)

    log = partial(display.say, error=True)
    with contextlib.suppress(KeyboardInterrupt):
        breakplay.run_collector(
            out, secret, host=host, port=port, max_mb=max_mb, on_ready=ready, on_log=log
        )
    return 0
