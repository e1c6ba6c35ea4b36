"""For a first spec: the way past a title screen, the player's place, and the values that change."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from itertools import product
from typing import Any

from breakplay.adapters.pygame.game import PygameGame
from breakplay.adapters.pygame.naming import named
from breakplay.adapters.pygame.options import opening
from breakplay.adapters.pygame.source import inputs_of
from breakplay.errors import EngineFault

_Start = list[str | int]
_Values = dict[str, Any]

_STEPS_PER_SECOND, _TRIAL_FRAMES, _LONG_FRAMES, _MOST_VALUES = 15, 20, 300, 20
_CONFIRMING = ("return", "space", "mouse:left")
_MOVING = ("left", "right", "up", "down", "a", "d", "w", "s")
_AXIS = re.compile(r"(?<![a-z])(?:pos)?x(?=(?:_?pos)?(?:'\])?$)|(?<=[a-z])X$|(?<=\[)0(?=\]$)")
_NO_PLACE = re.compile(r"(?i)vel|speed|acc|dir|delta|mouse|cam|scroll|offset|old|prev|last")
_NO_STATE = re.compile(r"(?i)^_?[ijkn]$|\bdt\b|ticks|anim|frame|image|event|colou?r|keys|dirty")
_COUNT = re.compile(r"(?<![A-Za-z])(score|life|lives|health|hp)('\])?$|^SCORE$")
_NO_PLAYER = (
    "No value was seen to move with the keys. If the game has a menu, say in start which keys "
    "get past it, and name the player's place in values. See docs/pygame.md."
)


def chosen_options(game: PygameGame, given: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """[game.options.pygame], with what `given` leaves open; and any warnings."""
    if "values" in given:
        return given, []
    start, place = _way_in(game)
    first = _values_after(game, start)
    changing = dict.fromkeys(
        path
        for key in ("none", *(game.keys or ())[:12])
        for frames in (_TRIAL_FRAMES, *[_LONG_FRAMES] * (key == "none"))
        for path, value in _values_after(game, start, key, frames).items()
        if first.get(path, value) != value and not _NO_STATE.search(path)
    )
    # Scores and lives may not change in so short a time.
    counts = (path for path in first if _COUNT.search(path))
    others = [path for path in dict.fromkeys((*counts, *changing)) if path not in place.values()]
    inputs, rate = inputs_of(game.script), (game.steps_per_second or 60) * game.options.frames
    chosen = {
        **({"keys": game.keys} if game.keys else {}),
        **({"mouse": "point"} if inputs.uses_mouse else {}),
        "frames": max(1, round(rate / _STEPS_PER_SECOND)),
        **({"start": start} if start else {}),
        **given,
        "values": place | named(others[:_MOST_VALUES], place),
    }
    left_out = f"The spec leaves out the keys {', '.join(inputs.left_out)}."
    warnings = [left_out] * bool(inputs.left_out and "keys" not in given)
    return chosen, warnings + [_NO_PLAYER] * (not place and not inputs.uses_mouse)


def _way_in(game: PygameGame) -> tuple[_Start, dict[str, str]]:
    """What to press before a run, and the paths of x and y."""
    keys = [key for key in game.keys or () if key in _MOVING][:4] or (game.keys or [])[:4]
    for start in _starts(game):
        first, idle = (_values_after(game, start, "none", n) for n in (0, _TRIAL_FRAMES))
        held = [_values_after(game, start, key, _TRIAL_FRAMES) for key in keys]
        moved = {path for after in held for path in first if after.get(path) != idle.get(path)}
        places = [
            {"x": path, "y": other}
            for path, value in first.items()
            if (other := _AXIS.sub(_next_axis, path)) != path
            and {type(value), type(first.get(other))} <= {int, float}
            and {path, other} & moved
            and not _NO_PLACE.search(path)
        ]
        if places:
            return start, min(places, key=lambda p: ("player" not in p["x"].lower(), len(p["x"])))
    return [], {}


def _next_axis(found: re.Match[str]) -> str:
    return found[0].translate(str.maketrans("xX0", "yY1"))


def _starts(game: PygameGame) -> Iterator[_Start]:
    yield []
    if not game.options.start:
        keys = [key for key in _CONFIRMING if key in (game.keys or ())] or (game.keys or [])[:1]
        for presses in (1, 2, 3):
            for pause, key in product(([], [60]), keys):
                yield [key, *pause] * presses
        yield [_LONG_FRAMES]


def _values_after(game: PygameGame, start: _Start, key: str = "none", frames: int = 0) -> _Values:
    """As the last frame before the game's end left them. Nothing, if it crashed."""
    holds = (*opening(start), (key, frames))
    actions = [game.holding(k) for k, n in holds for _ in range(-(-n // game.options.frames))]
    with contextlib.suppress(EngineFault):
        game.reset(0)
        game.expect(actions)
        for action in actions:
            game.beat()
            if game.step(action)[2]:
                break
        values: _Values = game.survey()["values"]
        return values
    return {}
