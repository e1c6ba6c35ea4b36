import itertools
import math

import pytest
from hypothesis import given, strategies as st

from breakplay.ghosts.agents import Briefing, Edge, Graph, Kill, Record, View
from breakplay.ghosts.agents.adaptive import Adaptive, Plain
from breakplay.ghosts.agents.costs import Costs
from breakplay.ghosts.agents.graph import thin
from tests.support import quick

#      1          The way by 1 is 8 long and that by 2 is 12, so the mean edge is 5.
#   0     3       Edges 0, 2, 4 and 6 go right, and each odd one is the way back.
#      2
ROADS = [(0, 1, 4.0), (1, 3, 4.0), (0, 2, 6.0), (2, 3, 6.0)]
DIAMOND = Graph(
    points=((0, 0, 0), (3, 2, 0), (3, -5, 0), (6, 0, 0)),
    edges=tuple(Edge(*ends, n) for a, b, n in ROADS for ends in ((a, b), (b, a))),
    spawns=(0,),
    strategic=(0, 3),
)


def kill(killer, killer_edge, victim, victim_edge):
    return Kill(0.0, killer, victim, killer_edge, victim_edge)


def view(*kills, players=("ann", "bob")):
    return View(0, 0.0, (0, 0, 0), 0, False, (), players, kills)


def test_the_equations_worked_out_by_hand():
    earlier = [
        Record(("ann", "cy"), (kill("ann", 0, "cy", 4), kill("ann", 0, "cy", 4))),
        Record(("ann", "cy"), (kill("ann", 1, "cy", 6), kill("cy", 6, "ann", 2))),
    ]
    costs = Costs(DIAMOND, earlier, risk=0.25, memory=0.4, scale=1.0)
    costs.meet(("ann", "bob"))
    costs.add(kill("ann", 0, "bob", 2))
    costs.add(kill("bob", 1, "ann", 0))
    # Ann counts by her own mean of two matches, and Bob, a stranger, by the mean of all four seats.
    #   road  kills now  deaths now  kills before       deaths before
    #   0-1   2          1           3/2 + 3/4 = 2.25   0
    #   1-3   0          1           0                  1/2 + 1/4 = 0.75
    #   0-2   0          0           0                  2/4
    #   2-3   0          0           1/4                1/4
    # Each delta is 0.6 now + 0.4 before, and each cost is length + 5 (0.75 kills - 0.25 deaths).
    by_hand = [
        4 + 5 * (0.75 * 2.1 - 0.25 * 0.6),
        4 + 5 * (0.75 * 0.0 - 0.25 * 0.9),
        6 + 5 * (0.75 * 0.0 - 0.25 * 0.2),
        6 + 5 * (0.75 * 0.1 - 0.25 * 0.1),
    ]
    assert by_hand == pytest.approx([11.125, 2.875, 5.75, 6.25])
    assert costs.values[::2] == costs.values[1::2] == pytest.approx(by_hand)

    costs.meet(())  # With both gone, only this match counts.
    assert costs.values[::2] == pytest.approx([4 + 5 * 0.6 * 1.25, 4 - 5 * 0.6 * 0.25, 6, 6])


def test_the_agents_own_part_in_a_kill_does_not_count():
    costs = Costs(DIAMOND, [], risk=0.5, memory=0, scale=1)
    costs.add(kill(None, 0, "ann", 4))
    costs.add(kill("ann", 6, None, 2))
    assert costs.values[::2] == [4, 4, 3.5, 8.5]


def test_a_cost_never_falls_below_its_floor():
    costs = Costs(DIAMOND, [], risk=1, memory=0, scale=1)
    for _ in range(9):
        costs.add(kill("ann", 0, "bob", 0))
    assert costs.values[0] == pytest.approx(0.2)


@pytest.mark.parametrize(("risk", "edge", "turn"), [(0, 0, 2), (0, 4, 1), (1, 0, 1), (1, 4, 2)])
def test_it_changes_its_way_at_a_kill(risk, edge, turn):
    agent = Adaptive(Briefing(DIAMOND, 0), risk=risk, memory=0)
    assert agent.act(view()) == 1
    assert agent.act(view(kill("ann", edge, "bob", edge))) == turn


def test_memory_chooses_between_this_match_and_earlier_ones():
    briefing = Briefing(DIAMOND, 0, (Record(("ann", "bob"), (kill("ann", 0, "bob", 0),)),))
    assert Adaptive(briefing, risk=0, memory=0).act(view()) == 1
    assert Adaptive(briefing, risk=0, memory=1).act(view()) == 2
    assert Adaptive(briefing, risk=0, memory=1).act(view(players=("bob",))) == 1
    assert Plain(briefing).act(view(kill("ann", 0, "bob", 0))) == 1


def test_equal_ways_go_by_the_lower_node_whatever_the_order_of_edges():
    for edges in itertools.permutations(Edge(a, b, 1.0) for a, b, _ in ROADS):
        assert Graph(DIAMOND.points, edges, (0,), (3,)).route(0, 3) == [0, 1, 3]


def test_a_kill_is_placed_on_its_own_floor_and_side_of_the_wall():
    points = ((0, 0, 0), (9, 0, 0), (0, 3, 3), (9, 3, 3), (0, 5, 0), (9, 5, 0))
    graph = Graph(points, (Edge(0, 1, 9), Edge(2, 3, 9), Edge(4, 5, 9)), (0,), (1,))
    assert graph.place((4, 2.8, 0)) == 2
    assert graph.place((4, 2.8, 0), lambda a, b: b[1] < 2.9) == 0


def _distances(edges):
    far = {(a, b): 0 if a == b else math.inf for a in range(6) for b in range(6)}
    far |= {edge[:2]: edge.length for edge in edges}
    for via, a, b in itertools.product(range(6), repeat=3):
        far[a, b] = min(far[a, b], far[a, via] + far[via, b])
    return far


@quick
@given(st.dictionaries(st.sampled_from([*itertools.permutations(range(6), 2)]), st.integers(1, 9)))
def test_routes_are_the_cheapest_and_thinning_lengthens_none_by_much(lengths):
    edges = tuple(Edge(a, b, length) for (a, b), length in lengths.items())
    graph, thinned = Graph(((0, 0, 0),) * 6, edges, (0,), (0,)), _distances(thin(edges, 1.5))
    for (a, b), least in _distances(edges).items():
        way = graph.route(a, b)
        assert (sum(map(lengths.get, itertools.pairwise(way))) if way else math.inf) == least
        assert thinned[a, b] <= 1.5 * least
