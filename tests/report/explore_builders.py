"""Explorations built by hand from a drawing of a level."""

from collections import deque
from dataclasses import replace
from pathlib import Path

from breakplay import load_spec
from breakplay.core import Fault
from breakplay.exploits.explore.levelmap import Cells, LevelMap, Routes
from breakplay.exploits.explore.outcome import Approach, Exploration
from breakplay.exploits.hunt.outcome import Progress
from tests.report.builders import evidence

MOVES = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
ROOM = """
S....#......
.###.#.####.
.#...#.#..#.
.#.###.#.##.
.#.....#....
"""
SPEC = """
[game]
gymnasium = "FrozenLake-v1"
[never]
outside = "y > 16"
[reach]
exit = "won"
vault = "gold > 9"
[map]
position = ["x", "y"]
cell = 1
stage = ["room"]
"""


def level_map(drawing=ROOM, stages=((1,),), **changes):
    """In each stage, every cell that S leads to, by its neighbour's route and one move."""
    rows = drawing.split()
    floor = {(x, y) for y, row in enumerate(rows) for x, tile in enumerate(row) if tile != "#"}
    cells, routes = Cells(place=[[], []]), Routes(actions=[0, 1, 2, 3], labels=list(MOVES))
    for stage in range(len(stages)):
        waiting, seen = deque([((0, 0), -1, [], 0)]), {(0, 0)}
        while waiting:
            (x, y), previous, holds, steps = waiting.popleft()
            cell = len(cells.visits)
            cells.place[0].append(x)
            cells.place[1].append(y)
            own = {"stage": stage, "visits": 1 + 500 // (1 + steps), "deaths": 3 * (x == y == 4)}
            own |= {"frontier": int(x == 11), "found_at": 10 * cell, "previous": previous}
            for name, value in (own | {"route": cell, "steps": steps}).items():
                getattr(cells, name).append(value)
            routes.parent.append(previous)
            routes.skipped.append(max(0, steps - 1))
            routes.seed.append(2**60 + 1)
            routes.holds.append([*holds, 0, 5])  # A run goes on past the cells that it finds.
            for action, (dx, dy) in enumerate(MOVES.values()):
                if (place := (x + dx, y + dy)) in floor and place not in seen:
                    seen.add(place)
                    waiting.append((place, cell, [action, 1], steps + 1))
    given = {"position": ["x", "y"], "cell": [1, 1], "stage": ["room"], "seeds": 1}
    return LevelMap(**given | changes, stages=list(map(list, stages)), cells=cells, routes=routes)


def witness(number, kind, name, x, y, room=1, **changes):
    group = {"name": name, "at": {"x": x, "y": y}, "stage": {"room": room}}
    given = {"file": Path(f"out/finding-{number}.json"), "kind": kind, "group": group}
    return evidence(**given | {"hits": 3, "runs": 20} | changes)


def exploration(folder, more_spec="", **changes):
    (folder / "level.toml").write_text(SPEC + more_spec)
    base = Exploration(
        spec=load_spec(folder / "level.toml").for_exploring(),
        seed=1,
        budget=10_000,
        folder=folder,
        stopped="budget",
        error=None,
        last=Progress(10_000, 2.5, 300, 0, None, 4, "searching"),
        spent={"search": 9000, "shrinking": 1000},
        map=level_map(),
        evidence=[
            witness(1, "never", "outside", 11.0, 4.0),
            witness(2, "trap", "trap", 9.0, 2.0),
            witness(3, "reach", "exit", 0.0, 4.0, hits=20, proved=0.8),
            witness(4, "crash", "", 0, 0, group={}, fault=Fault("crash", "KeyError")),
        ],
        reached={"exit": True, "vault": False},
        nearest={"vault": Approach(2.0, {"x": 6.0, "y": 2.0}, 7, [1, 1], ["right", "right"])},
        advice=[],
        steps_per_second=None,
    )
    return replace(base, **changes)
