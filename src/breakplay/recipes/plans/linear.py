"""A plan's expressions as weighted sums, so that their numbers and terms can be edited."""

from __future__ import annotations

import ast
import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from breakplay.spec.syntax import parse

Signal = tuple[tuple[str, float], ...]
"""A sum of terms, each an expression with its weight."""

_SYMBOLS: dict[type, str] = {ast.Gt: ">", ast.GtE: ">=", ast.Lt: "<", ast.LtE: "<=", ast.Eq: "=="}
_MIRRORED = {">": "<", ">=": "<=", "<": ">", "<=": ">=", "==": "=="}
_OPPOSITE = {">": "<=", ">=": "<", "<": ">=", "<=": ">"}


class Comparison(NamedTuple):
    signal: Signal
    symbol: str
    threshold: float

    def __str__(self) -> str:
        signal, symbol, threshold = self
        if all(weight < 0 for _, weight in signal):
            signal, symbol, threshold = scaled(signal, -1), _MIRRORED[symbol], -threshold
        if len(signal) == 2 and not threshold and (signal[0][1], signal[1][1]) == (1, -1):
            return f"{_term(signal[0][0])} {symbol} {_term(signal[1][0])}"
        return f"{sum_text(signal)} {symbol} {number_text(threshold)}"


Clause = Comparison | str
"""A part of a test, all of whose parts must hold. What is no comparison of a sum is text."""


@lru_cache(8192)
def clauses_of(test: str) -> tuple[Clause, ...]:
    tree = parse(test)
    if isinstance(tree, ast.BoolOp) and isinstance(tree.op, ast.And):
        return tuple(map(_clause, tree.values))
    return (_clause(tree),)


def test_of(clauses: Iterable[Clause]) -> str:
    texts = list(dict.fromkeys(map(str, clauses)))
    is_loose = [len(texts) > 1 and (" or " in text or " if " in text) for text in texts]
    return " and ".join(f"({t})" if loose else t for t, loose in zip(texts, is_loose, strict=True))


def opposite(clause: Clause) -> Clause:
    if isinstance(clause, Comparison) and clause.symbol in _OPPOSITE:
        return clause._replace(symbol=_OPPOSITE[clause.symbol])
    match tree := parse(str(clause)):
        case ast.UnaryOp(op=ast.Not(), operand=inner):
            return ast.unparse(inner)
        case ast.Compare(left=left, ops=[ast.Eq() | ast.NotEq() as op], comparators=right):
            other = ast.NotEq() if isinstance(op, ast.Eq) else ast.Eq()
            return ast.unparse(ast.Compare(left, [other], right))
    return ast.unparse(ast.UnaryOp(ast.Not(), tree))


@lru_cache(8192)
def sum_of(text: str) -> tuple[Signal, float]:
    """An expression's terms, and its constant."""
    return _summed([(parse(text), 1.0)])


def sum_text(signal: Signal, constant: float = 0.0) -> str:
    if len(signal) == 1 and signal[0][1] == 1 and not constant:
        return signal[0][0]
    if len(signal) > 1 and len(sizes := {abs(weight) for _, weight in signal}) == 1 != min(sizes):
        signal = ((sum_text(scaled(signal, 1 / min(sizes))), min(sizes)),)
    parts = [
        (weight < 0, f"{number_text(abs(weight))} * " * (abs(weight) != 1) + _term(term))
        for term, weight in signal
    ]
    parts += [(constant < 0, number_text(abs(constant)))] * bool(constant or not parts)
    parts.insert(0, parts.pop(min(range(len(signal) or 1), key=lambda index: parts[index][0])))
    rest = "".join(f" {'-' if is_negative else '+'} {text}" for is_negative, text in parts[1:])
    return "-" * parts[0][0] + parts[0][1] + rest


def scaled(signal: Signal, factor: float) -> Signal:
    return tuple((term, float(f"{weight * factor:.6g}")) for term, weight in signal)


def plus(signal: Signal, term: str, weight: float) -> Signal:
    weights = dict(signal)
    weights[term] = float(f"{weights.get(term, 0) + weight:.6g}")
    return tuple(item for item in weights.items() if item[1])


def change_of(value: str) -> str:
    """The term for how much a value changed in the last step."""
    return f"{value} - prev({value})"


def rounded(number: float, unit: float) -> float:
    """To the largest power of ten that is no more than `unit`."""
    if not 0 < unit < math.inf:
        return float(number)
    return round(float(number), -math.floor(math.log10(unit))) + 0.0


def number_text(number: float) -> str:
    return f"{number + 0.0:.12g}"


def _term(text: str) -> str:
    return text if _is_tight(text) else f"({text})"


@lru_cache(4096)
def _is_tight(text: str) -> bool:
    return isinstance(parse(text), ast.Name | ast.Subscript | ast.Call)


def _clause(node: ast.expr) -> Clause:
    match node:
        case ast.Compare(left=left, ops=[op], comparators=[right]) if type(op) in _SYMBOLS:
            signal, constant = _summed([(left, 1.0), (right, -1.0)])
            sides = (left, right)
            is_plain = not any(isinstance(side, ast.Tuple | ast.List) for side in sides)
            if signal and is_plain and not any(term[0] in "'\"" for term, _ in signal):
                if signal[0][1] < 0:  # So that two tests of one gap have one signal.
                    return Comparison(scaled(signal, -1), _MIRRORED[_SYMBOLS[type(op)]], constant)
                return Comparison(signal, _SYMBOLS[type(op)], 0.0 - constant)
    return ast.unparse(node)


def _summed(waiting: list[tuple[ast.expr, float]]) -> tuple[Signal, float]:
    signal: Signal = ()
    constant = 0.0
    while waiting:
        node, weight = waiting.pop(0)
        match node:
            case ast.Constant(value=int() | float() as number):
                constant += weight * number
            case ast.UnaryOp(op=ast.USub(), operand=inner):
                waiting.insert(0, (inner, -weight))
            case ast.BinOp(left, ast.Add() | ast.Sub() as op, right) if not _is_change(node):
                waiting[:0] = [(left, weight), (right, -weight if type(op) is ast.Sub else weight)]
            case ast.BinOp(left, ast.Mult(), right) if not (factor := _summed([(left, 1.0)]))[0]:
                waiting.insert(0, (right, weight * factor[1]))
            case _:
                signal = plus(signal, ast.unparse(node), weight)
    return signal, constant


def _is_change(node: ast.expr) -> bool:
    match node:
        case ast.BinOp(left, ast.Sub(), ast.Call(func=ast.Name(id="prev"), args=[before])):
            return ast.dump(left) == ast.dump(before)
    return False
