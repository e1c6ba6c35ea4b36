"""Sends finished matches to a collector, from a thread, so that play goes on meanwhile."""

from __future__ import annotations

import contextlib
import os
import queue
import shlex
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path

from breakplay.errors import BreakplayError
from breakplay.server.client import CollectorClient
from breakplay.server.remote import TransferError, push_matches


class Uploads:
    def __init__(self, url: str, secret: str | None, say: Callable[[str], None]) -> None:
        # A bad address, secret or proxy setting shows now, and not after a match.
        CollectorClient(url, secret, 0, say).close()
        self._url, self._secret, self._say = url, secret, say
        self.sent: list[Path] = []
        self._added: list[Path] = []
        self._waiting: queue.SimpleQueue[Path | None] = queue.SimpleQueue()
        self._done = threading.Event()
        # A daemon, so that Ctrl+C need not sit through the retries.
        threading.Thread(target=self._work, daemon=True).start()

    def add(self, folder: Path) -> None:
        self._added.append(folder)
        self._waiting.put(folder)

    def finish(self) -> list[Path]:
        """Wait for the rest, or for Ctrl+C. Gives the matches that were not sent."""
        self._waiting.put(None)
        with contextlib.suppress(KeyboardInterrupt):
            if not self._done.wait(0.5):
                self._say("Still uploading. Ctrl+C stops that; the matches stay on disk.")
            while not self._done.wait(0.1):
                pass  # On Windows, Ctrl+C cannot break an endless wait.
        unsent = [folder for folder in self._added if folder not in self.sent]
        if unsent and not self._done.is_set():
            self._say(self._advice(unsent))
        return unsent

    def _work(self) -> None:
        try:
            while folder := self._waiting.get():
                self._send(folder)
        finally:
            self._done.set()

    def _send(self, folder: Path) -> None:
        try:
            cause = push_matches([folder], self._url, self._secret)[0].reason
        except TransferError as error:
            cause = error.transfers[0].reason
        except BreakplayError as error:
            cause = str(error)
        if cause:
            self._say(f"{folder} was not uploaded. {cause}\n{self._advice([folder])}")
        else:
            self.sent.append(folder)
            self._say(f"Uploaded {folder}.")

    def _advice(self, folders: list[Path]) -> str:
        words = ["breakplay", "matches", "push", *map(str, folders), "--to", self._url]
        command = subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
        return f"The recording is safe on disk. Send it later with: {command}"
