"""What a match is played under, and how a recording stores that."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from breakplay.bundled.tanks import rules
from breakplay.bundled.tanks.grid import Map, parse_map
from breakplay.errors import BreakplayError

GAME = "tanks"
KILLS = 20
MAX_KILLS = 10_000
MAX_SECONDS = 25 * 60
_VERSION = 1
"""Of the rules. A change to how anything moves, hits or spawns needs a new one."""


@dataclass(frozen=True)
class BattleSettings:
    level: Map
    kills: int = KILLS
    """The first player with this many wins."""
    seconds: float = MAX_SECONDS

    def __post_init__(self) -> None:
        if type(self.kills) is not int or not 1 <= self.kills <= MAX_KILLS:
            raise BreakplayError(
                f"kills must be a whole number from 1 to {MAX_KILLS:,}, not {self.kills!r:.40}."
            )
        if type(self.seconds) not in (int, float) or not 1 <= self.seconds <= MAX_SECONDS:
            raise BreakplayError(
                f"A match lasts from 1 second to 25 minutes, not {self.seconds!r:.40} seconds."
            )

    def settings(self) -> dict[str, Any]:
        """For `Match.settings`. The speeds and sizes are for readers that lack these rules."""
        return {
            "rules": _VERSION,
            "map_name": self.level.name,
            "map": self.level.text,
            "kills": self.kills,
            "seconds": float(self.seconds),
            "radius": rules.RADIUS,
            "hit_radius": rules.HIT_RADIUS,
            "speed": rules.FORWARD * rules.RATE,
            "shell_speed": rules.SHELL_SPEED * rules.RATE,
            "reload": rules.RELOAD / rules.RATE,
            "respawn": rules.RESPAWN / rules.RATE,
        }

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> BattleSettings:
        """The setup of a recorded match."""
        if settings.get("rules") != _VERSION:
            raise BreakplayError(
                f"The match was played under version {settings.get('rules')!r:.40} of the tank "
                f"rules, and this breakplay knows version {_VERSION}."
            )
        if not isinstance(settings.get("map"), str):
            raise BreakplayError("The match's settings hold no map.")
        level = parse_map(settings["map"], str(settings.get("map_name", "map")))
        return cls(level, settings.get("kills", KILLS), settings.get("seconds", MAX_SECONDS))
