"""What a first spec says of a browser game, whose keys and values are the spec's to name."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from breakplay.play.player import Player

NO_VALUES = (
    "No values were found among the page's global variables. Name some under "
    "[game.options.values]; docs/browser.md shows how to reach those in modules and closures."
)
_OFFERS = {
    "actions": '{ left = "ArrowLeft", leap = "ArrowRight+Space", buy = "click #buy" }'
    "  # In place of keys.",
    "ready": '"game.loaded"  # JavaScript: a run waits until this holds.',
    "start": '["Enter"]  # Pressed before each run, as to leave a title screen.',
    "done": '"lives === 0"  # JavaScript: the game is over.',
    "restart": '"newGame()"  # JavaScript that spares each run a load of the page.',
    "frames": "4  # In one step, at 60 a second.",
}


def options_in_use(player: Player) -> dict[str, Any]:
    """The spec's options, with the keys and values that the adapter chose for want of any."""
    given, game = player.spec.game.options, player.game
    keys = {} if "actions" in given else {"keys": game.action_names}
    return {**keys, **given, "values": game.values}


def option_lines(options: Mapping[str, Any], toml: Callable[[Any], str]) -> Iterator[str]:
    yield ""
    yield "[game.options]"
    yield from (f"{name} = {toml(value)}" for name, value in options.items() if name != "values")
    yield from (f"# {name} = {offer}" for name, offer in _OFFERS.items() if name not in options)
    yield ""
    yield "[game.options.values]  # JavaScript, read after each step. Keep those that matter."
    yield from (f"{name} = {toml(text)}" for name, text in options["values"].items())
    if not options["values"]:
        yield '# x = "player.x"'
