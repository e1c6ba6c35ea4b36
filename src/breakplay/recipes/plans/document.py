"""A plan as JSON, in which moves go by the names of the controls."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import Any

from breakplay.errors import BreakplayError, did_you_mean, suggest
from breakplay.recipes.plans.plan import Plan
from breakplay.recipes.plans.stages import MAX_RULES, MAX_STAGES, Move, Rule, Stage
from breakplay.recipes.translate import Slot
from breakplay.spec import syntax
from breakplay.spec.model import MAX_STEPS

Document = dict[str, Any]


def document_of(plan: Plan, slots: list[Slot]) -> Document:
    def stage(own: Stage) -> Document:
        rules = [{"if": test, "do": _written(move, slots)} for test, move in own.rules]
        parts = {"rules": rules or None, "else" if rules else "do": _written(own.otherwise, slots)}
        parts |= {"until": own.until, "steps": own.steps}
        return {key: value for key, value in parts.items() if value is not None}

    shaken = {} if plan.jitter_seed is None else {"jitter_seed": plan.jitter_seed}
    return {"steps": plan.steps, "stages": [*map(stage, plan.stages)], **shaken}


def plan_of(document: Any, slots: list[Slot] | None, steps: int = MAX_STEPS) -> Plan:
    """Raises `BreakplayError`. Without `slots`, moves are not read. `steps` is the default."""
    _check_keys(document, "the plan", ("stages", "steps", "jitter_seed"))
    listed = document.get("stages")
    if not isinstance(listed, list) or not 1 <= len(listed) <= MAX_STAGES:
        raise BreakplayError(
            f'the plan needs a list of 1 to {MAX_STAGES} "stages", such as '
            '[{"rules": [{"if": "x > 3", "do": 1}], "else": 0}].'
        )
    stages = tuple(_stage(own, f"stage {n}", slots) for n, own in enumerate(listed, 1))
    for number, stage in enumerate(stages[:-1], 1):
        if not (stage.until or stage.steps):
            raise BreakplayError(f'stage {number} never ends. Give it "until" or "steps".')
    seed = document.get("jitter_seed")
    if seed is not None and type(seed) is not int:
        raise BreakplayError(f'the plan: "jitter_seed" must be a whole number, not {seed!r:.40}.')
    plan = Plan(stages, _steps(document, "the plan") or steps, jitter_seed=seed)
    if plan.rules > MAX_RULES:
        raise BreakplayError(f"the plan has over {MAX_RULES} rules, which is the limit.")
    return plan


def _written(move: Move, slots: list[Slot]) -> Any:
    items: list[Any] = []
    for item, slot in zip(move, slots, strict=True):
        if isinstance(item, float) and item.is_integer():
            name = slot.values[int(item - slot.low)] if slot.values else None
            is_clear = name and [*map(str.lower, slot.values)].count(name.lower()) == 1
            items.append(name if is_clear else int(item))
        else:
            items.append(item)
    if have_names(slots) and len(slots) > 1:
        return {
            slot.name: item for slot, item in zip(slots, items, strict=True) if item is not None
        }
    return items[0] if len(slots) == 1 else items


def have_names(slots: list[Slot]) -> bool:
    """Whether each has one of its own."""
    return len({slot.name.lower() for slot in slots} - {""}) == len(slots)


def _stage(document: Any, where: str, slots: list[Slot] | None) -> Stage:
    _check_keys(document, where, ("rules", "else", "do", "until", "steps"))
    if not isinstance(listed := document.get("rules", []), list) or len(listed) > MAX_RULES:
        raise BreakplayError(f'{where}: "rules" must be a list of at most {MAX_RULES}.')
    if "else" in document and "do" in document:
        raise BreakplayError(f'{where}: "else" and "do" mean the same here. Keep one.')
    rules = []
    for number, rule in enumerate(listed, 1):
        _check_keys(rule, place := f"{where}, rule {number}", ("if", "do"))
        if rule.get("if") is None or rule.get("do") is None:
            raise BreakplayError(f'{place}: needs both "if" and "do".')
        rules.append(Rule(_test(rule["if"], place), _move(rule["do"], place, slots)))
    until = None if document.get("until") is None else _test(document["until"], f"{where}, until")
    otherwise = _move(document.get("else", document.get("do")), where, slots)
    return Stage(tuple(rules), otherwise, until, _steps(document, where))


def _check_keys(document: Any, where: str, known: Collection[str]) -> None:
    if not isinstance(document, dict):
        keys = ", ".join(f'"{key}"' for key in known)
        raise BreakplayError(f"{where} must be an object with keys among {keys}.")
    for key in document:
        if key not in known:
            raise BreakplayError(f'{where}: unknown key "{key:.60}".{suggest(key, known)}')


def _steps(document: Document, where: str) -> int | None:
    steps = document.get("steps")
    if steps is not None and not (type(steps) in (int, float) and steps in range(1, MAX_STEPS + 1)):
        raise BreakplayError(
            f'{where}: "steps" must be a whole number from 1 to {MAX_STEPS:,}, not {steps!r:.40}.'
        )
    return steps and int(steps)


def _test(text: Any, where: str) -> str:
    if not isinstance(text, str):
        raise BreakplayError(f'{where}: a test is an expression in quotes, such as "x > 3".')
    try:
        syntax.parse_condition(text)
    except ValueError as error:
        raise BreakplayError(f"{where}: {error}") from None
    return text


def _move(given: Any, where: str, slots: list[Slot] | None) -> Move:
    if slots is None:
        items = given.values() if isinstance(given, dict) else given
        if any(
            isinstance(item, dict | list)
            for item in (items if isinstance(given, dict | list) else ())
        ):
            raise BreakplayError(f"{where}: a move has one number, name or expression a control.")
        return ()
    if isinstance(given, dict):
        names = [slot.name.lower() for slot in slots] if have_names(slots) else []
        for name in given:
            if name.lower() not in names:
                hint = did_you_mean(name, [slot.name for slot in slots if names])
                raise BreakplayError(f'{where}: the game has no control "{name:.60}".{hint}')
        by_name = {name.lower(): item for name, item in given.items()}
        given = [by_name.get(name) for name in names]
    items = given if isinstance(given, list) else [given] * (len(slots) if given is None else 1)
    if len(items) != len(slots):
        raise BreakplayError(
            f"{where}: a move has {len(items)} of the game's controls, and it has {len(slots)}."
        )
    return tuple(_item(item, slot, where) for item, slot in zip(items, slots, strict=True))


def _item(item: Any, slot: Slot, where: str) -> float | str | None:
    if isinstance(item, str) and slot.values:
        if item.lower() not in (names := [name.lower() for name in slot.values]):
            hint = suggest(item, slot.values)
            raise BreakplayError(f'{where}: the game has no action "{item:.60}".{hint}')
        return slot.low + names.index(item.lower())
    if isinstance(item, str):
        try:
            syntax.parse(item)
        except ValueError as error:
            raise BreakplayError(f"{where}: {error}") from None
        return item
    if item is None:
        return None
    is_number = isinstance(item, int | float) and abs(item) < 1e300
    # A bound in single precision is not quite the number that a person writes for it.
    near = [
        end for end in (slot.low, slot.high) if is_number and math.isclose(item, end, rel_tol=1e-6)
    ]
    if not is_number or not (near or slot.low <= item <= slot.high) or (slot.values and item % 1):
        raise BreakplayError(
            f"{where}: {item!r:.40} is not a move. "
            f"{slot.name or 'The control'} goes from {slot.low:g} to {slot.high:g}."
        )
    return float(min(max(item, slot.low), slot.high))
