"""A plan in an engine and in a page, which must be asked for each step."""

import contextlib

import pytest

from breakplay import load_spec
from breakplay.adapters import open_game
from breakplay.exploits.play import Player, trial_of
from breakplay.recipes.plans.document import plan_of
from breakplay.recipes.translate import slots_of
from tests.adapters.bridge_support import need
from tests.support import ROOT


@pytest.mark.parametrize(
    ("program", "example", "go", "stop"),
    [
        ("godot3-server", "godot/high_wall.toml", {"right": 1}, {"right": 0}),
        ("chromium", "browser/vault.toml", "right", "none"),
    ],
)
def test_a_plan_stops_where_it_sees_that_it_should(program, example, go, stop):
    need(program)
    spec, places = load_spec(ROOT / "examples" / example), []
    with contextlib.closing(open_game(spec)) as game:
        player = Player(game, spec)
        stages = [{"do": go, "until": "x > start(x) + 40"}, {"do": stop, "steps": 5}]
        plan = plan_of({"stages": stages}, slots_of(player.controls))
        watched = player.play(trial_of(plan, 1), lambda _, state, *rest: places.append(state["x"]))
        blind = player.play(trial_of(watched.played, 1))
    assert places[-7] <= places[0] + 40 < places[-6]
    assert blind.gap.tolist() == watched.gap.tolist()
