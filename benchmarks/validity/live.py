"""An agent in real battles against four bots, and recordings of those bots alone."""

from __future__ import annotations

import json
import tempfile
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

from benchmarks.validity.agents import HELD_OUT, TUNING
from breakplay import Match, load_match, run_arena
from breakplay.bundled.tanks.battle import Battle
from breakplay.bundled.tanks.bots import HABITS, Bot
from breakplay.bundled.tanks.grid import load_map
from breakplay.bundled.tanks.pilot import DriverFactory
from breakplay.bundled.tanks.settings import MAX_KILLS, BattleSettings

RESULTS = Path(__file__).parents[1] / "results" / "ghosts_live.json"
BATTLES, MINUTES = 20, 3


class Setting(NamedTuple):
    map: str
    bots: tuple[str, ...]
    agents: dict


_USUAL, _FIERCE = ("hunter", "camper", "patrol", "sneak"), ("hunter", "hunter", "sniper", "patrol")
_NEW, _MILL = ("sniper", "sneak", "hunter", "sneak"), str(Path(__file__).with_name("mill.map"))
SETTINGS = {
    "depot, usual": Setting("depot", _USUAL, TUNING),
    "crossfire, fierce": Setting("crossfire", _FIERCE, TUNING),
    "depot, fierce": Setting("depot", _FIERCE, TUNING),
    "crossfire, usual": Setting("crossfire", _USUAL, TUNING),
    "held out": Setting(_MILL, _NEW, HELD_OUT),
}


def battle(setting: Setting, agent: str, seed: int) -> float:
    """Kills less deaths a minute."""
    level = load_map(setting.map)
    played = Battle(BattleSettings(level, MAX_KILLS, 60 * MINUTES), seed)
    drivers = {f"bot {n}": Bot(HABITS[h], level, 10 * seed + n) for n, h in enumerate(setting.bots)}
    drivers["agent"] = DriverFactory(agent, setting.agents[agent], level, ())(level, seed)
    names = list(drivers)
    for name in names[seed % 5 :] + names[: seed % 5]:  # The first to join wins a tie.
        played.join(name, drivers[name])
    while not played.over:
        played.step()
    return (played.tanks["agent"].kills - played.tanks["agent"].deaths) / MINUTES


def live(name: str) -> dict[str, tuple[float, float]]:
    """Each agent's mean and its standard error. Only what the results file lacks is played."""
    for agent in SETTINGS[name].agents:
        if agent not in _saved().get(name, {}):
            rates = [round(battle(SETTINGS[name], agent, seed), 3) for seed in range(BATTLES)]
            saved = _saved()
            saved.setdefault(name, {})[agent] = rates
            RESULTS.write_text(json.dumps(saved) + "\n")
    return {a: (fmean(r), stdev(r) / len(r) ** 0.5) for a, r in _saved()[name].items()}


def recordings(name: str, count: int) -> list[Match]:
    """As `breakplay arena --headless` makes them."""
    setting = SETTINGS[name]
    with tempfile.TemporaryDirectory() as out:
        arena = run_arena(
            out, headless=True, habits=setting.bots, map=setting.map, matches=count, seed=1000
        )
        return [load_match(match.folder) for match in arena.matches]


def _saved() -> dict:
    return json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
