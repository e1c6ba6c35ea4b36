"""Requests to a Dask scheduler, whose workers may die or join at any time."""

from __future__ import annotations

import contextlib
import logging
import pickle
import re
import secrets
import time
from collections.abc import Callable, Iterator
from importlib.metadata import version
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from breakplay.errors import BreakplayError, missing_extra
from breakplay.workers.cluster.station import Setup, attend, dismiss

_CONNECT_SECONDS, _POLL_SECONDS, _CENSUS_SECONDS = 10, 0.1, 2.0
_FIRST_WORKER_SECONDS, _NEXT_WORKER_SECONDS = 60, 600
_MOST_LOSSES = 5
_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[\da-fA-F:.]+\]):(\d{1,5})/?")


class _Sent(NamedTuple):
    number: int
    request: bytes
    losses: int = 0


def check_address(address: str) -> None:
    """Without an address, Dask would start a cluster of its own."""
    match = _ADDRESS.fullmatch(address) if isinstance(address, str) else None
    if not match or not 0 < int(match[4]) < 2**16:
        raise BreakplayError(
            f"--cluster takes a Dask scheduler's address, such as tcp://10.0.0.5:8786, not "
            f"{address!r:.80}."
        )


class Scheduler:
    """`tick` is called several times a second while waiting, and may raise to stop the wait."""

    def __init__(self, address: str, setup: Setup, tick: Callable[[], None] = lambda: None) -> None:
        check_address(address)
        try:
            from distributed import Client
        except ImportError:
            raise missing_extra("--cluster", "cluster") from None
        self._address, self._tick, self._setup = address, tick, pickle.dumps(setup)
        self._token, self._release = secrets.token_hex(8), version("breakplay")
        self._sent: dict[Any, _Sent] = {}
        self._done: SimpleQueue[Any] = SimpleQueue()
        self._exit = contextlib.ExitStack()
        self._exit.enter_context(_quiet())
        connect: Any = Client
        try:
            self._client = connect(
                address.rstrip("/"), timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except Exception as error:
            self._exit.close()
            raise BreakplayError(
                f"Cannot reach a Dask scheduler at {address}: {error or 'no answer'}"
            ) from None
        self._counted, self._deadline = -_CENSUS_SECONDS, time.monotonic() + _FIRST_WORKER_SECONDS
        self.threads = 0
        """On all workers together."""

    def __len__(self) -> int:
        return len(self._sent)

    def send(self, number: int, request: Any) -> None:
        self._submit(_Sent(number, pickle.dumps(request)), None)

    def receive(self) -> tuple[int, Any] | None:
        """An answer with its request's number, if one comes soon."""
        self._tick()
        self._take_census()
        try:
            future = self._done.get(timeout=_POLL_SECONDS)
        except Empty:
            return None
        from distributed import KilledWorker

        sent = self._sent.pop(future)
        try:
            packed = future.result(timeout=_CONNECT_SECONDS)
        except (KilledWorker, TimeoutError):  # Its worker died, with or without the answer.
            if sent.losses >= _MOST_LOSSES:
                raise BreakplayError(
                    f"The workers of {self._address} keep dying. Their logs may say why."
                ) from None
            self._submit(sent._replace(losses=sent.losses + 1), None)
            return None
        except Exception as error:
            raise self._failure(error) from None
        finally:
            future.release()
        if packed is None:
            self._submit(sent, self._setup)
            return None
        if isinstance(answer := pickle.loads(packed), BreakplayError):
            raise answer
        return sent.number, answer

    def close(self) -> None:
        with self._exit:
            with contextlib.suppress(Exception):
                if self._client.status == "running":
                    self._client.cancel(list(self._sent))
                    self._client.run(dismiss, self._token, on_error="ignore")
            with contextlib.suppress(Exception):
                self._client.close(timeout=2)

    def _submit(self, sent: _Sent, setup: bytes | None) -> None:
        arguments = self._token, self._release, setup, sent.request
        try:
            future = self._client.submit(attend, *arguments, pure=False)
        except Exception as error:
            raise self._failure(error) from None
        self._sent[future] = sent
        future.add_done_callback(self._done.put)

    def _take_census(self) -> None:
        if (now := time.monotonic()) - self._counted < _CENSUS_SECONDS:
            return
        self._counted = now
        try:
            if self._client.status != "running":
                raise OSError
            self.threads = sum(self._client.nthreads().values())
        except Exception as error:
            raise self._failure(error) from None
        if self.threads:
            self._deadline = now + _NEXT_WORKER_SECONDS
        elif now > self._deadline:
            raise BreakplayError(
                f"The scheduler at {self._address} has no workers. Start one with: "
                f"dask worker {self._address}"
            )

    def _failure(self, error: Exception) -> BreakplayError:
        cause = error.__cause__ or error
        if isinstance(cause, ImportError) or "deserializ" in str(error):
            return BreakplayError(
                f"The cluster at {self._address} cannot run breakplay. Install the same breakplay, "
                f"Dask and Python on its scheduler and on each worker. ({str(cause).strip():.300})"
            )
        return BreakplayError(
            f"Lost the scheduler at {self._address} ({type(error).__name__}). "
            "A hunt can go on with --resume."
        )


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs with a traceback what we report in a sentence."""
    names = ("distributed", "distributed.client", "tornado.application", "asyncio")
    levels = {logger: logger.level for logger in map(logging.getLogger, names)}
    for logger in levels:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)
