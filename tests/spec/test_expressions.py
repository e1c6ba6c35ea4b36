import math

import numpy as np
import pytest
from hypothesis import assume, given, strategies as st

from breakplay.errors import SpecError
from breakplay.spec import syntax
from breakplay.spec.monitor import Monitor
from tests.support import ROOT, quick, spec_for

MISSING = "missing"


def readings(spec, states):
    monitor = Monitor(spec)
    memory = monitor.new_memory()
    return [monitor.read(s, 0.0, False, float(n), 0.0, memory) for n, s in enumerate(states)]


def over_time(text, states):
    values = [reading[3][0] for reading in readings(spec_for(watch={"it": text}), states)]
    return [MISSING if value != value else value for value in values]


def value(text, **state):
    return over_time(text, [state])[0]


def _formatted(patterns, *parts):
    return st.builds(str.format, st.sampled_from(patterns), *parts)


_BINARY = ["+", "-", "*", "/", "//", "%", "<", "<=", ">", ">=", "==", "!=", "and", "or"]
_expressions = st.recursive(
    st.sampled_from(["x", "y", "flag", "items[1]", "0", "1", "2.5", "7", "True", "False"]),
    lambda inner: (
        _formatted(["(-{})", "(not {})", "abs({})", "int({})", "round({})", "bool({})"], inner)
        | _formatted(
            [*(f"({{}} {op} {{}})" for op in _BINARY), "min({}, {})", "max({}, {})"], inner, inner
        )
        | _formatted(
            ["({} if {} else {})", "({} < {} <= {})", "({} in [{}, {}])", "sum([{}, {}, {}])"],
            *[inner] * 3,
        )
    ),
    max_leaves=8,
)
_states = st.fixed_dictionaries(
    {
        "x": st.integers(-20, 20),
        "y": st.integers(-80, 80).map(lambda n: n / 4),
        "flag": st.booleans(),
        "items": st.lists(st.integers(-3, 3), min_size=2, max_size=3),
    }
)


@quick
@given(_expressions, _states)
def test_results_equal_pythons(text, state):
    try:
        expected = eval(text, {}, state)
    except ZeroDivisionError:
        assume(False)
    assert value(text, **state) == expected


@quick
@given(_expressions, st.floats() | st.none(), st.floats() | st.integers())
def test_no_number_raises_and_the_distance_is_zero_exactly_at_a_hit(text, x, y):
    state = {"x": x, "y": y, "items": []}
    hit, _, (_, distance, *_), _ = readings(spec_for(unwanted=text), [state])[0]
    assert distance == 0 if hit is True else distance > 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *[("1 / 0", math.inf), ("-1 / 0", -math.inf), ("1 // 0", math.inf)],
        *[("0 / 0", MISSING), ("1 % 0", MISSING), ("sqrt(-1)", MISSING), ("(-8) ** 0.5", MISSING)],
        *[("9 ** 9 ** 9 ** 9", math.inf), ("0 ** -1", math.inf), ("1 << 10000", MISSING)],
        *[("6 & 3", 2), ("6 | 3", 7), ("6 ^ 3", 5), ("1 << 4", 16), ("0xF0 >> 4", 15)],
        *[("floor(-1.5)", -2), ("ceil(1.2)", 2), ("round(1.26, 1)", 1.3), ("hypot(3, 4)", 5)],
        *[("int(1 / 0)", math.inf), ("min([])", MISSING), ("sum([])", 0), ("[1, 2][5]", MISSING)],
    ],
)
def test_arithmetic_has_a_result_everywhere(text, expected):
    assert value(text) == expected


@pytest.mark.parametrize("state", [{}, {"x": None}, {"x": math.nan}, {"x": np.float32("nan")}])
def test_missing_values_follow_three_valued_logic(state):
    undecided = ["x + 1", "x ** 0", "x > 1", "x == x", "x != 1", "not x", "x in [1]", "x[0]"]
    undecided += ["x and True", "x or False", "1 if x else 2", "max(x, 1)", "len(x)", "any([x])"]
    assert [text for text in undecided if value(text, **state) != MISSING] == []
    for text in ("x > 1 or True", "True or x", "missing(x)", "any([x, 1])", "not (x and False)"):
        assert value(text, **state) is True
    assert value("0 if missing(x) else x", **state) == 0
    hit, abandon, *_ = readings(spec_for(unwanted="not x > 1", abandon="x != 1"), [state])[0]
    assert hit is not True
    assert abandon is not True


@pytest.mark.parametrize(
    ("text", "x", "expected"),
    [
        ("x[0] - x[1]", np.array([1, 2], dtype=np.uint8), -1),
        ("x[0] + x[-1]", b"\xff\x01", 256),
        ("x[1, 0] + x[1][1]", np.array([[1, 2], [3, 4]]), 7),
        ("sum(x[1:])", [1, 2, 3], 5),
        ('x["boss"]["hp"]', {"boss": {"hp": 3}}, 3),
        ('x["nobody"]["hp"]', {}, MISSING),
        ("x[2]", {2: 5}, 5),
        ('"key" in x', {"key", "map"}, True),
        ('"cave" in x and x != "cave"', "ice cave", True),
        ("x == [1, 2]", np.array([1, 2]), True),
        ("[1, 2] in x", [(1, 2)], True),
        ("x == x", (np.arange(2), np.arange(3)), True),
        ("x == [[0, 1], [0, 2]]", (np.arange(2), np.arange(2)), False),
        ("x + 1", np.array([2.0]), 3),
        ("x > 1", 10**400, True),
    ],
    ids=lambda value: "set" if isinstance(value, set) else repr(value)[:25],
)
def test_values_of_every_shape(text, x, expected):
    assert value(text, x=x) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("prev(x)", [MISSING, 1, 2, 0, 3, MISSING]),
        ("prev(prev(x))", [MISSING, MISSING, 1, 2, 0, 3]),
        ("start(x)", [1] * 6),
        ("start(prev(x))", [MISSING, 1, 1, 1, 1, 1]),
        ("ever(x == 1)", [True] * 6),
        ("ever(x == 3)", [False, False, False, True, True, True]),
        ("count(x > 0)", [0, 1, 1, 2, 2, 3]),
        ("streak(x < 4)", [0, 1, 2, 3, 0, 0]),
        ("step == 5 and ever(x == 0)", [False] * 5 + [True]),
        ("ever(x == 3 and ever(x == 0))", [False] * 3 + [True] * 3),
        ("ever(x == 0 and ever(x == 3))", [False] * 6),
    ],
)
def test_functions_over_time(text, expected):
    assert over_time(text, [{"x": x} for x in (1, 2, 0, 3, None, 4)]) == expected


@pytest.mark.parametrize("place", [[0], np.zeros(1)])
def test_prev_is_not_fooled_by_a_value_changed_in_place(place):
    def states():
        for _ in range(3):
            place[0] += 1
            yield {"x": place}

    assert over_time("x[0] - prev(x)[0]", states()) == [MISSING, 1, 1]


def test_watch_names_read_each_other_in_any_order():
    spec = spec_for(watch={"far": "gap > 2", "gap": "abs(x - 5)"}, unwanted="far", near="gap")
    hit, _, (near, *_), _ = readings(spec, [{"x": 1}])[0]
    assert (hit, near) == (True, 4)


def test_a_games_own_score_replaces_the_sum_of_rewards():
    monitor = Monitor(spec_for(unwanted="score == 7"))
    assert monitor.read({}, 1.0, False, 1.0, 7.0, [])[0] is True
    assert monitor.read({"score": 2}, 1.0, False, 1.0, 7.0, [])[0] is False


def test_the_distance_falls_as_a_condition_comes_nearer():
    states = [{"x": x, "y": y} for x, y in ((0, 9), (4, 9), (4, 2), (10, 2), (10, 1), (10, 0))]
    distances = [r[2][1] for r in readings(spec_for(unwanted="x >= 10 and y < 1"), states)]
    assert distances == sorted(set(distances), reverse=True)
    assert distances[-1] == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x.real", "attributes are not allowed"),
        ("().__class__", "attributes are not allowed"),
        ("__import__('os')", "no function"),
        ("open('file')", "no function"),
        ("eval('1')", "no function"),
        ("x.pop()", "no function"),
        ("(lambda: 1)()", "no function"),
        *((text, "is not allowed") for text in ("[a for a in x]", "f'{x}'", "(y := 1)", "{1: 2}")),
        *((text, "is not allowed") for text in ("max(*x)", "x is None", "x == None", "b'a'", "~x")),
        ("max(x, key=abs)", "no named arguments"),
        ("abs(1, 2)", "takes one argument"),
        *((text, "cannot read") for text in ("import os", "1; 2", "a) + (b", "a), (b", "x\0")),
        ("x = 1", 'write "==" for "="'),
        ("(x > 1", "Expressions are written as in Python"),
        (" ", "empty"),
        ("x + " * 600 + "x", "over 2000 characters"),
        ("-" * 41 + "x", "over 40 levels"),
        ("-" * 1999 + "x", "over 40 levels"),
        ("9" * 400, "too large"),
    ],
    ids=lambda value: repr(value)[:25],
)
def test_what_is_outside_the_language_is_refused(text, message):
    with pytest.raises(ValueError, match=message):
        syntax.parse(text)


@pytest.mark.parametrize("name", ["__builtins__", "state", "memory", "v0", "load", "abs", "inf"])
def test_a_name_reaches_only_the_games_state(name):
    assert value(name) == MISSING
    assert value(name, **{name: 3}) == 3


def test_text_stays_text():
    text = "'\n); raise SystemExit #\"\\"
    assert value(repr(text)) == text


def test_the_largest_specs_compile():
    watch = {f"w{n}": f"w{n + 1} and w{n + 1}" for n in range(99)} | {"w99": "x > 0"}
    for unwanted in ("w0", " or ".join("x" * 400), "<=".join("x" * 660)):
        assert readings(spec_for(watch=watch, unwanted=unwanted), [{"x": 1}])[0][0] is True


@pytest.mark.parametrize(
    ("text", "x", "message"),
    [
        ("x > 1", np.zeros(3), "expected a number, but got a list of 3. Pick one item"),
        ("x * 1000000000", "a", "expected a number, but got the text 'a'"),
        ("x[0]", 4, "the number 4 has no items"),
        ("x[1:]", {}, "a key must be text or a number"),
        ("sum(x)", np.zeros(100_001), "the limit is 100,000"),
        ("len([[[x]]])", 1, "two deep at most"),
    ],
    ids=lambda value: repr(value)[:25],
)
def test_a_wrong_type_is_a_problem_of_its_key(text, x, message):
    monitor = Monitor(spec_for(watch={"fine": "1"}, abandon=text))
    with pytest.raises(TypeError) as caught:
        monitor.read({"x": x}, 0.0, False, 3.0, 0.0, [])
    problem = monitor.explain(caught.value)
    assert isinstance(problem, SpecError)
    assert str(problem).startswith("test.toml, [target] abandon: at step 3, ")
    assert message in str(problem)


def test_the_manual_lists_every_function():
    manual = (ROOT / "docs/spec.md").read_text(encoding="utf-8")
    assert [name for name in syntax.FUNCTIONS if f"`{name}(" not in manual] == []
