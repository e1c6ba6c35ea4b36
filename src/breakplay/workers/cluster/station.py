"""What runs on a Dask worker. Each of its threads holds one local worker, and passes work on.

So users' code never runs in the Dask worker itself, and a crash or a hang there is handled just
as it is on one machine.
"""

from __future__ import annotations

import contextlib
import multiprocessing
import pickle
import tempfile
import threading
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from breakplay.errors import BreakplayError
from breakplay.workers.cluster.bundle import Bundle
from breakplay.workers.host import Answer, Call
from breakplay.workers.pool import Pool, Tick, ready

_FORGOTTEN_SECONDS = 120.0
"""A client that was killed cannot say goodbye. One that is only slow sends its setup again."""


class Setup(NamedTuple):
    files: Bundle
    open: Callable[[Path, Tick], Pool[Any]]
    """Takes the files' root on this machine."""


class Dismissed(BreakplayError):
    pass


class _Client:
    def __init__(self, setup: Setup) -> None:
        self.setup, self.idle, self.busy = setup, list[Pool[Any]](), 0
        self.heard, self.dismissed = time.monotonic(), False
        self.folder = tempfile.TemporaryDirectory(prefix="breakplay-", ignore_cleanup_errors=True)
        self.root = setup.files.unpack(Path(self.folder.name).resolve())

    def tick(self) -> None:
        if self.dismissed:
            raise Dismissed("The work was called off.")


_clients: dict[str, _Client] = {}
_lock = threading.RLock()


def attend(token: str, release: str, setup: bytes | None, request: bytes) -> bytes | None:
    """The pickled answer or error; or None if this worker needs the setup first."""
    from distributed import get_worker

    try:
        if release != version("breakplay"):
            raise BreakplayError(f"It has breakplay {version('breakplay')}, and not {release}.")
        with _lock:
            if token not in _clients:
                if setup is None:
                    return None
                _admit(token, setup)
            client = _clients[token]
            client.busy += 1
            pool = client.idle.pop() if client.idle else None
        return pickle.dumps(_work(client, pool, pickle.loads(request)))
    except Exception as error:
        said = error if isinstance(error, BreakplayError) else f"{type(error).__name__}: {error}."
        advice = f"\n{_clients[token].setup.files.advice}" if token in _clients else ""
        return pickle.dumps(BreakplayError(f"On the worker {get_worker().address}: {said}{advice}"))


def _admit(token: str, setup: bytes) -> None:
    # Dask makes its workers daemons, which may have no children. Ours end with their parent.
    multiprocessing.current_process().daemon = False
    _clients[token] = _Client(pickle.loads(setup))
    threading.Thread(target=_forget, args=(token,), daemon=True).start()


def _work(client: _Client, pool: Pool[Any] | None, calls: list[Call]) -> tuple[list[Answer], float]:
    sound = False
    try:
        if pool is None:
            pool = client.setup.open(client.root, client.tick)
            pool.call(ready)
        began = time.monotonic()
        for call in calls:
            pool.submit(call)
        answers, sound = [pool.take() for _ in calls], True
        return answers, time.monotonic() - began
    finally:
        with _lock:
            client.busy, client.heard = client.busy - 1, time.monotonic()
            if pool is not None and sound and not client.dismissed:
                client.idle.append(pool)
                pool = None
        if pool is not None:
            pool.close()


def dismiss(token: str) -> None:
    with _lock:
        if not (client := _clients.pop(token, None)):
            return
        client.dismissed = True
    for pool in client.idle:
        with contextlib.suppress(Exception):
            pool.close()
    client.folder.cleanup()


def _forget(token: str) -> None:
    while client := _clients.get(token):
        with _lock:
            if not client.busy and time.monotonic() - client.heard > _FORGOTTEN_SECONDS:
                dismiss(token)
        time.sleep(1)
