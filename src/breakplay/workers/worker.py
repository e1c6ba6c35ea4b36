"""The process that holds one game."""

from __future__ import annotations

import contextlib
import ctypes
import faulthandler
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import numpy as np
import psutil  # type: ignore[import-untyped,unused-ignore]

from breakplay.adapters import open_game
from breakplay.core.fault import Fault, GameFault
from breakplay.errors import BreakplayError, GameError, SpecError, describe_exception
from breakplay.exploits.play.player import Played, Player
from breakplay.spec import Spec
from breakplay.workers.faults import MAX_RAW_TEXT, scrubbed, shareable
from breakplay.workers.heartbeat import BEATS, BUSY, CALLS, IDLE, ORIGIN, OUTPUT, STATE

Call = tuple[Callable[..., Any], tuple[Any, ...]]
"""A function that takes a `Player`, and its other arguments."""

ASK_FOR_STACK = getattr(signal, "SIGUSR2", None)
MARK = "BREAKPLAY_WORKER"
_CLOSE_SECONDS = 2.0


def serve(pipe: Connection, spec: Spec, shared_pulse: Any, log: Path, stacks: Path) -> None:
    """Answer each list of calls with a list of their values or errors.

    The first message says whether the game started: its process id, or the error. A `GameFault`
    ends its list and the process, because nobody knows what state the game is left in.
    """
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if hasattr(os, "setsid"):
        os.setsid()  # Its own process group: whatever the game starts can be ended with it.
    os.environ[MARK] = str(log)
    spec.game.use_temporary_folder(log.parent)
    output = _capture_output(log)
    dump = os.open(stacks, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    faulthandler.enable(dump, all_threads=False)
    if ASK_FOR_STACK:
        faulthandler.register(ASK_FOR_STACK, dump, all_threads=False)
    inbox: SimpleQueue[list[Call] | None] = SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, inbox), daemon=True).start()

    np.seterr(over="ignore")  # A value too large for a float32 becomes infinite.
    pulse: Any = memoryview(shared_pulse).cast("B").cast("q")
    try:
        player = Player(open_game(spec), spec, pulse)
    except BreakplayError as error:
        pipe.send(_scrubbed(error, spec))
        return
    except Exception as error:
        cause = scrubbed(describe_exception(error), spec)
        pipe.send(GameError(f"The game did not start: {cause}"))
        return
    pulse[STATE] = IDLE
    pipe.send(os.getpid())
    sound = True
    while sound and (calls := inbox.get()) is not None:
        answers = []
        for call in calls:
            pulse[OUTPUT] = os.lseek(output, 0, os.SEEK_END)
            pulse[ORIGIN] = pulse[BEATS] = pulse[BEATS] + 1
            pulse[CALLS] += 1
            pulse[STATE] = BUSY
            if isinstance(value := answer(player, call), GameFault):
                said = value.fault.output or read_output(log, pulse[OUTPUT])
                fault = shareable(value.fault._replace(output=said), spec)
                sound = call[0] is Player.play and getattr(value.__cause__, "intact", False)
                value = failed(call, fault) if sound else GameFault(fault)
            elif isinstance(value, BreakplayError):
                value = _scrubbed(value, spec)
            answers.append(value)
            if not sound:
                break
        pulse[STATE] = IDLE if sound else BUSY
        with contextlib.suppress(OSError):
            pipe.send(answers)
    threading.Thread(target=_end_soon, daemon=True).start()
    with contextlib.suppress(Exception):
        player.game.close()


def answer(player: Player, call: Call) -> Any:
    """The call's value, or its error."""
    function, arguments = call
    try:
        return function(player, *arguments)
    except BreakplayError as error:
        return error
    except Exception as error:
        return GameError(f"The game broke its contract: {describe_exception(error)}")


def _scrubbed(error: BreakplayError, spec: Spec) -> BreakplayError:
    """An error may end up in a report."""
    if isinstance(error, SpecError):
        return SpecError(*(scrubbed(problem, spec) for problem in error.problems))
    text = scrubbed(str(error), spec)
    return error if text == str(error) else GameError(text)


def failed(call: Call, fault: Fault) -> Played | GameFault:
    """The answer to a call in which the game crashed or hung. For a run, that is a result."""
    function, arguments = call
    return Played.failed(arguments[0], fault) if function is Player.play else GameFault(fault)


def read_output(log: Path, start: int) -> str:
    """The last of what the game has printed since `start`."""
    try:
        with log.open("rb") as file:
            file.seek(max(start, file.seek(0, os.SEEK_END) - MAX_RAW_TEXT))
            return file.read(MAX_RAW_TEXT).decode(errors="replace")
    except OSError:
        return ""


def _capture_output(log: Path) -> int:
    """Send what the game prints, from Python or from C, to a file."""
    output = os.open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    os.dup2(output, 1)
    os.dup2(output, 2)
    sys.stdout = sys.stderr = os.fdopen(output, "w", 1, "utf-8", "replace", closefd=False)
    if sys.platform == "linux":
        # C holds back what it prints to a file, and a segfault would take that with it.
        with contextlib.suppress(OSError, ValueError, AttributeError):
            libc = ctypes.CDLL(None)
            libc.setlinebuf(ctypes.c_void_p.in_dll(libc, "stdout"))
    return output


def _listen(pipe: Connection, inbox: SimpleQueue[list[Call] | None]) -> None:
    """Read in a thread, so that two full pipes cannot block each other."""
    with contextlib.suppress(EOFError, OSError):
        while True:
            inbox.put(pipe.recv())
    inbox.put(None)
    _end_soon()


def _end_soon() -> None:
    """The game may be stuck in a step or in closing, and the keeper may have been killed."""
    time.sleep(_CLOSE_SECONDS)
    if hasattr(os, "killpg"):
        os.killpg(0, signal.SIGKILL)
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            child.kill()
    os._exit(1)
