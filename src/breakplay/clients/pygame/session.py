"""Runs the script, and between its frames reports the last step and waits for the next."""

from __future__ import annotations

import base64
import os
import sys
import threading
import traceback
from collections import deque
from os import _exit
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import pygame
from breakplay.clients.pygame import values
from breakplay.clients.pygame.chance import Chance
from breakplay.clients.pygame.clock import Clocks
from breakplay.clients.pygame.controls import Controls, code_of
from breakplay.clients.pygame.copies import Copies
from breakplay.clients.pygame.disk import Disk
from breakplay.clients.pygame.frames import Frames
from breakplay.clients.pygame.hooks import before, replace
from breakplay.clients.pygame.link import Link
from breakplay.clients.pygame.paths import parsed
from breakplay.clients.pygame.sound import Mixer
from breakplay.errors import did_you_mean

PROTOCOL = 1
_LOOK_PIXELS, _MOST_PIXELS = 100, 1280
_NEED_A_SCREEN = pygame.SCALED | pygame.FULLSCREEN


class Session:
    def __init__(self, options: dict[str, Any]) -> None:
        self._options, self._script = options, Path(options["script"])
        self._link, self._scopes = Link(), values.Scopes(self._script)
        self._copies = Copies() if options["forks"] else None
        self._paths = {name: parsed(text) for name, text in options["values"].items()}
        self._done = {"done": parsed(options["done"])} if options["done"] else {}
        self._seed: int | None = None
        self._id = 0
        self._batch = deque[Any]()
        self._has_begun, self._frames_left = False, 1
        """Whether the run's first state has been sent; the frames until it is our turn."""
        pygame.display.init()
        self._keys = [self._held(name) for name in options["keys"]]
        self._actions = [self._held(name) for name in options["actions"]]
        self._opening = deque((self._held(name), frames) for name, frames in options["opening"])
        pygame.display.quit()

    def run(self) -> NoReturn:
        self._take_over()
        self._send(self._hello())
        main = sys.modules["__main__"] = ModuleType("__main__")
        main.__file__, sys.argv = str(self._script), [str(self._script), *self._options["args"]]
        sys.path.insert(0, str(self._script.parent))
        try:
            # This is the user's game, which is what they asked to have run.
            exec(compile(self._script.read_bytes(), self._script, "exec"), vars(main))
            said = None
        except SystemExit as quitting:
            self._scopes.look(reversed([f for f, _ in traceback.walk_tb(quitting.__traceback__)]))
            said = quitting.code
        except BaseException as error:
            self._crash(error)
        if not self._has_begun:
            why = f" ({said!s:.200})" if said else ""
            self._refuse(f"{self._script.name} ended{why} before the run had begun.")
        self._report(is_over=True)
        self._serve()
        self._refuse("a step was asked for after the game had ended.")

    def _take_over(self) -> None:
        self._frames = frames = Frames(self._on_frame)
        self._disk = Disk(Path(os.environ["BREAKPLAY_DATA"]), self._need_seed)
        clocks, mixer = Clocks(frames, self._need_seed), Mixer(frames)
        self._controls = Controls(frames, lambda: clocks.due() + mixer.due())
        self._chance = Chance(self._need_seed)
        before(frames.show, pygame.display, "flip", "update")
        set_mode, start = pygame.display.set_mode, threading.Thread.start

        def in_a_window(
            size: Any = (0, 0), flags: int = 0, depth: int = 0, *_: Any, **__: Any
        ) -> Any:
            return set_mode(size, flags & ~_NEED_A_SCREEN, depth)

        def start_in_a_run(thread: threading.Thread) -> None:
            self._need_seed()  # A copy of the process would not have it.
            start(thread)

        replace(pygame.display, set_mode=in_a_window, toggle_fullscreen=lambda: 1)
        replace(threading.Thread, start=start_in_a_run)
        replace(pygame, quit=pygame.display.quit)  # The rest would wait for SDL's threads.
        replace(os, _exit=sys.exit)

    def _held(self, name: str) -> frozenset[int]:
        try:
            return frozenset(map(code_of, [] if name == "none" else name.split("+")))
        except ValueError:
            self._refuse(f'pygame has no key "{name:.60}". Keys are named as in "left" or "a".')

    def _hello(self) -> dict[str, Any]:
        options = self._options
        span = [0, 1] if options["mouse"] == "point" else [-_LOOK_PIXELS, _LOOK_PIXELS]
        parts = {"actions": options["actions"], "buttons": options["keys"]}
        parts["axes"] = options["mouse"] and {"mouse_x": span, "mouse_y": span}
        return {"protocol": PROTOCOL, "can": ["frame"], **{k: v for k, v in parts.items() if v}}

    def _need_seed(self) -> int:
        """Up to the first call, all runs are alike. From it on, each has a copy of the process."""
        if self._seed is None:
            self._seed = 0
            sys.stdout.flush()
            if self._copies:
                self._link.unread = self._copies.fork(self._link.unread)
            request = self._request()
            self._link.drop()
            self._id, self._seed = request["id"], request["seed"]
            self._chance.seed(request["seed"])
            self._disk.empty()
        return self._seed or 0

    def _on_frame(self) -> None:
        self._controls.next_frame()
        self._frames_left -= 1
        if self._frames_left > 0:
            return
        if self._opening:
            held, self._frames_left = self._opening.popleft()
            self._controls.hold(held)
            return
        self._scopes.look(values.stack())
        self._need_seed()
        self._report(is_over=False)
        self._serve()
        self._play(self._batch.popleft())
        self._frames_left = self._options["frames"]

    def _serve(self) -> None:
        """Until there is a step to play."""
        while not self._batch:
            request = self._request()
            if request["do"] == "reset":
                if not self._copies:
                    self._refuse("this process can play only one run.")
                self._copies.hand_on(self._link.unread)
            self._link.drop()
            self._id = request["id"]
            if request["do"] == "step":
                self._batch += request["actions"]
            elif request["do"] == "frame":
                self._send({"id": self._id, **_picture()})
            else:
                survey = {"values": values.found(self._scopes), "frame": self._frames.length}
                self._send({"id": self._id, "survey": survey})

    def _play(self, action: Any) -> None:
        if type(action) is not dict:
            action = {"actions" if self._actions else "buttons" if self._keys else "axes": action}
        held = self._actions[action["actions"]] if self._actions else frozenset()
        for key, is_down in zip(self._keys, action.get("buttons", ()), strict=True):
            held = held | key if is_down else held
        if self._options["mouse"] == "point":
            self._controls.point(*action["axes"])
        elif self._options["mouse"]:
            self._controls.move(*map(round, action["axes"]))
        self._controls.hold(held)

    def _report(self, is_over: bool) -> None:
        state = values.read(self._paths, self._scopes)
        if not self._has_begun:
            self._check_paths(state)
        is_over = is_over or bool(self._done and values.read(self._done, self._scopes).get("done"))
        self._has_begun = True
        self._send({"id": self._id, "state": state, "done": is_over})
        if is_over:
            self._batch.clear()

    def _check_paths(self, state: dict[str, Any]) -> None:
        for name in self._options["required"]:
            if name not in state:
                text, known = self._options["values"][name], values.found(self._scopes)
                self._refuse(
                    f'[game.options.pygame], {name} = "{text}": the game has no such value at the '
                    f"start of a run.{did_you_mean(text, known)} If it comes after a title screen, "
                    f'get past that with start = ["return"], or add sometimes = ["{name}"] '
                    "to [game]."
                )

    def _crash(self, error: BaseException) -> NoReturn:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if self._scopes.is_own(frame.filename)]
        where = f"{Path(own[-1].filename).name}:{own[-1].lineno}" if own else ""
        said = traceback.format_exception_only(error)
        if self._seed is None:  # Every run would.
            self._refuse(
                f"{self._script.name} does not start{where and f' ({where})'}: {''.join(said)}"
            )
        sys.stdout.flush()
        whole = "".join(
            ("Traceback (most recent call last):\n", *traceback.format_list(own), *said)
        )
        fields = {"message": str(error)[:1000], "where": where, "traceback": whole}
        self._send({"crash": type(error).__name__, **fields})
        _exit(0)

    def _refuse(self, problem: str) -> NoReturn:
        sys.stdout.flush()
        self._send({"error": problem.strip()})
        _exit(0)

    def _send(self, message: dict[str, Any]) -> None:
        try:
            self._link.send(message)
        except OSError:
            _exit(0)

    def _request(self) -> dict[str, Any]:
        try:
            return self._link.peek()
        except OSError:
            _exit(0)


def _picture() -> dict[str, Any]:
    surface = pygame.display.get_surface() or pygame.Surface((1, 1))
    if (scale := _MOST_PIXELS / max(surface.get_size())) < 1:
        surface = pygame.transform.scale(surface, [max(1, n * scale) for n in surface.get_size()])
    pixels = base64.b64encode(pygame.image.tobytes(surface, "RGB")).decode()
    return {"width": surface.get_width(), "height": surface.get_height(), "rgb": pixels}
