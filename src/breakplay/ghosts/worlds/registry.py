"""Which world plays which game's matches."""

from __future__ import annotations

import pkgutil

from breakplay.ghosts.matches.model import Match
from breakplay.ghosts.worlds.duel import DuelWorld
from breakplay.ghosts.worlds.protocol import World, WorldOptions

WORLDS = {
    "tanks": "breakplay.bundled.tanks.world:TankWorld",
}
"""By `Match.game`. A world is imported only when a match needs it."""


def open_world(match: Match, options: WorldOptions) -> World:
    """The game's own world, or the duel model for a game that has none."""
    make = pkgutil.resolve_name(WORLDS[match.game]) if match.game in WORLDS else DuelWorld
    return make(match, options)
