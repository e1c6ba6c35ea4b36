"""For a first spec: the level, the way past a menu, the inputs of play, and the player's values."""

from __future__ import annotations

import re
from typing import Any

from breakplay.spec import syntax

_STEPS_PER_SECOND, _MOST_VALUES = 15, 24
_NO_PART_OF_PLAY = re.compile(
    r"(?i)pause|fullscreen|quit|exit|menu|screenshot|debug|reset|restart|retry|start_game|split"
    r"|_p[2-9]$"
)
_NO_PLAYER = (
    "No node looks like a player. Name its place in [game.options.godot] values, and if the game "
    "has a menu, the level in scene. See docs/godot.md."
)


def chosen_options(
    survey: dict[str, Any], given: dict[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    """[game.options.godot], with what `given` leaves open; and any warnings.

    If it adds a scene or a start, it has no values yet: they come of a survey after those.
    """
    if (levels := survey["levels"]) and "scene" not in given:
        others = f" So have {', '.join(levels[1:]):.300}." * (len(levels) > 1)
        warning = f"The main scene has no player. The spec names {levels[0]}, which has.{others}"
        return {**given, "scene": levels[0]}, [warning]
    if survey["menu"] and "start" not in given:
        return {**given, "start": survey["menu"][:1]}, []
    buttons = [name for name in survey["buttons"] if not _NO_PART_OF_PLAY.search(name)]
    buttons = [name for name in buttons if not (name.endswith("_p1") and name[:-3] in buttons)]
    left_out = ", ".join(name for name in survey["buttons"] if name not in buttons)
    has_inputs = not buttons or given.keys() & {"buttons", "actions", "axes"}
    values = [(name, source) for name, source in survey["sources"].items() if syntax.is_free(name)]
    chosen = {
        **({} if has_inputs else {"buttons": buttons}),
        "frames": max(1, round(survey["ticks"] / _STEPS_PER_SECOND)),
        **given,
        "values": dict(values[:_MOST_VALUES]),
    }
    warnings = [f"The spec leaves out the input actions {left_out}."] * bool(
        left_out and not has_inputs
    )
    return chosen, warnings + [_NO_PLAYER] * (not survey["has_player"])
