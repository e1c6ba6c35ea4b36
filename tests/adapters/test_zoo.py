"""PettingZoo: our own example, a Parallel game with known answers, and the real classics."""

import json
from typing import ClassVar

import numpy as np
import pytest
from gymnasium import spaces
from pettingzoo import ParallelEnv
from pettingzoo.test import api_test
from pettingzoo.utils import parallel_to_aec

from breakplay import load_spec
from breakplay.adapters import open_game
from breakplay.adapters.opening import as_game
from breakplay.core.loading import load_callable
from breakplay.errors import GameError
from breakplay.spec import spec_from_tables
from breakplay.testing import GameConformance
from tests.support import ROOT, hunt_here, run

EXAMPLE = ROOT / "examples/pettingzoo"


class Pay(ParallelEnv):
    """Each is paid what the other plays, for three rounds. The mask, in info, forbids 0."""

    metadata: ClassVar = {}
    possible_agents = ("a", "b")
    render_mode = None

    def __init__(self, analogue=False):
        self.space = spaces.Box(1, 3, ()) if analogue else spaces.Discrete(4)
        self.info = {} if analogue else {"action_mask": np.array([0, 1, 1, 1], np.int8)}

    def action_space(self, agent):
        return self.space

    def each(self, value):
        return dict.fromkeys(self.possible_agents, value)

    def reset(self, seed=None, options=None):
        self.agents, self.round = list(self.possible_agents), 0
        return self.each(0), self.each(self.info)

    def step(self, actions):
        assert all(actions.values())
        self.round += 1
        over = self.round == 3
        self.agents = [] if over else self.agents
        rewards = {"a": float(actions["b"]), "b": float(actions["a"])}
        return (
            self.each(self.round),
            rewards,
            self.each(over),
            self.each(False),
            self.each(self.info),
        )


class Counting:
    def __init__(self):
        self.turns = 0

    def __call__(self, observation, agent, legal, rng):
        self.turns += 1
        return legal[self.turns - 1]


def lowest(observation, agent, legal, rng):
    return legal[0]


def too_few(observation):
    return 0


def classic(name, render_mode=None, **seating):
    options = {"pettingzoo": seating, **({"render_mode": render_mode} if render_mode else {})}
    game = {"python": f"pettingzoo.classic.{name}", "options": options}
    target = {"unwanted": "score >= 1", "steps": 6}
    return spec_from_tables(
        {"game": game, "target": target, "search": {"shrink_runs": 200}}, "zoo.toml", ROOT
    )


@pytest.mark.parametrize("wrap", [lambda env: env, parallel_to_aec])
@pytest.mark.parametrize("seat", ["a", 1])
def test_a_step_is_a_round_and_a_policy_starts_each_run_afresh(wrap, seat):
    game = as_game(wrap(Pay()), {"seat": seat, "others": f"{__file__}:Counting"})
    for seed in (1, 2):
        assert game.reset(seed)["obs"] == 0
        assert game.legal_actions() == [1, 2, 3]
        steps = [game.step(3) for _ in range(3)]
        assert [step[1:] for step in steps] == [(1, False), (2, False), (3, True)]
        assert sorted(steps[-1][0]["scores"].values()) == [6, 9]


@pytest.mark.parametrize("analogue", [False, True])
def test_chance_follows_the_runs_seed(analogue):
    game = as_game(Pay(analogue))

    def rewards(seed):
        game.reset(seed)
        return tuple(game.step(1)[1] for _ in range(3))

    first = [rewards(seed) for seed in range(20)]
    assert first == [rewards(seed) for seed in range(20)]
    assert len(set(first)) > 5


@pytest.mark.parametrize(
    ("seating", "message"),
    [
        ({"seat": "c"}, "The agents are: a, b."),
        ({"seat": 2}, "there is no seat 2"),
        ({"other": "x"}, 'Did you mean "others"?'),
        ({"others": 3}, '"random" or "file.py:name"'),
        ({"others": f"{__file__}:too_few"}, "(observation, agent, legal, rng)"),
        ("a", "must be a table"),
    ],
)
def test_bad_seating_is_explained(seating, message):
    with pytest.raises(GameError) as caught:
        as_game(Pay(), seating)
    assert message in str(caught.value)


class TestTicTacToe(GameConformance):
    def make_game(self):
        return open_game(classic("tictactoe_v3:env", "rgb_array", seat="player_2"))


class TestRockPaperScissors(GameConformance):
    def make_game(self):
        return open_game(classic("rps_v2:parallel_env"))


class TestExample(GameConformance):
    def make_game(self):
        return open_game(load_spec(EXAMPLE / "bazaar.toml"))


def test_a_hunt_beats_a_weak_policy_at_connect_four(tmp_path):
    spec = classic("connect_four_v3:env", seat="player_0", others=f"{__file__}:lowest")
    (finding,) = hunt_here(spec, tmp_path).findings
    assert (finding.rate.share, len(finding.actions)) == (1, 4)


@pytest.mark.filterwarnings("ignore")
def test_the_example_is_a_proper_environment():
    api_test(load_callable("bazaar.py:Bazaar", EXAMPLE)())


def test_the_planted_fault_is_found_shrunk_and_then_fixed(tmp_path):
    def command(*arguments):
        done = run(*arguments, "--workers", 1, "--json", cwd=tmp_path)
        return done.status, json.loads(done.out)["findings"][0]

    _, finding = command("hunt", EXAMPLE / "bazaar.toml", "--seed", 2, "--out", "out")
    assert finding["lower_bound"] == 0.8
    assert len(finding["actions"]) <= 14
    assert {1, 2, 3} <= set(finding["actions"])  # Haggle, buy and sell.
    status, patched = command("recheck", "out", "--spec", EXAMPLE / "bazaar_fixed.toml")
    assert (status, patched["verdict"]) == (0, "fixed")
