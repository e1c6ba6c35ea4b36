import pickle
from itertools import pairwise

import pytest
from hypothesis import given, reject, settings, strategies as st

from breakplay.bundled.tanks import rules
from breakplay.bundled.tanks.grid import MAPS, load_map, parse_map
from breakplay.bundled.tanks.pilot import Pilot
from breakplay.bundled.tanks.roads import roads_of
from breakplay.bundled.tanks.tank import Tank
from breakplay.errors import BreakplayError
from breakplay.ghosts.agents import Briefing, Order
from breakplay.ghosts.agents.controller import AgentController
from tests.support import quick


class Errand:
    def __init__(self, briefing):
        self.order = Order()

    def act(self, view):
        return self.order


def drive_to_each(level, goals):
    """Fails if the tank takes much longer than the road's length and its turns need."""
    graph = roads_of(level)
    controller, me = (
        AgentController(Errand, Briefing(graph, 0)),
        Tank("me", *level.spawns[0], alive=True),
    )
    pilot = Pilot(controller, level, me, 0)
    for goal in goals:
        way, controller.agent.order = graph.route(controller.node, goal), Order(goal)
        length = sum(graph.lengths[graph.between(a, b)] for a, b in pairwise(way))
        for tick in range(int(1.2 * length / rules.FORWARD) + 64 * len(way)):
            keys = pilot.drive(tick, me, ()).keys
            me.x, me.y, me.rotation = rules.move(level, me.x, me.y, me.rotation, keys)
        assert (me.x, me.y) == pytest.approx(graph.points[goal][:2], abs=0.31)


def test_a_map_gives_its_turns_crossroads_and_marked_points():
    graph = roads_of(parse_map("#######\n#S....#\n###.#.#\n###*#S#\n#######", "fork"))
    spots = [point[:2] for point in graph.points]
    assert spots == [(1.5, 3.5), (5.5, 1.5), (3.5, 1.5), (3.5, 3.5), (5.5, 3.5)]
    roads = {(0, 3), (2, 3), (3, 4), (1, 4)}
    assert {edge[:2] for edge in graph.edges} == roads | {(b, a) for a, b in roads}
    assert pickle.loads(pickle.dumps(graph)) is graph


@pytest.mark.parametrize("name", MAPS)
def test_a_tank_reaches_every_goal_of_a_bundled_map(name):
    drive_to_each(load_map(name), roads_of(load_map(name)).strategic[::-1])


@settings(quick, max_examples=60)
@given(st.sets(st.tuples(st.integers(0, 7), st.integers(0, 6)), min_size=4, max_size=16))
def test_a_tank_reaches_every_node_of_any_map(walls):
    marks = dict.fromkeys(walls, "#") | {(0, 0): "S", (7, 6): "S"}
    rows = ["#" + "".join(marks.get((x, y), ".") for x in range(8)) + "#" for y in range(7)]
    try:
        level = parse_map("\n".join(["#" * 10, *rows, "#" * 10]))
    except BreakplayError:
        reject()
    graph = roads_of(level)
    assert all(graph.route(0, node) for node in range(len(graph.points)))
    drive_to_each(level, range(len(graph.points))[::-5])
