"""The player's keys and mouse, both as events and as the state that a game polls."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import pygame
from breakplay.clients.pygame.frames import Frames
from breakplay.clients.pygame.hooks import before, replace
from pygame.event import Event

MOUSE_BUTTONS = {"mouse:left": 1, "mouse:middle": 2, "mouse:right": 3}
_SCANCODES = 512
_MODIFIERS = {
    getattr(pygame, f"K_{side}{key}"): getattr(pygame, f"KMOD_{side}{key}")
    for side in "LR"
    for key in ("SHIFT", "CTRL", "ALT")
}


def code_of(name: str) -> int:
    """A key's code, or minus a mouse button's. Raises `ValueError`."""
    if name in MOUSE_BUTTONS:
        return -MOUSE_BUTTONS[name]
    constants = (getattr(pygame, f"K_{spelt}", 0) for spelt in (name.lower(), name.upper()))
    return next(filter(None, constants), 0) or pygame.key.key_code(name)


@cache
def _scancode(key: int) -> int:
    numbers: Any = range(_SCANCODES)
    return int(pygame.key.ScancodeWrapper(numbers)[key])


@cache
def _pressed(codes: frozenset[int]) -> Any:
    down = {_scancode(code) for code in codes if code > 0}
    return pygame.key.ScancodeWrapper([index in down for index in range(_SCANCODES)])


class Controls:
    """`due` gives the other events that are to come by now."""

    def __init__(self, frames: Frames, due: Callable[[], Iterable[Event]]) -> None:
        self._frames, self._due = frames, due
        self._held = self._before = frozenset[int]()
        self._coming: list[Event] = []
        self._pointer = self._moved = (0, 0)
        self._repeat, self._repeating = (0, 0), (0, 0.0)
        """The delay and the interval; the key that repeats, and when it next does."""
        self._post, self._poll = pygame.event.post, pygame.event.poll
        before(self._pump, pygame.event, "get", "pump", "peek", "clear")
        replace(pygame.event, poll=self._polled, wait=self._waited)
        replace(pygame.display, get_active=lambda: True)
        for device in (pygame.key, pygame.mouse):
            replace(device, get_focused=lambda: True)
        replace(
            pygame.key,
            get_pressed=lambda: _pressed(self._held),
            get_just_pressed=lambda: _pressed(self._held - self._before),
            get_just_released=lambda: _pressed(self._before - self._held),
            get_mods=self._modifiers,
            get_repeat=lambda: self._repeat,
            set_repeat=self._set_repeat,
        )
        replace(
            pygame.mouse,
            get_pressed=lambda num_buttons=3, desktop=False: _buttons(self._held, num_buttons),
            get_just_pressed=lambda: _buttons(self._held - self._before, 5),
            get_just_released=lambda: _buttons(self._before - self._held, 5),
            get_pos=lambda desktop=False: self._pointer,
            get_rel=self._relative,
            set_pos=self._set_pointer,
        )
        for device in (pygame.key, pygame.mouse):
            before(frames.read_input, device, "get_pressed", "get_just_pressed")

    def next_frame(self) -> None:
        self._before = self._held

    def hold(self, codes: frozenset[int]) -> None:
        for code in (*sorted(self._held - codes), *sorted(codes - self._held)):
            self._held ^= {code}
            self._press(code, code in codes)

    def point(self, x: float, y: float) -> None:
        """In shares of the window."""
        width, height = _window()
        self.move(
            round(x * (width - 1)) - self._pointer[0], round(y * (height - 1)) - self._pointer[1]
        )

    def move(self, right: int, down: int) -> None:
        if right or down:
            self._set_pointer(self._pointer[0] + right, self._pointer[1] + down)
            self._moved = self._moved[0] + right, self._moved[1] + down
            fields = {"pos": self._pointer, "rel": (right, down), "buttons": _buttons(self._held)}
            self._coming.append(Event(pygame.MOUSEMOTION, fields, touch=False))

    def _press(self, code: int, is_down: bool) -> None:
        if code < 0:
            kind = pygame.MOUSEBUTTONDOWN if is_down else pygame.MOUSEBUTTONUP
            self._coming.append(Event(kind, pos=self._pointer, button=-code, touch=False))
            return
        text, modifiers = chr(code) if code < 127 else "", self._modifiers()
        text = text.upper() if modifiers & pygame.KMOD_SHIFT else text
        fields = {"key": code, "mod": modifiers, "unicode": text}
        fields["scancode"] = _scancode(code) if pygame.display.get_init() else 0
        self._coming.append(Event(pygame.KEYDOWN if is_down else pygame.KEYUP, fields))
        if is_down:
            self._coming += [Event(pygame.TEXTINPUT, text=text)] * (text >= " ")
            self._repeating = code, self._frames.now + self._repeat[0] / 1000

    def _pump(self) -> None:
        self._frames.pump()
        self._deliver()

    def _deliver(self) -> None:
        code, at = self._repeating
        if self._repeat[0] and code in self._held and at <= self._frames.now:
            self._press(code, True)
            self._repeating = code, self._frames.now + self._repeat[1] / 1000
        events, self._coming = [*self._coming, *self._due()], []
        for event in events:
            self._post(event)

    def _polled(self) -> Event:
        self._deliver()
        if (event := self._poll()).type == pygame.NOEVENT:
            self._frames.pump()
        self._frames.read_input()
        return event

    def _waited(self, timeout: int = 0) -> Event:
        began = self._frames.now
        while (event := self._polled()).type == pygame.NOEVENT:
            if timeout and self._frames.now - began >= timeout / 1000:
                break
            self._frames.end()
        return event

    def _modifiers(self) -> int:
        return sum(_MODIFIERS.get(code, 0) for code in self._held)

    def _set_repeat(self, delay: int = 0, interval: int = 0) -> None:
        self._repeat = delay, interval or delay

    def _relative(self) -> tuple[int, int]:
        moved, self._moved = self._moved, (0, 0)
        return moved

    def _set_pointer(self, *place: Any) -> None:
        (x, y), (width, height) = place if len(place) == 2 else place[0], _window()
        self._pointer = min(max(int(x), 0), width - 1), min(max(int(y), 0), height - 1)


def _buttons(codes: frozenset[int], count: int = 3) -> tuple[bool, ...]:
    return tuple(-button in codes for button in range(1, count + 1))


def _window() -> tuple[int, int]:
    surface = pygame.display.get_surface()
    return surface.get_size() if surface else (1, 1)
