"""Sounds are loaded as usual and play silently, on the virtual clock.

The real mixer has a thread, which a copy of the process lacks. So nothing here may wait for that.
"""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import pygame
from breakplay.clients.pygame.frames import Frames
from breakplay.clients.pygame.hooks import replace
from pygame.event import Event

_CHANNELS, _USUAL_SECONDS = 8, 60.0
_RealSound: Any = pygame.mixer.Sound
_loaded: list[Any] = []
"""Freeing a sound would wait for the mixer."""


class Track:
    """A channel, or the music."""

    def __init__(self, frames: Frames, length: Callable[[Any], float]) -> None:
        self._frames, self._length = frames, length
        self._sound: Any = None
        self._queued: Any = None
        self._began = self._repeats = self._longest = 0.0
        self._paused: float | None = None
        self._event, self._volume = pygame.NOEVENT, 1.0
        self.ended: list[Event] = []

    def play(self, sound: Any, loops: int = 0, maxtime: int = 0, fade_ms: int = 0) -> None:
        self._sound, self._began, self._paused = sound, self._frames.now, None
        self._repeats = math.inf if loops < 0 else loops + 1
        self._longest = maxtime / 1000 or math.inf

    def stop(self) -> None:
        if self._sound is not None:
            self.ended += [Event(self._event)] * bool(self._event)
        self._sound = None

    def fadeout(self, time: int) -> None:
        self._longest = min(self._longest, self.position + time / 1000)

    def pause(self) -> None:
        self._paused = self.position

    def unpause(self) -> None:
        self._began, self._paused = self._frames.now - self.position, None

    def queue(self, sound: Any, *_: Any, **__: Any) -> None:
        if self.get_busy():
            self._queued = sound
        else:
            self.play(sound)

    def get_busy(self) -> bool:
        if self._sound is not None:
            whole = self._repeats if self._repeats == math.inf else self._length(self._sound)
            if self.position + 1e-6 >= min(whole * self._repeats, self._longest):
                self.stop()
                if self._queued is not None:
                    self.play(self._queued)
                    self._queued = None
        return self._sound is not None

    def get_sound(self) -> Any:
        return self._sound if self.get_busy() else None

    def get_queue(self) -> Any:
        return self._queued if self.get_busy() else None

    def set_endevent(self, type: int = pygame.NOEVENT) -> None:
        self._event = type

    def get_endevent(self) -> int:
        return self._event

    def set_volume(self, value: float, *_: float) -> None:
        self._volume = value

    def get_volume(self) -> float:
        return self._volume

    def set_source_location(self, angle: float, distance: float) -> None:
        """There is nobody to hear it."""

    @property
    def position(self) -> float:
        return self._frames.now - self._began if self._paused is None else self._paused


class Mixer:
    def __init__(self, frames: Frames) -> None:
        self._frames, self._channels, self._reserved = frames, list[Track](), 0
        self._music, self._file = Track(frames, _length_of_file), None
        self._resize(_CHANNELS)
        mixer, music, sound = pygame.mixer, self._music, _sound(self)
        replace(pygame, Sound=sound, Channel=self._channel)
        replace(mixer, Sound=sound, SoundType=sound, Channel=self._channel, ChannelType=Track)
        replace(mixer, **{name: partial(self._all, name) for name in ("stop", "pause", "unpause")})
        replace(mixer, fadeout=partial(self._all, "fadeout"), quit=partial(self._all, "stop"))
        replace(mixer, find_channel=self.free_channel, get_busy=lambda: bool(self.playing()))
        replace(mixer, get_num_channels=lambda: len(self._channels), set_num_channels=self._resize)
        replace(mixer, set_reserved=self._reserve)
        shared = [name for name in vars(Track) if not name.startswith(("_", "position"))]
        replace(mixer.music, **{name: getattr(music, name) for name in shared})
        replace(mixer.music, load=self._load, play=self._play, unload=music.stop, rewind=self._play)
        replace(mixer.music, get_pos=lambda: int(music.position * 1000), set_pos=lambda _: None)

    def due(self) -> list[Event]:
        """The events of sounds that have ended since the last call."""
        events: list[Event] = []
        for track in (self._music, *self._channels):
            if track.get_endevent():
                track.get_busy()
                events, track.ended = [*events, *track.ended], []
        return events

    def playing(self, sound: Any = None) -> list[Track]:
        busy = (channel for channel in self._channels if channel.get_busy())
        return [channel for channel in busy if sound in (None, channel.get_sound())]

    def free_channel(self, force: bool = False) -> Track | None:
        shared = self._channels[self._reserved :]
        oldest = max(shared, key=lambda channel: channel.position, default=None) if force else None
        return next((channel for channel in shared if not channel.get_busy()), oldest)

    def _channel(self, id: int) -> Track:
        return self._channels[id]

    def _all(self, name: str, *given: Any) -> None:
        for channel in self._channels:
            getattr(channel, name)(*given)

    def _resize(self, count: int) -> None:
        more = (Track(self._frames, _RealSound.get_length) for _ in range(count))
        self._channels = [*self._channels, *more][:count]

    def _reserve(self, count: int) -> int:
        self._reserved = count
        return count

    def _load(self, filename: Any, namehint: str = "") -> None:
        if isinstance(filename, str | os.PathLike) and not os.path.isfile(filename):  # noqa: PTH113
            raise pygame.error(f"No such file or directory: {os.fspath(filename)!r}")
        self._file = filename

    def _play(self, loops: int = 0, start: float = 0.0, fade_ms: int = 0) -> None:
        if self._file is None:
            raise pygame.error("music not loaded")
        self._music.play(self._file, loops)


@cache
def _length_of_file(file: Any) -> float:
    try:
        _loaded.append(_RealSound(file))
    except (pygame.error, OSError, ValueError):  # Such as MIDI, which only the music can play.
        return _USUAL_SECONDS
    return float(_loaded[-1].get_length())


def _sound(mixer: Mixer) -> type:
    class Sound(_RealSound):  # type: ignore[misc]
        def __init__(self, *given: Any, **named: Any) -> None:
            super().__init__(*given, **named)
            _loaded.append(self)

        def play(self, loops: int = 0, maxtime: int = 0, fade_ms: int = 0) -> Track | None:
            if channel := mixer.free_channel():
                channel.play(self, loops, maxtime)
            return channel

        def stop(self) -> None:
            for channel in mixer.playing(self):
                channel.stop()

        def fadeout(self, time: int) -> None:
            for channel in mixer.playing(self):
                channel.fadeout(time)

        def get_num_channels(self) -> int:
            return len(mixer.playing(self))

    return Sound
