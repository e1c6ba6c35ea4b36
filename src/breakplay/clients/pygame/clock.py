"""Time passes only as the game waits, and waiting takes none of ours."""

from __future__ import annotations

import asyncio
import datetime
import selectors
import threading
import time
from collections.abc import Callable
from typing import Any

import pygame
from breakplay.clients.pygame.frames import Frames
from breakplay.clients.pygame.hooks import replace

_EPOCH, _DATES = 1_735_689_600, 1_000_003


class Clocks:
    """Replaces every way to read the time or to wait. `seed` gives the run's."""

    def __init__(self, frames: Frames, seed: Callable[[], int]) -> None:
        self._frames, self._seed, self._real_sleep = frames, seed, time.sleep
        self._timers: dict[int, tuple[float, float, int, pygame.event.Event]] = {}
        """By the event's type: when it is due, the period, how often it is to come, and itself."""
        read = frames.read_clock
        for names, seconds in (("monotonic", "perf_counter"), read), (("time",), self._date):
            replace(time, **dict.fromkeys(names, seconds))
            replace(time, **{f"{name}_ns": _nanoseconds(seconds) for name in names})
        replace(time, sleep=self._sleep)
        replace(datetime, datetime=_datetime(self._date))
        replace(pygame, Clock=(clock := _clock(frames)))
        replace(pygame.time, Clock=clock, wait=self._wait, delay=self._wait)
        replace(pygame.time, get_ticks=lambda: _milliseconds(read()), set_timer=self._set_timer)
        for module in (asyncio, asyncio.events):
            replace(module, new_event_loop=self._event_loop)
        replace(asyncio, get_event_loop=_lazy_loop(self._event_loop))

    def due(self) -> list[pygame.event.Event]:
        """The events of timers since the last call."""
        events = []
        while self._timers:
            at, period, left, event = min(self._timers.values(), key=lambda timer: timer[0])
            if at > self._frames.now + 1e-9:
                break
            events.append(event)
            self._timers[event.type] = at + period, period, left - 1, event
            if left == 1:
                del self._timers[event.type]
        return events

    def _date(self) -> float:
        """Games seed their own generators from it, so each seed has its own."""
        return _EPOCH + self._seed() % _DATES + self._frames.read_clock()

    def _sleep(self, seconds: float) -> None:
        if threading.current_thread() is threading.main_thread() and seconds >= 0:
            self._frames.wait(seconds)
        else:
            self._real_sleep(seconds)

    def _wait(self, milliseconds: int) -> int:
        self._sleep(max(milliseconds, 0) / 1000)
        return max(milliseconds, 0)

    def _set_timer(self, event: Any, millis: int, loops: int = 0) -> None:
        event = pygame.event.Event(event) if isinstance(event, int) else event
        self._timers.pop(event.type, None)
        if millis > 0:
            self._timers[event.type] = self._frames.now + millis / 1000, millis / 1000, loops, event

    def _event_loop(self) -> asyncio.AbstractEventLoop:
        self._seed()  # A loop that is running cannot be copied.
        sleep = self._sleep

        class Selector(selectors.SelectSelector):
            def select(self, timeout: float | None = None) -> Any:
                if timeout:
                    sleep(timeout)
                return super().select(timeout and 0)

        return asyncio.SelectorEventLoop(Selector())


def _milliseconds(seconds: float) -> int:
    return int(seconds * 1000 + 1e-6)


def _nanoseconds(seconds: Callable[[], float]) -> Callable[[], int]:
    return lambda: int(seconds() * 1e9)


def _lazy_loop(new: Callable[[], asyncio.AbstractEventLoop]) -> Callable[[], Any]:
    real, made = asyncio.get_event_loop, list[asyncio.AbstractEventLoop]()

    def get_event_loop() -> asyncio.AbstractEventLoop:
        if not made and not asyncio._get_running_loop():
            made.append(new())
            asyncio.set_event_loop(made[0])
        return real()

    return get_event_loop


def _datetime(date: Callable[[], float]) -> type:
    class Virtual(datetime.datetime):
        @classmethod
        def now(cls, tz: Any = None) -> Any:
            return cls.fromtimestamp(date(), tz)

        @classmethod
        def utcnow(cls) -> Any:
            return cls.now(datetime.UTC).replace(tzinfo=None)

    Virtual.__name__ = Virtual.__qualname__ = "datetime"  # As a saved game names it.
    Virtual.__module__ = "datetime"
    return Virtual


def _clock(frames: Frames) -> type:
    class Clock:
        def __init__(self) -> None:
            self._last, self._took, self._seconds = frames.now, 0, 0.0

        def tick(self, framerate: float = 0) -> int:
            if framerate > 0:
                frames.wait(max(self._last + 1 / framerate - frames.now, 0), 1 / framerate)
            self._took = _milliseconds(frames.now) - _milliseconds(self._last)
            self._seconds, self._last = frames.now - self._last, frames.now
            return self._took

        tick_busy_loop = tick

        def get_time(self) -> int:
            return self._took

        def get_rawtime(self) -> int:
            return min(self._took, 1)

        def get_fps(self) -> float:
            return round(1 / self._seconds, 6) if self._seconds else 0.0

    return Clock
