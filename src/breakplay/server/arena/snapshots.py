"""What the pages are sent."""

from __future__ import annotations

from collections.abc import Container, Iterable
from typing import Any

from breakplay.bundled.tanks import rules
from breakplay.bundled.tanks.battle import Battle
from breakplay.bundled.tanks.events import BattleEvent, Kind
from breakplay.bundled.tanks.settings import BattleSettings

Message = dict[str, Any]

SHOWN = (Kind.JOIN, Kind.LEAVE, Kind.SCORE, Kind.SPAWN, Kind.SHOT, Kind.IMPACT)


def hello(setup: BattleSettings, said: Iterable[Message]) -> Message:
    return {
        "type": "hello",
        "rate": rules.RATE,
        "kills": setup.kills,
        "map": setup.level.text.splitlines(),
        "said": list(said),
    }


def news(battle: Battle, event: BattleEvent) -> Message:
    # A score is shown where the victim was.
    at = battle.tanks[event.other] if event.kind is Kind.SCORE else event
    return {
        "kind": event.kind,
        "player": event.player,
        "other": event.other,
        "x": round(at.x, 3),
        "y": round(at.y, 3),
        "angle": event.angle,
    }


def chat(name: str, text: str) -> Message:
    """People also chat between matches, when there is no battle to tell of it."""
    return {"kind": Kind.CHAT, "player": name, "text": text}


def view(battle: Battle, bots: Container[str], away: Container[str]) -> Message:
    tanks = [
        {
            "name": tank.name,
            "bot": tank.name in bots,
            "away": tank.name in away,
            "x": tank.x,
            "y": tank.y,
            "rotation": tank.rotation,
            "turret": tank.turret,
            "alive": tank.alive,
            "reload": tank.reload / rules.RELOAD,
            "respawn": tank.respawn / rules.RATE,
            "kills": tank.kills,
            "deaths": tank.deaths,
        }
        for tank in battle.tanks.values()
    ]
    left = [t for t in battle.everyone.values() if t.name not in battle.tanks and t.kills]
    left.sort(key=lambda tank: -tank.kills)
    shells = []
    for shell in battle.shells:
        x, y = shell.flight.at(battle.tick - 1 - shell.fired)
        shells.append({"id": shell.id, "owner": shell.owner, "x": round(x, 3), "y": round(y, 3)})
    return {
        "tick": battle.tick - 1,
        "left": battle.setup.seconds - battle.tick / rules.RATE,
        "winner": battle.winner,
        "tanks": tanks,
        "gone": [
            {"name": t.name, "bot": t.name in bots, "kills": t.kills, "deaths": t.deaths}
            for t in left[: rules.MAX_PLAYERS]
        ],
        "shells": shells,
    }
