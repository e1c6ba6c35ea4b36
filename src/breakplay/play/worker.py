"""The process that holds one game."""

from __future__ import annotations

import contextlib
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

from breakplay.errors import BreakplayError, GameError, describe_exception
from breakplay.spec import Spec

Call = tuple[Callable[..., Any], tuple[Any, ...]]
"""A function that takes a `Player`, and its other arguments."""

_MAX_LOG_BYTES = 1 << 20


def serve(pipe: Connection, spec: Spec, shared_pulse: Any, log: str) -> None:
    """Answer each list of calls with a list of their values or errors.

    The first message says whether the game started: None, or the error.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})
    if hasattr(os, "setsid"):
        os.setsid()  # Its own process group: whatever the game starts can be ended with it.
    output = _capture_output(log)
    inbox: SimpleQueue[list[Call] | None] = SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, inbox), daemon=True).start()

    import numpy as np

    from breakplay.adapters import open_game
    from breakplay.play.player import Player

    np.seterr(over="ignore")  # A value too large for a float32 becomes infinite.
    try:
        pulse: Any = memoryview(shared_pulse).cast("B").cast("Q")
        player = Player(open_game(spec), spec, pulse)
    except BreakplayError as error:
        pipe.send(error)
        return
    except Exception as error:
        pipe.send(GameError(f"The game did not start: {describe_exception(error)}"))
        return
    pipe.send(None)
    while (calls := inbox.get()) is not None:
        pipe.send([_answer(function, player, arguments) for function, arguments in calls])
        if os.fstat(output).st_size > _MAX_LOG_BYTES:
            os.ftruncate(output, 0)
    with contextlib.suppress(Exception):
        player.game.close()


def _answer(function: Callable[..., Any], player: Any, arguments: tuple[Any, ...]) -> Any:
    try:
        return function(player, *arguments)
    except BreakplayError as error:
        return error
    except Exception as error:
        return GameError(f"The game broke its contract: {describe_exception(error)}")


def _capture_output(log: str) -> int:
    """Send what the game prints, from Python or from C, to a file."""
    output = os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    os.dup2(output, 1)
    os.dup2(output, 2)
    sys.stdout = sys.stderr = os.fdopen(output, "w", 1, "utf-8", "replace", closefd=False)
    return output


def _listen(pipe: Connection, inbox: SimpleQueue[list[Call] | None]) -> None:
    """Read in a thread, so that two full pipes cannot block each other."""
    with contextlib.suppress(EOFError, OSError):
        while True:
            inbox.put(pipe.recv())
    # The hunt is gone, perhaps killed. The game may be stuck in a step, so do not rely on it.
    inbox.put(None)
    time.sleep(2)
    if hasattr(os, "killpg"):
        os.killpg(0, signal.SIGKILL)
    os._exit(1)
