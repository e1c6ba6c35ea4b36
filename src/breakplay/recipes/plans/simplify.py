"""Simpler forms of a plan: fewer stages, rules, clauses and terms, and rounder numbers."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from functools import partial

from breakplay.core.controls import Controls
from breakplay.recipes.plans.linear import (
    Clause,
    Comparison,
    Signal,
    clauses_of,
    opposite,
    sum_of,
    sum_text,
    test_of,
)
from breakplay.recipes.plans.stages import Rule, Stage, Stages, put, without_stage
from breakplay.spec.readout import values_in

Edits = Callable[[Stages, Controls], Iterator[Stages]]

_STAGE, _RULE, _CLAUSE, _TERM, _INPUT, _DIGIT = 3.0, 4.0, 2.0, 1.0, 0.25, 0.1


def complexity(stages: Stages, controls: Controls) -> float:
    total, rest = 0.0, controls.rest.tolist()
    for stage in stages:
        total += _STAGE + _RULE * len(stage.tests) + _TERM * bool(stage.steps and stage.until)
        for clause in (clause for test in stage.tests for clause in clauses_of(test)):
            total += _CLAUSE
            total += _TERM if isinstance(clause, str) else _size(clause.signal, clause.threshold)
        for item, idle in (pair for move in stage.moves for pair in zip(move, rest, strict=True)):
            if isinstance(item, str):
                total += _RULE + _size(*sum_of(item))
            elif item is not None and item != idle:
                total += _INPUT + _DIGIT * (_digits(item) if item % 1 else 0)
    return total


def awkwardness(stages: Stages, controls: Controls) -> float:
    """What makes it harder to read, but no larger: negations, and a default that acts."""
    clauses = (own for stage in stages for test in stage.tests for own in clauses_of(test))
    texts = [clause for clause in clauses if isinstance(clause, str)]
    marks = sum(text.count("(") + 2 * text.count("!=") + text.count("not ") for text in texts)
    rest = tuple(controls.rest.tolist())
    return _TERM / 2 * marks + _INPUT * sum(s.otherwise != rest for s in stages if s.rules)


def with_signal(stage: Stage, old: Signal, new: Signal, shift: float = 0.0) -> Stage:
    """Wherever it has the one signal it gets the other, whose thresholds are `shift` higher."""

    def clause(own: Clause) -> Clause:
        if isinstance(own, Comparison) and dict(own.signal) == dict(old):
            return Comparison(new, own.symbol, float(f"{own.threshold + shift:.10g}"))
        return own

    def test(text: str) -> str:
        clauses = tuple(map(clause, clauses_of(text)))
        return text if clauses == clauses_of(text) else test_of(clauses)

    def amount(text: str) -> str:
        signal, constant = sum_of(text)
        is_same = dict(signal) == dict(old)
        return sum_text(new, float(f"{constant - shift:.10g}")) if is_same else text

    return stage.rewritten(test, amount)


def signals_of(stage: Stage) -> list[Signal]:
    clauses = (clause for test in stage.tests for clause in clauses_of(test))
    signals = [clause.signal for clause in clauses if isinstance(clause, Comparison)]
    signals += [signal for text in stage.amounts if (signal := sum_of(text)[0])]
    return list(dict.fromkeys(signals))


def _size(signal: Signal, number: float) -> float:
    numbers = (number, *(abs(weight) for _, weight in signal if abs(weight) != 1))
    terms = sum(_TERM * len(values_in(term)) + _TERM / 2 * term.count("(") for term, _ in signal)
    return terms + _DIGIT * sum(map(_digits, numbers))


def _digits(number: float) -> float:
    """Significant ones. A last 5 counts for half."""
    digits = f"{abs(number):.11e}".partition("e")[0].replace(".", "").rstrip("0")
    return len(digits) - 0.5 * (len(digits) > 1 and digits[-1] == "5")


def _rounder(number: float) -> Iterator[float]:
    """The roundest first."""
    if number and math.isfinite(number):
        yield 0.0
        power = 10.0 ** math.floor(math.log10(abs(number)))
        for unit in (power, power / 2, power / 10, power / 100):
            near = round(number / unit)
            for count in (near, near + (1 if near * unit < number else -1)):
                if _digits(value := float(f"{count * unit:.10g}")) < _digits(number):
                    yield value


def _fewer_stages(stages: Stages, _: Controls) -> Iterator[Stages]:
    size = len(stages) // 2
    while size > 1:
        for start in range(0, len(stages) - size, size):
            yield stages[:start] + stages[start + size :]
        yield without_stage(stages[: len(stages) - size + 1], len(stages) - size)
        size //= 2
    for index in range(len(stages)) if len(stages) > 1 else ():
        yield without_stage(stages, index)
    for index in range(len(stages) - 1):
        first, second = stages[index : index + 2]
        steps = first.steps and second.steps and first.steps + second.steps
        for kept in (first, second):
            both = kept._replace(until=second.until, steps=steps)
            yield (*stages[:index], both, *stages[index + 2 :])


def _in_each_stage(
    edits: Callable[[Stage, Controls], Iterator[Stage]], stages: Stages, controls: Controls
) -> Iterator[Stages]:
    for index, stage in enumerate(stages):
        yield from (put(stages, index, edited) for edited in edits(stage, controls))


def _fewer_rules(stage: Stage, _: Controls) -> Iterator[Stage]:
    for index, rule in enumerate(stage.rules):
        yield (without := stage._replace(rules=put(stage.rules, index)))
        slots = zip(rule.move, stage.otherwise, strict=True)
        yield without._replace(otherwise=tuple(old if new is None else new for new, old in slots))
    if stage.until and stage.steps:
        yield from (stage._replace(until=None), stage._replace(steps=None))


def _fewer_clauses(stage: Stage, _: Controls) -> Iterator[Stage]:
    for index, clauses in enumerate(map(clauses_of, stage.tests)):
        for place in range(len(clauses)) if len(clauses) > 1 else ():
            yield stage.with_test(index, test_of(put(clauses, place)))
        for place, clause in enumerate(clauses):
            for side in _sides(clause):
                yield stage.with_test(index, test_of(put(clauses, place, side)))


def _sides(clause: Clause) -> Iterator[Clause]:
    """The two halves of a test of how far a sum is from zero."""
    if isinstance(clause, Comparison) and len(clause.signal) == 1 and clause.signal[0][1] == 1:
        inside = re.fullmatch(r"abs\(([^()]+)\)", clause.signal[0][0])
        for sign in ("", "-") if inside else ():
            yield from clauses_of(
                f"{sign}({inside and inside[1]}) {clause.symbol} {clause.threshold}"
            )


def _inverted(stage: Stage, _: Controls) -> Iterator[Stage]:
    """A rule's move becomes the default, and the default a rule for when a clause fails."""
    for index, (test, move) in enumerate(stage.rules):
        for clause in clauses_of(test) if None not in move else ():
            rules = (*put(stage.rules, index), Rule(str(opposite(clause)), stage.otherwise))
            yield stage._replace(rules=rules, otherwise=move)


def _untimed(stage: Stage, _: Controls) -> Iterator[Stage]:
    """A test of how long something has held, or whether it did, becomes a test of that thing."""
    for index, clauses in enumerate(map(clauses_of, stage.tests)):
        for place, clause in enumerate(clauses):
            if timed := re.match(r"(?:streak|prev)\(([^()]+)\)", str(clause)):
                yield stage.with_test(index, test_of(put(clauses, place, timed[1])))


def _plainer_signals(stage: Stage, _: Controls) -> Iterator[Stage]:
    for signal in signals_of(stage):
        for place, (term, weight) in enumerate(signal):
            for new in (0.0, math.copysign(1, weight), *_rounder(weight)):
                if plainer := put(signal, place, *[(term, new)] * bool(new)):
                    yield with_signal(stage, signal, plainer)


def _rounder_thresholds(stage: Stage, _: Controls) -> Iterator[Stage]:
    for index, clauses in enumerate(map(clauses_of, stage.tests)):
        for place, clause in enumerate(clauses):
            if isinstance(clause, Comparison):
                for threshold in _rounder(clause.threshold):
                    rounder = put(clauses, place, clause._replace(threshold=threshold))
                    yield stage.with_test(index, test_of(rounder))


def _plainer_moves(stage: Stage, controls: Controls) -> Iterator[Stage]:
    for index, move in enumerate(stage.moves):
        for slot, item in enumerate(move):
            low, high = float(controls.low[slot]), float(controls.high[slot])
            options: list[float | str] = [] if item is None else [float(controls.rest[slot])]
            if isinstance(item, str):
                signal, constant = sum_of(item)
                options += [sum_text(signal, number) for number in _rounder(constant)]
            elif item is not None and item % 1:
                options += [number for number in _rounder(item) if low <= number <= high]
            yield from (stage.with_move(index, put(move, slot, option)) for option in options)


REMOVALS: list[Edits] = [
    _fewer_stages,
    *(partial(_in_each_stage, e) for e in (_fewer_rules, _fewer_clauses, _plainer_signals)),
]
PASSES: list[Edits] = [
    *REMOVALS,
    *(
        partial(_in_each_stage, edits)
        for edits in (_inverted, _untimed, _rounder_thresholds, _plainer_moves)
    ),
]
