import math

from hypothesis import example, given, settings, strategies as st

from breakplay.report.axes import Axis
from breakplay.report.plots import plot
from breakplay.report.routes import routes
from breakplay.report.timeline import MAX_LANES, timeline
from tests.report.builders import recording


def lay_out(labels, actions):
    return timeline(labels, actions, Axis.steps(len(labels)))


@settings(deadline=None, database=None)
@given(st.lists(st.floats(), max_size=6))
@example([0.3, 0.1 + 0.2])
@example([-1.7e308, 1.7e308])
def test_any_values_can_be_plotted(values):
    drawn = plot("x", Axis.steps(6), [(list(enumerate(values)), "hit")])
    assert set(drawn.lines[0].path) <= set("Mh0123456789, ")
    assert 1 <= len(drawn.y.ticks(3)) <= 8
    assert all(-0.01 < share < 1.01 for share, _ in drawn.y.ticks(3))


def test_missing_values_break_the_line():
    drawn = plot("x", Axis.steps(4), [(list(enumerate([0, 1, math.nan, 1, math.inf])), "hit")])
    assert drawn.lines[0].path == "M0,1000 250,0h0M750,0h0"
    assert drawn.gaps


def test_a_long_series_is_thinned_but_keeps_its_spike():
    values = [0.0] * 20_000
    values[12_345] = 1.0
    path = plot("x", Axis.steps(20_000), [(list(enumerate(values)), "hit")]).lines[0].path
    assert "617,0" in path
    assert len(path) < 100


def test_each_of_18_actions_has_a_lane():
    actions = [i * 7 % 18 for i in range(1200)]
    assert len(lay_out([f"A{a}" for a in actions], actions).lanes) == 18


def test_rare_actions_share_a_lane():
    actions = list(range(60))
    lanes = lay_out([f"A{a}" for a in actions], actions).lanes
    assert (len(lanes), lanes[-1].label) == (MAX_LANES, "37 others")


def test_many_chords_get_a_lane_for_each_button():
    actions = [[i >> bit & 1 for bit in range(5)] for i in range(1, 32)]
    labels = ["+".join(n for n, on in zip("ABCDE", a, strict=True) if on) for a in actions]
    assert [lane.label for lane in lay_out(labels, actions).lanes] == list("ABCDE")


def test_analogue_inputs_are_plotted_by_name():
    actions = [[i / 50, -i / 50] for i in range(50)]
    laid = lay_out([f"(steer={a}, gas={b})" for a, b in actions], actions)
    assert not laid.lanes
    assert [item.title for item in laid.plots] == ["steer", "gas"]


def test_nested_actions_are_plotted_by_place():
    actions = [{"stick": [i / 50, 0.0], "fire": i % 2} for i in range(50)]
    laid = lay_out(list(map(str, actions)), actions)
    assert [item.title for item in laid.plots] == ["stick[0]", "stick[1]", "fire"]


def test_findings_share_one_map_if_they_have_a_pair_of_coordinates():
    east = recording(series={"ball_x": [0, 5, 10], "ball_y": [0, math.nan, 0]})
    north = recording(series={"ball_x": [0, 0], "ball_y": [0, 10]})
    drawn = routes([[east, recording(hit=False)], [north], []])
    assert [route.paths for route in drawn.routes] == [["M40,960 960,960"], ["M40,960 40,40"], []]
    assert routes([[recording(series={"max": [1], "may": [2]})]]) is None
