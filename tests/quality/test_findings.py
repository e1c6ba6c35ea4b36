"""Are findings different, short, and honest about their timing?"""

import random

import numpy as np
import pytest

from benchmarks.inline import InlinePool
from breakplay.play.player import Job, Player
from breakplay.report import verdicts
from breakplay.search.held import held_inputs
from tests import exploits
from tests.support import hunt_here, spec_for

EXITS = {"unwanted": "out", "steps": 60}


def ending(game, actions, seed):
    state, reward = game.reset(seed), 0
    for action in actions:
        state, reward, done = game.step(action)
        if done or reward:
            break
    return state, reward


def way_of(finding):
    ways = [ending(exploits.Exits(), finding.actions, seed)[0]["way"] for seed in range(100)]
    way = max(set(ways), key=ways.count)
    assert ways.count(way) >= 80
    return way


def test_the_gate_is_a_hundred_times_easier_than_the_other_exits():
    spec = spec_for(exploits.Exits, kinds=["way"], **EXITS)
    pool, rng = InlinePool(spec), np.random.default_rng(0)
    controls = Player(exploits.Exits(), spec).controls
    jobs = ((Job(0, seed, held_inputs(controls, rng, 60)),) for seed in range(3000))
    ways = [played.result.group for played in pool.map(Player.play, jobs)]
    assert ways.count(("gate",)) > 100 * max(ways.count(("drain",)), ways.count(("ladder",)), 1)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("named", "kinds"), [(True, ["way"]), (True, []), (False, [])])
def test_it_finds_all_three_exits(tmp_path, named, kinds, seed):
    spec = spec_for(exploits.Exits, {"named": named}, kinds=kinds, **EXITS)
    outcome = hunt_here(spec, tmp_path, "default", seed=seed, budget=500_000, findings=3)
    assert sorted(map(way_of, outcome.findings)) == ["drain", "gate", "ladder"]
    for item in outcome.evidence:
        if kinds:
            assert item.finding.group == {"way": way_of(item.finding)}
        else:
            assert {contrast.name for contrast in item.apart} <= ({"way"} if named else {"x", "y"})
            assert " at the hit, not " in verdicts.distinction(item)


@pytest.mark.parametrize("strategy", ["default", "random"])
def test_one_exit_is_one_finding_however_many_are_asked_for(tmp_path, strategy):
    spec = spec_for(exploits.Exits, {"named": False, "closed": ["drain", "ladder"]}, **EXITS)
    outcome = hunt_here(spec, tmp_path, strategy, budget=100_000, findings=5)
    assert (len(outcome.findings), outcome.stopped) == (1, "budget")
    assert [file.name for file in tmp_path.glob("finding-*")] == ["finding-1.json"]


@pytest.mark.parametrize("seed", range(5))
def test_padding_is_shrunk_away(tmp_path, seed):
    dice, core = random.Random(seed), list(exploits.Padded.CORE)
    padded = [dice.randrange(6) for _ in range(90)] + core
    outcome = hunt_here(
        spec_for(exploits.Padded, steps=100), tmp_path, start=[padded], budget=10**5
    )
    (finding,) = outcome.findings
    assert (finding.actions, finding.shrunk_from.steps) == (core, 100)
    assert finding.rate.lower >= 0.8
    assert [part.hits for part in finding.knockouts] == [0] * 10


def test_analogue_values_become_round_and_unused_controls_rest(tmp_path):
    (finding,) = hunt_here(spec_for(exploits.Stick, steps=40), tmp_path, budget=10**5).findings
    (x, y, unused), *others = finding.actions
    assert others == [[x, y, unused]] * 2
    assert (x, unused) == (1, 0)
    assert y == pytest.approx(round(y, 1))


def test_the_moment_after_which_inputs_do_not_matter(tmp_path):
    spec = spec_for(
        options={"slip": 0, "code": [2] * 50}, unwanted="ever(pins == 5) and step == 30", steps=30
    )
    (item,) = hunt_here(spec, tmp_path, "default").evidence
    assert item.finding.decided.start == 5
    assert all(part.hits == part.runs for part in item.finding.knockouts if part.start >= 5)
    assert "all but certain after 5 steps" in verdicts.certainty(item.finding, None)


LEDGES = {"unwanted": "way != ''", "kinds": ["way"], "steps": 60}
CLIP = [0] * 12 + [1]


def test_a_frame_perfect_exploit_ranks_below_a_forgiving_one(tmp_path):
    spec = spec_for(exploits.Ledges, **LEDGES)
    outcome = hunt_here(spec, tmp_path, "default", start=[CLIP], findings=2, budget=10**5)
    squeeze, clip = outcome.findings
    assert (squeeze.group, clip.group) == ({"way": "squeeze"}, {"way": "clip"})
    assert clip.found_at_step < squeeze.found_at_step
    assert clip.tolerance < 0.3 < squeeze.tolerance
    assert verdicts.timing(clip, 60).startswith("Its timing must be exact")


def test_a_player_table_rules_the_frame_perfect_one_out(tmp_path):
    player = {"shortest_hold": 0.08, "inputs_per_second": 6, "jitter": 0.03}
    spec = spec_for(exploits.Ledges, player=player, **LEDGES)
    outcome = hunt_here(spec, tmp_path, "default", start=[CLIP], findings=2, budget=10**5)
    (finding,) = outcome.findings
    assert (finding.group, finding.spec["player"]) == ({"way": "squeeze"}, player)
    assert finding.actions.index(2) > 6, "it leaves room for being early"


@pytest.mark.parametrize("strategy", ["default", "random", "paper"])
def test_no_strategy_gets_round_the_shortest_hold(tmp_path, strategy):
    spec = spec_for("DrawnLock", player={"shortest_hold": 0.2})
    assert not hunt_here(spec, tmp_path, strategy, start=[[2, 0, 1]]).findings


@pytest.mark.parametrize("text", [False, True])
def test_exits_are_told_apart_by_an_id_alone(tmp_path, text):
    spec = spec_for(exploits.Rooms, {"text": text}, steps=15)
    findings = hunt_here(spec, tmp_path, "default", budget=100_000, findings=3).findings
    ends = [ending(exploits.Rooms(), finding.actions, 0)[0]["room"] for finding in findings]
    assert sorted(ends) == [20, 21, 22]
