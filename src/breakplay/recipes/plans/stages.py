"""The parts of a plan. Tests are text, in the language of specs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

Move = tuple[float | str | None, ...]
"""For each slot of the controls a number or an expression; or None, to leave it to later rules."""

MAX_STAGES, MAX_RULES = 100, 100
_T = TypeVar("_T")


class Rule(NamedTuple):
    test: str
    move: Move


class Stage(NamedTuple):
    """Each control is set by the first rule that holds and sets it, or else by `otherwise`."""

    rules: tuple[Rule, ...]
    otherwise: Move
    until: str | None = None
    steps: int | None = None
    """It ends as soon as `until` holds, or after so many steps."""

    @property
    def tests(self) -> list[str]:
        return [rule.test for rule in self.rules] + ([self.until] if self.until else [])

    @property
    def moves(self) -> list[Move]:
        return [*(rule.move for rule in self.rules), self.otherwise]

    @property
    def amounts(self) -> list[str]:
        """The expressions in its moves."""
        return [item for move in self.moves for item in move if isinstance(item, str)]

    def rewritten(self, test: Callable[[str], str], amount: Callable[[str], str]) -> Stage:
        def move(old: Move) -> Move:
            return tuple(amount(item) if isinstance(item, str) else item for item in old)

        rules = tuple(Rule(test(rule.test), move(rule.move)) for rule in self.rules)
        return Stage(rules, move(self.otherwise), self.until and test(self.until), self.steps)

    def with_test(self, index: int, test: str) -> Stage:
        """`index` is into `tests`."""
        if index == len(self.rules):
            return self._replace(until=test)
        return self._replace(rules=put(self.rules, index, Rule(test, self.rules[index].move)))

    def with_move(self, index: int, move: Move) -> Stage:
        """`index` is into `moves`."""
        if index == len(self.rules):
            return self._replace(otherwise=move)
        return self._replace(rules=put(self.rules, index, Rule(self.rules[index].test, move)))


Stages = tuple[Stage, ...]


def put(items: tuple[_T, ...], index: int, *new: _T) -> tuple[_T, ...]:
    """With `new` in place of one item."""
    return (*items[:index], *new, *items[index + 1 :])


def without_stage(stages: Stages, index: int) -> Stages:
    """If it is the last, the one before goes on to the end."""
    if index < len(stages) - 1:
        return put(stages, index)
    return (*stages[:-2], stages[-2]._replace(until=None, steps=None))


def expressions(stages: Stages) -> Iterator[str]:
    for stage in stages:
        yield from stage.tests
        yield from stage.amounts
