from dataclasses import replace

import numpy as np
import pytest

from breakplay import BreakplayError, run_ghosts
from breakplay.ghosts.worlds.level import LearntLevel
from tests.ghosts.builders import LADDER, ladder, match_of, walker

# Along the upper floor, off its end, back underneath, and up again by a teleporter.
STOREYS = [(0, 0, 12), (40, 0, 12), (41, 0, 0), (40, 20, 0), (0, 20, 0), (0, 0, 0), (30, 0, 0)]
STOREYS += [(30, 10, 0), (0, 0, 12)]


@pytest.fixture(scope="module")
def storeys():
    return LearntLevel(match_of([walker("ann", STOREYS, 90, jumps=[7])]))


def test_roads_lie_where_players_walked_and_go_both_ways():
    ground = LearntLevel(ladder())
    graph = ground.graph
    for index, edge in enumerate(graph.edges):
        x, y, _ = np.mean([graph.points[edge.start], graph.points[edge.end]], axis=0)
        assert min(abs(y), abs(abs(y) - 20), abs(x), abs(x - 60)) < 1.5
        assert len(graph.road(index)) == 2
    assert all(graph.route(a, b) for a in graph.spawns for b in graph.strategic)
    assert ground.clear((2, 0, 0), (58, 0, 0))
    assert not ground.clear((30, 0, 0), (30, 20, 0))


def test_a_drop_and_a_teleport_go_one_way(storeys):
    graph = storeys.graph
    rises = [(graph.points[e.end][2] - graph.points[e.start][2], e.teleport) for e in graph.edges]
    assert [teleport for rise, teleport in rises if rise > 1] == [True]
    assert sum(rise for rise, _ in rises if rise < -1) == pytest.approx(-12, abs=1)
    up = graph.route(graph.nearest_node((41, 0, 0)), graph.nearest_node((40, 0, 12)))
    assert max(graph.points[node][1] for node in up) > 5  # By the teleporter, not up the wall.


def test_a_floor_blocks_sight(storeys):
    assert storeys.clear((5, 0, 12), (25, 0, 12))
    assert storeys.clear((5, 0, 0), (25, 0, 0))
    assert not storeys.clear((5, 0, 12), (25, 0, 0))


def test_the_dead_and_a_glitch_leave_no_mark_but_a_respawn_is_a_spawn_point():
    track = walker("ann", LADDER, 120)
    track.position[100:130], track.alive[100:130] = (30, 10, 0), False
    track.position[500] = (1e7, 1e7, 0)
    ground = LearntLevel(match_of([track]))
    assert ground.cell == 0.5
    assert not ground.clear((30, 10, 0), (30, 10, 0))
    assert not any(edge.teleport for edge in ground.graph.edges)
    spawns = {ground.graph.nearest_node(track.position[row]) for row in (0, 130)}
    assert set(ground.graph.spawns) == spawns


def test_a_pit_is_left_out():
    fall = walker("bob", [(30, 20, 0), (30, 22, -30), (36, 22, -30), (99, 22, -30)], 3.6)
    graph = LearntLevel(match_of([walker("ann", LADDER, 60), fall])).graph
    assert min(z for _, _, z in graph.points) > -1


def test_known_walls_decide_sight():
    ground = LearntLevel(replace(ladder(), walls=((10, 5, 20, 15),)))
    assert ground.clear((40, 0, 0), (40, 20, 0))
    assert not ground.clear((15, 0, 0), (15, 20, 0))


def test_the_level_does_not_depend_on_units():
    match = ladder()
    larger = replace(match, tracks=[replace(t, position=t.position * 100) for t in match.tracks])
    assert len(LearntLevel(larger).graph.points) == pytest.approx(
        len(LearntLevel(match).graph.points), abs=4
    )


def test_campers_who_fidget_do_not_slow_the_pace():
    campers = [walker(name, LADDER, 60) for name in "abc"]
    for track in campers:
        track.position[:] = np.random.default_rng(0).normal(0, 0.002, track.position.shape)
    assert LearntLevel(match_of([walker("ann", LADDER, 60), *campers])).pace == 10


def test_players_who_stand_still_give_a_level_of_one_place():
    track = walker("ann", LADDER, 5)
    track.position[:] = 0
    assert "nowhere to go" in run_ghosts(match_of([track])).notes[0]
    track.alive[:] = False
    with pytest.raises(BreakplayError, match="nobody is ever alive"):
        run_ghosts(match_of([track]))


def test_the_level_can_be_learnt_from_another_match():
    result = run_ghosts(ladder(20), level=ladder(name="long"))
    assert result.agent.spans[0].scenario.rules.settings()["learnt_from"] == "long"
    with pytest.raises(BreakplayError, match="no --level match covers"):
        run_ghosts(ladder(20), level=match_of([walker("ann", STOREYS, 30)]))
