"""Whole hunts, played in this process."""

import json
import re
from itertools import count

import numpy as np
import pytest

from breakplay import BreakplayError, Trial, load_finding
from breakplay.search import STRATEGIES
from tests import games
from tests.support import hunt_here, spec_for

each_strategy = pytest.mark.parametrize("strategy", list(STRATEGIES))
IMPOSSIBLE = "pins > 3"


def repeating(*actions):
    class Repeating:
        def __init__(self, problem):
            self.inputs, self.ids = problem.controls.inputs(actions), count()

        def ask(self, count):
            return [Trial(next(self.ids), self.inputs)]

        def tell(self, result):
            return self.inputs if result.hit else None

    return Repeating


@each_strategy
@pytest.mark.parametrize("space", games.SPACES)
def test_a_finding_in_every_action_space_replays_in_plain_gymnasium(tmp_path, space, strategy):
    outcome = hunt_here(spec_for("Arcade", {"space": space}), tmp_path, strategy, budget=100_000)
    actions = json.loads(outcome.findings[0].file.read_text())["actions"]
    env = games.Arcade(space, strict=False)
    env.reset(seed=0)
    assert [env.step(action)[1] for action in actions] == [0] * (len(actions) - 1) + [1]


@each_strategy
@pytest.mark.parametrize("game", ["Cards", "MaskedCards"])
def test_a_finding_holds_legal_actions_and_their_indices(tmp_path, game, strategy):
    spec = spec_for(game, unwanted="played[1:] == [14, 10]", steps=5)
    finding = load_finding(hunt_here(spec, tmp_path, strategy, budget=100_000).findings[0].file)
    hand = [10, 11, 12, 13, 14]
    assert [hand.pop(index % len(hand)) for index in finding.indices] == finding.actions
    assert finding.actions[1:] == [14, 10]


@each_strategy
def test_a_target_can_be_about_a_sequence_of_states(tmp_path, strategy):
    spec = spec_for(options={"slip": 0}, unwanted="done and ever(pins < prev(pins))")
    outcome = hunt_here(spec, tmp_path, strategy, budget=500_000)
    assert re.search("C.*CAB$", "".join(outcome.evidence[0].labels))


def test_each_kind_gets_one_finding(tmp_path):
    spec = spec_for("Doors", unwanted="out", kinds=["route"])
    outcome = hunt_here(spec, tmp_path, findings=3)
    assert sorted(f.group["route"] for f in outcome.findings) == ["chimney", "window"]
    assert outcome.stopped == "budget"


@each_strategy
@pytest.mark.parametrize("game", ["Lock", "SavingLock"])
@pytest.mark.parametrize("budget", [1, 7, 30, 250, 1000, 20_000])
def test_steps_are_counted_truly_and_the_budget_caps_them(tmp_path, game, strategy, budget):
    spec = spec_for(game, {"log": str(tmp_path / "log")})
    outcome = hunt_here(spec, tmp_path, strategy, budget=budget, findings=1000)
    assert outcome.steps == (tmp_path / "log").read_text().count(".")
    assert outcome.spent["search"] + outcome.spent["confirmation"] <= budget
    found = len(outcome.findings)
    assert outcome.spent["report"] <= 8 * (100 + 10 * found)
    assert outcome.spent["shrinking"] <= 8 * (2000 + 900 + 700) * found
    assert found or outcome.steps <= budget


def test_confirmation_plays_on_seeds_of_its_own(tmp_path):
    spec = spec_for(options={"slip": 0, "log": str(tmp_path / "log")}, search={"shrink_runs": 0})
    outcome = hunt_here(spec, tmp_path, repeating(*"CABAAA"))
    (finding,) = outcome.findings
    assert (str(finding.rate), finding.actions) == ("23 of 23 runs (at least 80%)", [2, 0, 1])
    assert outcome.spent["confirmation"] == 23 * 3
    assert finding.found_at_step == outcome.spent["search"] + outcome.spent["confirmation"]
    seeds = re.findall(r"\d+", (tmp_path / "log").read_text())
    seeds = [seed for seed in seeds if int(seed) != finding.seed]  # The report plays it again.
    seeds = [seed for seed in seeds if int(seed) > 10_000]  # So does the quick check, its own.
    assert len(set(seeds)) == len(seeds)


@each_strategy
def test_a_game_that_wins_70_percent_yields_nothing_in_20_hunts(tmp_path, strategy):
    spec = spec_for("Coin", {"chance": 0.7}, steps=4)
    outcomes = [hunt_here(spec, tmp_path, strategy, seed=seed, budget=10_000) for seed in range(20)]
    assert [outcome.findings for outcome in outcomes] == [[]] * 20
    assert {outcome.stopped for outcome in outcomes} == {"budget"}
    assert all("no sequence was proved" in " ".join(outcome.advice) for outcome in outcomes)


@each_strategy
def test_the_same_game_yields_a_finding_at_a_lower_rate(tmp_path, strategy):
    spec = spec_for("Coin", {"chance": 0.7}, steps=4, rate=0.5, search={"flag_hits": 7})
    (finding,) = hunt_here(spec, tmp_path, strategy).findings
    assert 0.5 <= finding.rate.lower <= 0.75


@pytest.mark.parametrize(
    ("target", "advice"),
    [
        ({"near": "9 - pins"}, "near (9 - pins) fell to 6"),
        ({}, 'the distance to "pins > 3" fell to'),
        ({"near": "5"}, "the distance was always 5"),
        ({"near": "pins / 0 - pins / 0"}, "near never had a value"),
        ({"abandon": "step == 2"}, "Try a looser abandon"),
    ],
)
def test_an_empty_hunt_says_how_near_it_came_and_claims_no_safety(tmp_path, target, advice):
    outcome = hunt_here(spec_for(unwanted=IMPOSSIBLE, **target), tmp_path, budget=3000)
    assert (outcome.findings, outcome.stopped) == ([], "budget")
    assert "That does not show that no exploit exists." in outcome.advice[0]
    assert advice in " ".join(outcome.advice)


def test_a_hunt_that_ends_in_confirmation_says_so(tmp_path):
    outcome = hunt_here(spec_for(options={"slip": 0}), tmp_path, repeating(*"CAB"), budget=70)
    assert outcome.findings == []
    assert "while a candidate was being confirmed" in " ".join(outcome.advice)
    assert "confirming" in outcome.inconclusive


@each_strategy
@pytest.mark.parametrize("steps", [5000, 100_000])
def test_a_long_step_limit_does_not_use_up_a_small_budget(tmp_path, strategy, steps):
    spec = spec_for(options={"slip": 0, "code": [2]}, steps=steps)
    assert hunt_here(spec, tmp_path, strategy, budget=30_000).findings


@each_strategy
def test_a_hunt_starts_from_what_it_is_given(tmp_path, strategy):
    code = np.random.default_rng(0).integers(3, size=30).tolist()
    spec = spec_for(options={"code": code, "slip": 0}, steps=30)
    (tmp_path / "actions.json").write_text(json.dumps(["ABC"[action] for action in code]))
    (first,) = hunt_here(spec, tmp_path / "first", strategy, start=[code]).findings
    for source in (first, first.file, tmp_path / "first", tmp_path / "actions.json"):
        outcome = hunt_here(spec, tmp_path / "again", strategy, start=[source])
        assert outcome.findings[0].actions == code


@pytest.mark.parametrize(
    ("text", "message"),
    [("[0, 9]", "Action 2, 9, is not in"), ("[]", "one action a step"), ("0,", "not valid JSON")],
)
def test_a_bad_start_is_explained(tmp_path, text, message):
    (tmp_path / "start.json").write_text(text)
    with pytest.raises(BreakplayError, match=message):
        hunt_here(spec_for(), tmp_path, start=[tmp_path / "start.json"])


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: 1 / 0, "The strategy failed: ZeroDivisionError"),
        (lambda: [(0, [[0]])], "not a list of Trial"),
        (lambda: [Trial(0, [0, 1])], "1 to 8 rows and 1 columns"),
        (lambda: [Trial(0, np.zeros((9, 1)))], "1 to 8 rows"),
        (lambda: [Trial(0, [[3]])], "outside controls.low to controls.high"),
    ],
)
def test_a_faulty_strategy_is_explained(tmp_path, ask, message):
    class Faulty(repeating(0)):
        def ask(self, count):
            return ask()

    outcome = hunt_here(spec_for(), tmp_path, Faulty)
    assert outcome.stopped == "error"
    assert message in outcome.error


def test_a_strategy_with_nothing_to_ask_ends_the_hunt(tmp_path):
    class Idle(repeating(0)):
        def ask(self, count):
            return []

    assert hunt_here(spec_for(), tmp_path, Idle).stopped == "exhausted"


@pytest.mark.parametrize(("game", "used"), [("SavingLock", True), ("ForgetfulLock", False)])
def test_saved_states_skip_prefixes_only_if_they_are_sound(tmp_path, game, used):
    skipped, promised = [], set()

    class Observer(repeating(*[0] * 20)):
        observes = True

        def __init__(self, problem):
            super().__init__(problem)
            self.restores = problem.restores

        def ask(self, count):
            promised.add(self.restores)
            return [Trial(next(self.ids), self.inputs, world=0)]

        def tell(self, result):
            skipped.append(result.skipped)

    options = {"slip": 0.5, "code": [0] * 50, "log": str(tmp_path / "log")}
    outcome = hunt_here(spec_for(game, options, steps=40), tmp_path, Observer, budget=1000)
    assert any(skipped) is used
    assert promised == {used}
    assert ("save and restore were not used" in outcome.advice[0]) is not used
    assert outcome.steps == (tmp_path / "log").read_text().count(".")
