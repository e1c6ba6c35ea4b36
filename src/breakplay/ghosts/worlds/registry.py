"""Which rules play which game's matches."""

from __future__ import annotations

import pkgutil

from breakplay.errors import BreakplayError
from breakplay.ghosts.matches.model import Match
from breakplay.ghosts.worlds.protocol import Rules, WorldOptions

WORLDS = {
    "tanks": "breakplay.bundled.tanks.ghosts.rules:TankRules",
    "duel": "breakplay.ghosts.worlds.duel:DuelRules",
}
"""By `Match.game`. Each is imported only when a match needs it."""
OWN = "own"
"""In place of those, for a user's own world."""


def open_rules(match: Match, options: WorldOptions) -> Rules:
    """Those named, or the game's own, or the duel model for a game that has none."""
    if options.name not in ("", "duel", OWN, match.game):
        raise BreakplayError(f"{match.name} is not a recording of {options.name}.")
    own = "breakplay.ghosts.worlds.own:OwnRules" if options.name == OWN else None
    make = pkgutil.resolve_name(own or WORLDS.get(options.name or match.game, WORLDS["duel"]))
    rules: Rules = make(match, options)
    return rules
