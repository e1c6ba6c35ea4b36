"""A plan in words."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from breakplay.recipes.plans.linear import Clause, Comparison, clauses_of, test_of
from breakplay.report import words

_MOST_CHARACTERS = 600
_LASTS = {"==": "exactly", ">": "more than", ">=": "at least", "<": "less than", "<=": "at most"}


class Line(NamedTuple):
    """A rule, or what a stage does otherwise. Lines are numbered through the whole plan, from 1."""

    number: int
    text: str


class Part(NamedTuple):
    """A stage."""

    heading: str
    lines: list[Line]


def parts_of(plan: Mapping[str, Any], speed: float | None) -> list[Part]:
    """`plan` is as a finding holds it."""
    parts, number = [], 0
    for index, stage in enumerate(plan["stages"]):
        rules, last = stage.get("rules", []), _move(stage.get("else", stage.get("do")), True)
        texts = [f"If {_test(rule['if'])}: {_move(rule['do'])}." for rule in rules]
        texts.append(f"Otherwise: {last}." if rules else f"{last}.")
        ends = [f"for {words.duration(stage['steps'], speed)}"] if stage.get("steps") else []
        ends += [f"until {_test(stage['until'])}"] if stage.get("until") else []
        heading = " ".join(["then"] * bool(index) + [" or ".join(ends)] * bool(ends))
        lines = [Line(number := number + 1, _printable(text)) for text in texts]
        parts.append(Part(_printable(heading[:1].upper() + heading[1:]), lines))
    return parts


def plan_lines(plan: Mapping[str, Any], speed: float | None) -> list[str]:
    """For a terminal: a stage's rules stand indented under its heading."""
    lines = []
    for heading, own in parts_of(plan, speed):
        if heading and len(own) == 1:
            lines.append(f"{heading}: {own[0].text}")
        else:
            lines += [f"{heading}:"] * bool(heading)
            lines += ["  " * bool(heading) + line.text for line in own]
    return lines


def in_words(recipe: list[str] | Mapping[str, Any], speed: float | None) -> str:
    """A plan, or a sequence's labels, as one line."""
    if isinstance(recipe, list):
        return words.recipe(recipe, speed)
    line = " ".join(text.strip() for text in plan_lines(recipe, speed))
    return words.shorten(line, _MOST_CHARACTERS)


def _test(test: str) -> str:
    clauses = clauses_of(test)
    texts = [_clause(clause) for clause in clauses]
    return " and ".join(f"({t})" if " or " in t and len(texts) > 1 else t for t in texts)


def _clause(clause: Clause) -> str:
    if isinstance(clause, Comparison) and len(clause.signal) == 1 and clause.signal[0][1] == 1:
        if held := re.fullmatch(r"streak\(([^()]*)\)", clause.signal[0][0]):
            steps = f"{clause.threshold:g} step{'s' * (clause.threshold != 1)}"
            return f"{_test(held[1])} for {_LASTS[clause.symbol]} {steps}"
        beat = re.fullmatch(r"step % (\d+)", clause.signal[0][0])
        if beat and clause.symbol == "<" and clause.threshold in range(1, int(beat[1])):
            return f"in the first {clause.threshold:g} of every {beat[1]} steps"
    text = _changes(test_of([clause]))
    return re.sub(r" ([!=])= ", lambda found: " is " + "not " * (found[1] == "!"), text)


def _changes(text: str) -> str:
    text = re.sub(r"\(([\w\[\]']+) - prev\(\1\)\)", r"(change in \1)", text)
    return re.sub(r"^([\w\[\]']+) - prev\(\1\)(?= [<>=]|$)", r"change in \1", text)


def _move(move: Any, is_default: bool = False) -> str:
    """What a default leaves at 0 goes without saying."""
    if isinstance(move, dict):
        said = {k: v for k, v in move.items() if v is not None and not (is_default and v == 0)}
        return ", ".join(f"{name} = {_item(item)}" for name, item in said.items()) or "no input"
    if isinstance(move, list):
        return f"({', '.join(map(_item, move))})"
    return "no input" if move is None else "action " * isinstance(move, int) + _item(move)


def _item(item: Any) -> str:
    return "any" if item is None else _changes(item) if isinstance(item, str) else f"{item:.6g}"


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)
