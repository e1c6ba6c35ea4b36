"""Sends finished matches to a collector, from a thread, so that play goes on meanwhile."""

from __future__ import annotations

import contextlib
import queue
import shlex
import threading
from collections.abc import Callable
from pathlib import Path

from breakplay.errors import BreakplayError
from breakplay.server.remote import push_matches


class Uploads:
    def __init__(self, url: str, secret: str, say: Callable[[str], None]) -> None:
        self._url, self._secret, self._say = url, secret, say
        self.sent: list[Path] = []
        self._added: list[Path] = []
        self._waiting: queue.SimpleQueue[Path | None] = queue.SimpleQueue()
        # A daemon, so that Ctrl+C need not sit through the retries.
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def add(self, folder: Path) -> None:
        self._added.append(folder)
        self._waiting.put(folder)

    def finish(self) -> list[Path]:
        """Wait for the rest, or for Ctrl+C. Gives the matches that were not sent."""
        self._waiting.put(None)
        with contextlib.suppress(KeyboardInterrupt):
            self._thread.join(0.5)
            if self._thread.is_alive():
                self._say("Still uploading. Ctrl+C stops that; the matches stay on disk.")
            while self._thread.is_alive():
                self._thread.join(0.1)  # On Windows, Ctrl+C cannot break an endless wait.
        unsent = [folder for folder in self._added if folder not in self.sent]
        if unsent and self._thread.is_alive():
            self._say(self._advice(unsent))
        return unsent

    def _work(self) -> None:
        while folder := self._waiting.get():
            try:
                push_matches([folder], self._url, self._secret)
            except BreakplayError as error:
                self._say(f"{folder} was not uploaded. {error}\n{self._advice([folder])}")
            else:
                self.sent.append(folder)
                self._say(f"Uploaded {folder}.")

    def _advice(self, folders: list[Path]) -> str:
        command = shlex.join(["breakplay", "matches", "push", *map(str, folders)])
        return f"It is safe on disk. Send it later with: {command} --collector {self._url}"
