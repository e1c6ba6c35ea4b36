"""Who sits in the arena: people by the keys of their pages, and a colour for each player."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from breakplay.bundled.tanks.battle import Battle
from breakplay.bundled.tanks.rules import MAX_PLAYERS, RATE
from breakplay.bundled.tanks.tank import Command

HELD = 10 * RATE
"""A seat and its tank wait this long for a page that has gone."""


@dataclass(eq=False)
class Seat:
    name: str
    key: str
    command: Command = Command()  # noqa: RUF009
    tapped: int = 0
    """Keys pressed since the last tick: a quick click must not fall between two."""
    held_until: int | None = None
    """Set while no page is connected."""


class Seats:
    def __init__(self) -> None:
        self.people: dict[str, Seat] = {}
        self.colours: dict[str, int] = {}
        """They are the server's, so that every page has the same."""

    def of(self, key: str) -> Seat | None:
        return next((seat for seat in self.people.values() if seat.key == key), None)

    @property
    def away(self) -> set[str]:
        return {name for name, seat in self.people.items() if seat.held_until is not None}

    def hold(self, seat: Seat, until: int) -> None:
        seat.held_until, seat.command, seat.tapped = until, Command(), 0

    def release(self, now: int, battle: Battle | None) -> None:
        """A destroyed tank sits out its wait first, or leaving would be a way round it."""
        for name, seat in list(self.people.items()):
            tank = battle.tanks.get(name) if battle else None
            is_over = seat.held_until is not None and now >= seat.held_until
            if is_over and not (tank and tank.respawn > 1):
                del self.people[name]

    def share_colours(self, playing: Collection[str]) -> None:
        self.colours = {name: self.colours[name] for name in playing if name in self.colours}
        free = (colour for colour in range(MAX_PLAYERS) if colour not in self.colours.values())
        for name in playing:
            if name not in self.colours:
                self.colours[name] = next(free)
