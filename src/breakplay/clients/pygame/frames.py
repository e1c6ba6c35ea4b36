"""Where one frame of a script's own loop ends, and what time it is."""

from __future__ import annotations

from collections.abc import Callable

_UNPACED = 1 / 60  # The length of a frame in which the game does not wait.
_IDLE_PUMPS, _IDLE_READS = 20, 10_000


class Frames:
    """A frame ends as the game shows it. In a loop that shows nothing, it ends as the game waits
    for the second time; and in one that only asks for events, after a few times of asking."""

    def __init__(self, on_end: Callable[[], None]) -> None:
        self._on_end = on_end
        self.now = 0.0
        """In seconds."""
        self.length = _UNPACED
        """Of the latest frame, as the game meant it."""
        self._began, self._meant = 0.0, 0.0
        self._has_read, self._has_waited, self._read_since_waiting = False, False, False
        self._pumps = self._clock_reads = 0

    def show(self) -> None:
        if self._has_read or self._has_waited or self._idles():
            self.end()

    def wait(self, seconds: float, period: float = 0.0) -> None:
        """`period` is that of a clock which paces the loop."""
        if self._has_waited and self._read_since_waiting:
            self.end()
        self.now += seconds
        self._meant = period or self._meant
        self._has_waited, self._read_since_waiting = True, False

    def read_input(self) -> None:
        self._has_read = self._read_since_waiting = True

    def pump(self) -> None:
        if self._idles():
            self.end()
        self.read_input()

    def read_clock(self) -> float:
        """A loop that watches the clock would never end, so the clock creeps if it is watched."""
        self._clock_reads += 1
        if self._clock_reads > _IDLE_READS and not self._clock_reads % 10:
            self.now += 0.001
        return self.now

    def end(self) -> None:
        if not self._has_waited:
            self.now = max(self.now, self._began + _UNPACED)
        self.length = self._meant or self.now - self._began or self.length
        self._began, self._meant = self.now, 0.0
        self._has_read = self._has_waited = False
        self._pumps = self._clock_reads = 0
        self._on_end()

    def _idles(self) -> bool:
        self._pumps += 1
        return self._pumps > _IDLE_PUMPS
