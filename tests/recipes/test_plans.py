"""Plans as text, as files and in play."""

import json
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given, strategies as st

from breakplay import BreakplayError
from breakplay.exploits.play import Player, trial_of
from breakplay.exploits.play.journal import codec
from breakplay.exploits.play.probe import profile
from breakplay.exploits.search.plans.run import run_of
from breakplay.exploits.search.plans.table import Table
from breakplay.recipes.plans import linear
from breakplay.recipes.plans.document import document_of, plan_of
from breakplay.recipes.translate import slots_of
from breakplay.report.plans import in_words
from breakplay.spec.readout import Readout
from tests.reactive import Follow, Gates, Parry, Trade
from tests.support import quick, spec_for

PARRY = {
    "stages": [
        {"rules": [{"if": "windup", "do": "parry"}, {"if": "stunned", "do": "strike"}], "else": 0}
    ]
}


def player_for(game, options=None, **player):
    spec = spec_for(game, options, unwanted="False", steps=60, player={"sees": "all", **player})
    return Player(game(**options or {}), spec)


def read(document, player):
    return plan_of(document, slots_of(player.controls), 60).fitted(player.limits)


def played(document, player, seed=0):
    """The values before each step, and each action in words."""
    states = []
    trial = trial_of(read(document, player), seed)
    result = player.play(trial, lambda action, state, *_: states.append(state))
    return states, result.played.labels(player.controls)


numbers = st.sampled_from([0, 1, -1, 2, 0.5, -0.25, 18, 1e-3])
terms = st.sampled_from(["a", "b", "c[1]", "(a - prev(a))", "abs(a - b)", "step % 3", "-b"])
sums = st.lists(st.tuples(numbers, terms), min_size=1, max_size=3).map(
    lambda parts: " - ".join(f"{weight} * ({term})" for weight, term in parts)
)
clauses = st.one_of(
    st.builds("{} {} {}".format, sums, st.sampled_from(["<", "<=", ">", ">="]), sums | numbers),
    st.sampled_from(["flag", "not flag", "word == 'x'", "word != 'y'", "(a > 1 or flag)"]),
)


@quick
@given(st.lists(clauses, min_size=1, max_size=3).map(" and ".join), st.randoms())
def test_a_test_means_the_same_after_it_is_taken_apart(test, dice):
    parts = linear.clauses_of(test)
    texts = [test, linear.test_of(parts), str(parts[0]), str(linear.opposite(parts[0]))]
    readout = Readout({}, texts)
    memory = list(readout.memory)
    for step in range(6):
        a, b, c = (dice.randrange(-64, 64) / 8 + 0.01 * np.pi**n for n in (1, 2, 3))
        state = {"a": a, "b": b, "c": [0, c], "flag": a > b, "word": dice.choice("xy")}
        before, after, first, opposite = readout.read(state, 0.0, float(step), 0.0, memory, None)
        assert not step or (before == after and first != opposite)


def test_the_first_rule_that_holds_decides():
    states, labels = played(PARRY, player_for(Parry))
    wanted = ["parry" if s["windup"] else "strike" if s["stunned"] else "wait" for s in states]
    assert labels == wanted[:-1] and {"parry", "strike"} < set(labels)


def test_reaction_delays_what_is_seen_but_not_the_clock():
    opening = {"stages": [{"do": "roll", "steps": 2}, *PARRY["stages"]]}
    states, labels = played(opening, player_for(Parry, reaction=0.25))
    late = ["parry" if s["windup"] else "strike" if s["stunned"] else "wait" for s in states]
    assert labels == (["roll"] * 2 + ["wait"] * 3 + late)[: len(labels)] and "parry" in labels


def test_stages_end_by_test_or_time_and_the_last_ends_the_plan():
    stages = [{"do": "wait", "until": "windup"}, {"do": "parry", "steps": 2}]
    states, labels = played({"stages": stages}, player_for(Parry))
    first = [state["windup"] for state in states].index(True)
    assert labels == ["wait"] * first + ["parry"] * 2


FLICKER = {"stages": [{"rules": [{"if": "weather > 4", "do": "buy"}], "else": "sell"}]}


@pytest.mark.parametrize("limit", [{"shortest_hold": 1.0}, {"inputs_per_second": 1}])
def test_the_hands_limits_hold(limit):
    lengths = [
        len(list(same)) for _, same in groupby(played(FLICKER, player_for(Trade, **limit))[1])
    ]
    assert min(lengths[:-1]) == 4 and len(lengths) > 5


def test_jitter_moves_a_change_both_ways_but_never_before_its_cue():
    player, lags = player_for(Parry, reaction=0.1, jitter=0.1), set()
    plan = {"stages": [{"do": "wait", "until": "windup"}, {"do": "parry"}]}
    for seed in range(80):
        states, labels = played(plan, player, seed)
        lags.add(labels.index("parry") - [state["windup"] for state in states].index(True))
    assert min(lags) == 0 and {1, 2, 3, 4} < lags


def test_a_rule_whose_move_is_masked_is_passed_over():
    rules = [{"if": f"sign == '{name}'", "do": name} for name in ("red", "green", "blue")]
    states, labels = played({"stages": [{"rules": rules, "else": "red"}]}, player_for(Gates))
    assert labels[1::2] == ["rest"] * 30 and states[-1]["passed"] == 30


FOLLOW = {
    "stages": [
        {
            "rules": [{"if": "abs(spot[0] - me['x']) < 1", "do": {"dig": 1}}],
            "else": {"stick": "spot[0] - me['x']", "dig": 0},
        }
    ]
}


def test_each_control_has_its_own_first_rule_and_may_be_computed():
    states, _ = played(FOLLOW, player_for(Follow))
    assert states[-1]["close"] > 50


STAGED = {
    "stages": [
        {"do": "buy", "steps": 3},
        {"rules": [{"if": "step % 3 < 1", "do": 1}], "else": 0, "until": "streak(price > 21) == 2"},
        {"rules": [{"if": "price - prev(price) > 0.45 and not stock", "do": "buy"}], "else": 2},
    ]
}


@pytest.mark.parametrize("reaction", [0, 0.5])
@pytest.mark.parametrize(("game", "document"), [(Trade, STAGED), (Parry, PARRY), (Follow, FOLLOW)])
def test_recorded_runs_tell_what_a_plan_would_play(game, document, reaction):
    player = player_for(game, reaction=reaction)
    seen, plan = profile(player, 1000), read(document, player)
    results = [player.play(trial_of(plan, seed, layout=seen.layout)) for seed in range(5)]
    runs = [run_of(r, 0, list(seen.senses.values()), False, seen.controls.width) for r in results]
    table = Table(runs, {text: row for row, text in enumerate(seen.senses)}, seen.limits.reaction)
    assert table.decisions(plan.stages, seen.controls) == pytest.approx(table.played, abs=1e-5)


@pytest.mark.parametrize(("game", "document"), [(Trade, STAGED), (Follow, FOLLOW)])
def test_a_plan_survives_its_file_and_the_journal(game, document):
    player = player_for(game)
    plan, slots = read(document, player), slots_of(player.controls)
    assert plan_of(json.loads(json.dumps(document_of(plan, slots))), slots) == plan
    assert codec.unpack(codec.pack([plan]))[0].key == plan.key


def test_a_plan_in_words():
    player = player_for(Trade)
    assert in_words(document_of(read(STAGED, player), slots_of(player.controls)), 4) == (
        "For 0.8 s: buy. Then until price > 21 for exactly 2 steps: "
        "If in the first 1 of every 3 steps: buy. Otherwise: wait. "
        "Then: If change in price > 0.45 and not stock: buy. Otherwise: sell."
    )


def rule(test="windup", move="parry"):
    return {"stages": [{"rules": [{"if": test, "do": move}]}]}


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (rule(move="pary"), 'stage 1, rule 1: the game has no action "pary". Did you mean "parry"'),
        (rule(move=7), "7 is not a move"),
        (rule(move=1.5), "1.5 is not a move"),
        (rule(move=[1, 2]), "2 of the game's controls"),
        (rule("windup && hp > 1"), 'write "and"'),
        (rule("__import__('os').system('x')"), "no function"),
        (rule(3), "an expression in quotes"),
        ({"stages": [{"rules": [{"when": "windup", "do": 1}]}]}, 'unknown key "when"'),
        ({"stages": [{"do": 1}, {"do": 2}]}, "stage 1 never ends"),
        ({"stages": [{"do": 1, "steps": 0}]}, "from 1 to 100,000"),
        ({"stages": [{"do": 1, "steps": 1}] * 101}, "1 to 100"),
        ({"rules": []}, 'unknown key "rules"'),
    ],
)
def test_a_bad_plan_is_refused_with_its_cause(document, message):
    with pytest.raises(BreakplayError, match=message):
        read(document, player_for(Parry))


FOLLOWER = player_for(Follow)
keys = st.sampled_from(["stages", "rules", "if", "do", "else", "until", "steps", "stick"])
leaves = st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(["close", "("])
documents = st.recursive(
    leaves, lambda inner: st.lists(inner) | st.dictionaries(keys, inner), max_leaves=6
)


@quick
@given(documents, documents)
def test_any_json_is_a_plan_or_is_refused(stage, move):
    player = FOLLOWER
    for document in ({"stages": [stage]}, rule("close", move)):
        try:
            plan = read(document, player)
        except BreakplayError as error:
            assert str(error).startswith(("stage 1", "the plan"))
        else:
            assert player.play(trial_of(plan.lasting(3), 0)).steps <= 3 and in_words(document, 1)
