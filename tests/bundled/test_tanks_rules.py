import ast
import hashlib
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, reject, settings, strategies as st

from breakplay.bundled import tanks
from breakplay.bundled.tanks import rules
from breakplay.bundled.tanks.battle import Battle
from breakplay.bundled.tanks.bots import HABITS, Bot
from breakplay.bundled.tanks.events import Kind
from breakplay.bundled.tanks.grid import MAPS, centre, load_map, parse_map
from breakplay.bundled.tanks.routes import exposure
from breakplay.bundled.tanks.settings import BattleSettings
from breakplay.bundled.tanks.tank import Command
from breakplay.core.maths import Dice, bearing, direction, snap_angle, turn_between
from breakplay.errors import BreakplayError
from tests.support import quick

DEPOT = load_map("depot")
HALL = parse_map("############\n#S........S#\n############")
cells = st.sampled_from(DEPOT.floor)


def gap_to_walls(level, x, y):
    return min(
        math.hypot(max(x0 - x, 0, x - x1), max(y0 - y, 0, y - y1)) for x0, y0, x1, y1 in level.walls
    )


def duel(level=HALL, **setup):
    battle, events = Battle(BattleSettings(level, **setup), 0), []
    battle.subscribe(events.append)
    for name, start in zip("ab", level.spawns, strict=False):
        battle.join(name, start=start)
    battle.step()
    return battle, events


def play(battle, ticks):
    for _ in range(ticks):
        if not battle.over:
            battle.step()


def with_bots(level, habits, seed=0, **setup):
    battle = Battle(BattleSettings(level, **setup), seed)
    for seat, habit in enumerate(habits):
        battle.join(habit, Bot(HABITS[habit], level, seed + seat))
    return battle


def test_angles_agree_with_the_maths_library():
    for angle in np.arange(0, 360, 1 / 8).tolist():
        radians = math.radians(angle)
        assert direction(angle) == pytest.approx((math.cos(radians), math.sin(radians)), abs=1e-14)
        for off in (-0.06, 0, 0.06):
            radians = math.radians(angle + off)
            assert bearing(3 * math.cos(radians), 3 * math.sin(radians)) == angle


def test_the_rules_use_no_function_whose_bits_vary_between_machines():
    for path in Path(tanks.__file__).parent.glob("*.py"):
        used = {
            node.attr
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "math"
        }
        assert used <= {"sqrt", "inf", "isfinite"}, path


@quick
@given(cells, st.lists(st.tuples(st.integers(0, 31), st.integers(1, 40)), max_size=8))
def test_a_tank_stays_out_of_walls_and_exact_in_float32(cell, held):
    (x, y), rotation = centre(cell), 0.0
    for keys, ticks in held:
        for _ in range(ticks):
            before = x, y
            x, y, rotation = rules.move(DEPOT, x, y, rotation, keys)
            assert math.dist(before, (x, y)) <= rules.FORWARD + 0.001
        assert gap_to_walls(DEPOT, x, y) >= rules.RADIUS - 0.001
        assert np.float32([x, y, rotation]).tolist() == [x, y, rotation]


@quick
@given(st.floats(-720, 720), st.floats(-720, 720))
def test_a_turret_takes_the_short_way_at_its_own_speed(start, aim):
    turret, aim = snap_angle(start), snap_angle(aim)
    for _ in range(math.ceil(abs(turn_between(turret, aim)) / rules.TURRET_TURN)):
        assert turret != aim
        turret = rules.turn_turret(turret, aim)
        assert float(np.float32(turret)) == turret
    assert turret == aim


@quick
@given(cells, st.integers(0, 2879))
def test_shells_and_sight_end_at_the_first_wall(cell, eighths):
    x, y = cell[0] + 0.3, cell[1] + 0.6
    flight = rules.fire(DEPOT, x, y, eighths / 8)

    def along(distance):
        return x + flight.dx * distance, y + flight.dy * distance

    way = map(along, np.linspace(0, flight.reach - 1e-6, 100))
    assert not any(DEPOT.solid[int(a)][int(b)] for a, b in way)
    assert gap_to_walls(DEPOT, *flight.at(10_000)) < 1e-9
    assert rules.in_sight(DEPOT, x, y, *along(flight.reach - 0.01))
    assert not rules.in_sight(DEPOT, x, y, *along(flight.reach + 0.01))


def test_a_spawn_is_random_and_picked_again_if_someone_is_near():
    dice, taken = Dice(1), DEPOT.spawns[0]
    picked = {rules.pick_spawn(DEPOT, dice, [(taken[0] + 3, taken[1])]) for _ in range(200)}
    assert picked == set(DEPOT.spawns) - {taken}
    assert rules.pick_spawn(HALL, dice, [(5.0, 1.5)]) == (10.5, 1.5), "both near: the further"


def test_all_eleven_events_of_the_paper_go_through_one_stream():
    battle, events = duel(kills=1)
    battle.join("c", start=(1.5, 1.5))
    battle.chat("c", "hello")
    battle.leave("c")
    battle.command("b", Command(0, 90))
    battle.command("a", Command(rules.SHOT))
    play(battle, 100)
    told = [(event.kind.value, event.player) for event in events if event.kind is not Kind.TICK]
    assert told == [
        *[("join", "a"), ("join", "b"), ("spawn", "a"), ("spawn", "b")],
        *[("join", "c"), ("chat", "c"), ("leave", "c")],
        *[("aim", "b"), ("shot", "a"), ("lost", "b"), ("acquired", "b")],
        *[("impact", "a"), ("destroyed", "b"), ("score", "a"), ("won", "a")],
    ]
    assert {event.kind for event in events} == set(Kind)


def test_reloading_and_respawning_take_their_stated_times():
    battle, events = duel()
    battle.command("a", Command(rules.SHOT))
    play(battle, 200)

    def ticks(kind):
        return [event.tick for event in events if event.kind is kind]

    assert ticks(Kind.SHOT) == [1, 65, 129, 193]
    assert ticks(Kind.SCORE)[0] == 1 + math.ceil((9 - rules.HIT_RADIUS) / rules.SHELL_SPEED)
    assert ticks(Kind.SPAWN)[2] == ticks(Kind.SCORE)[0] + 128


def test_a_wall_stops_a_shell():
    battle, events = duel(parse_map("#######\n#S.#.S#\n#.....#\n#######"))
    battle.command("a", Command(0, 0))
    play(battle, 40)
    battle.command("a", Command(rules.SHOT))
    play(battle, 60)
    assert [(e.x, e.y) for e in events if e.kind is Kind.IMPACT] == [(3, 2.5)]
    assert battle.tanks["b"].alive


@pytest.mark.parametrize(("shooters", "winner"), [("", None), ("b", "b"), ("ab", None)])
def test_at_the_time_limit_a_sole_leader_wins(shooters, winner):
    battle, _ = duel(seconds=2)
    for name in shooters:
        battle.command(name, Command(rules.SHOT))
    play(battle, 1000)
    assert (battle.tick, battle.winner, battle.shells) == (128, winner, [])


def test_a_player_who_leaves_loses_their_shells_and_keeps_their_score():
    battle, _ = duel()
    battle.command("a", Command(rules.SHOT))
    play(battle, 70)
    assert battle.shells
    battle.leave("a")
    assert not battle.shells
    assert battle.join("a").kills == 1


def test_there_are_five_seats_and_one_to_a_name():
    battle = with_bots(DEPOT, HABITS)
    for name, why in (("hunter", "playing already"), ("sixth", "full")):
        with pytest.raises(BreakplayError, match=why):
            battle.join(name)


def test_version_1_of_the_rules_plays_the_same_everywhere():
    """Recorded matches depend on this. If the physics changes, the rules need a new version."""
    battle, digest, dice = (
        Battle(BattleSettings(load_map("crossfire")), 5),
        hashlib.sha256(),
        Dice(6),
    )
    battle.subscribe(lambda event: digest.update(repr((event.kind.value, *event[2:])).encode()))
    for name in "abcde":
        battle.join(name)
    for _ in range(300):
        for name in battle.tanks:
            battle.command(name, Command(dice.below(32), dice.between(0, 360)))
        play(battle, 40)
    assert sum(tank.kills for tank in battle.tanks.values()) > 5
    assert digest.hexdigest()[:16] == "5589a9d977e3a8df"


def maze(seed):
    """Dug by a random walk, so it is connected and full of awkward corners."""
    dice, rows, (x, y) = Dice(seed), [["#"] * 16 for _ in range(12)], (1, 1)
    for _ in range(260):
        rows[y][x] = "."
        dx, dy = ((1, 0), (-1, 0), (0, 1), (0, -1))[dice.below(4)]
        x, y = min(max(x + dx, 1), 14), min(max(y + dy, 1), 10)
    return parse_map("\n".join(map("".join, rows)).replace(".", "S", 1)[::-1].replace(".", "S", 1))


@pytest.mark.parametrize("habit", HABITS)
def test_bots_never_get_stuck(habit):
    for level in (*map(load_map, MAPS), *map(maze, range(6))):
        battle = with_bots(level, [habit])
        tank, trying, anchor = battle.tanks[habit], 0, (0, 0)
        for _ in range(60 * rules.RATE):
            battle.step()
            trying += bool(tank.keys)
            if math.dist(anchor, (tank.x, tank.y)) > 0.5 or not tank.keys:
                trying, anchor = 0, (tank.x, tank.y)
            assert trying < 3 * rules.RATE, level.text


@pytest.mark.parametrize("name", MAPS)
def test_each_bot_plays_in_its_own_way(name):
    level = load_map(name)
    battle = with_bots(level, HABITS, kills=1000, seconds=400)
    places, still = {habit: [] for habit in HABITS}, dict.fromkeys(HABITS, 0)
    while not battle.over:
        play(battle, 8)
        for habit, tank in battle.tanks.items():
            if tank.alive:
                places[habit].append((int(tank.x), int(tank.y)))
                still[habit] += not tank.keys
    exposed = {h: np.mean([exposure(level)[cell] for cell in places[h]]) for h in HABITS}
    resting = {habit: still[habit] / len(places[habit]) for habit in HABITS}
    assert exposed["sniper"] > exposed["sneak"]
    assert resting["camper"] > 0.25 > 0.05 > resting["hunter"]
    assert min(tank.kills for tank in battle.tanks.values()) >= 10


@pytest.mark.parametrize("name", MAPS)
def test_the_roaming_bots_reach_every_part_of_the_map(name):
    level, seen = load_map(name), set()
    for habit in ("sneak", "sniper"):  # One keeps to the corridors and one to the open.
        battle = with_bots(level, [habit])
        while not battle.over:
            play(battle, 8)
            seen.add((int(battle.tanks[habit].x), int(battle.tanks[habit].y)))
    assert all(any(math.dist(cell, near) <= 2 for near in seen) for cell in level.floor)


def test_walls_are_the_solid_cells_with_y_up():
    level = parse_map("; a comment\r\n\r\n#####\r\n#S*.#  ; more\r\n###S#\r\n#####\r\n")
    assert (level.spawns, level.strategic) == (((1.5, 2.5), (3.5, 1.5)), ((2.5, 2.5),))
    for one in (level, DEPOT):
        covered = [
            (x, y) for x0, y0, x1, y1 in one.walls for x in range(x0, x1) for y in range(y0, y1)
        ]
        assert sorted([*covered, *one.floor]) == list(np.ndindex(one.width, one.height))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"; nothing", "the map is empty"),
        (b"####\n#SS#\n###", "line 3: this row has 3 cells, the first has 4"),
        (b"#####\n#S S#\n#####", "line 2, column 3: ' ' means nothing"),
        (b"####\n#SS.\n####", "line 2, column 4: the edge of a map must be wall"),
        (b"####\n#S.#\n####", "at least two spawn points"),
        (b"; x\n####\n#S##\n##S#\n####", "line 4, column 3: no tank can drive here"),
        (b"#" * 65, "at most 64 cells"),
        (b";" * 20_000, "over 16,384 bytes"),
        (b"\xff\xfe#", "not UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_map_is_refused_with_its_place(tmp_path, content, message):
    (tmp_path / "my.map").write_bytes(content)
    with pytest.raises(BreakplayError, match=message):
        load_map(tmp_path / "my.map")


@quick
@given(st.text("#..SS*;x \n", max_size=30))
def test_any_text_is_a_map_or_is_refused_by_name(text):
    try:
        assert len(parse_map(f"#####\n#S.S#\n#####\n{text}", "mine").spawns) >= 2
    except BreakplayError as error:
        assert str(error).startswith("mine")


@settings(quick, max_examples=40)
@given(st.lists(st.text("#.S*", min_size=3, max_size=3), max_size=3))
def test_any_map_that_is_accepted_is_playable(rows):
    try:
        level = parse_map("\n".join(["#####", "#S.S#", *(f"#{row}#" for row in rows), "#####"]))
    except BreakplayError:
        reject()
    battle = with_bots(level, HABITS)
    play(battle, 100)
    assert all(gap_to_walls(level, tank.x, tank.y) > 0.37 for tank in battle.tanks.values())
    assert BattleSettings.from_settings(battle.setup.settings()).level.solid == level.solid


def test_a_match_under_other_rules_is_refused():
    with pytest.raises(BreakplayError, match="version 2 of the tank rules"):
        BattleSettings.from_settings(BattleSettings(DEPOT).settings() | {"rules": 2})
