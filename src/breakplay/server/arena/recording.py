"""The recorder, as a listener to a battle."""

from __future__ import annotations

import re
from pathlib import Path

from breakplay.bundled.tanks.battle import Battle
from breakplay.bundled.tanks.events import BattleEvent, Kind
from breakplay.bundled.tanks.rules import RATE
from breakplay.bundled.tanks.settings import GAME
from breakplay.errors import explaining
from breakplay.ghosts.matches.recorder import Recorder

_HOST = "arena"


def record(battle: Battle, folder: Path) -> Recorder:
    """Call this before anyone joins, and close the recorder at the end."""
    recorder = Recorder(
        folder,
        host=_HOST,
        seed=battle.seed,
        rate=RATE,
        game=GAME,
        settings=battle.setup.settings(),
        walls=battle.setup.level.walls,
    )

    # The turret's events show in the frames, and a Score entry also tells who was destroyed.
    def listen(event: BattleEvent) -> None:
        match event.kind:
            case Kind.TICK:
                for tank in battle.tanks.values():
                    recorder.frame(tank.name, tank.x, tank.y, tank.rotation, tank.turret, tank.keys)
                recorder.tick()
            case Kind.SHOT:
                recorder.shot(event.player, event.shell, event.x, event.y)
            case Kind.IMPACT:
                recorder.impact(event.shell, event.x, event.y)
            case Kind.SCORE:
                recorder.score(event.player, event.other)
            case Kind.SPAWN:
                recorder.spawn(event.player)
            case Kind.JOIN:
                recorder.join(event.player, bot=event.player in battle.drivers)
            case Kind.LEAVE:
                recorder.leave(event.player)
            case Kind.CHAT:
                recorder.chat(event.player, event.text)
            case Kind.WON:
                recorder.won(event.player)

    battle.subscribe(listen)
    return recorder


def new_folder(out: Path) -> Path:
    """The next of match-001, match-002... Making it claims it, so two arenas can share `out`."""
    with explaining(f"Cannot record in {out}"):
        found = (re.fullmatch(r"match-(\d{1,9})", path.name) for path in out.iterdir())
        number = max((int(one[1]) for one in found if one), default=0)
        while True:
            number += 1
            try:
                (folder := out / f"match-{number:03}").mkdir()
            except FileExistsError:
                continue
            return folder
